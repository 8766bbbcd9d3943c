"""What months of use leave in the state folder, and what must still be there."""

import random
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from tests.homes import days_ago, idle, note
from trimtab.core.changes.apply import apply
from trimtab.core.changes.proposal_store import numbered
from trimtab.core.changes.undo import propose_undo
from trimtab.core.domain.intents import AddEntry, PinSkill, RecordPass, RemoveEntry
from trimtab.core.history import old_versions
from trimtab.core.history.recorder import record_versions

RULES = [f"Rule about {word}." for word in ("apples", "bikes", "cables", "drums", "eggs", "fans")]


def on(home, day, *intents):
    """Look at the home so many days from now, and make each of these changes. Returns the last one's id."""
    workspace, change = home.later(day), None
    assert record_versions(workspace) == []
    for intent in intents:
        change = apply(workspace, numbered(workspace, "test", [(intent, "test", "A reason.")])).id
        record_versions(workspace)
    return change


def months_pass(home):
    for day in (400, 402):
        on(home, day)


def ours(home):
    return [change["id"] for change in home.json("--read-only", "history", "--by", "trimtab")]


def theirs(home):
    return home.json("--read-only", "history", "--by", "agent")


def stored(home):
    return sum(file.stat().st_size for file in (home.path / "trimtab").rglob("*") if file.is_file())


def noise(size, seed):
    return random.Random(seed).randbytes(size)


def test_the_state_stops_growing_with_routine_use(home):
    home.write("trimtab/config.yaml", "retention_days: 10")
    sizes = []
    for day in range(45):
        home.memory("Use tabs.", f"Build {day:02} is in staging.")
        home.skill("a", f"Checked on day {day:02}.\n")
        on(home, day * 1.01, RecordPass(), PinSkill("a", day % 2 == 0), AddEntry(note(f"Backup {day:02} is done.")))
        sizes.append(stored(home))
    assert max(sizes[30:]) < 1.02 * max(sizes[15:30]) and len(ours(home)) < 40
    assert not any("Backup" in event["summary"] for event in theirs(home) if event["summary"].startswith("Added"))


@pytest.mark.parametrize("setting", ["retention_days: 0", "retention_megabytes: 0"])
def test_whatever_trimtab_took_away_is_still_listed_and_comes_back(home, setting):
    home.write("trimtab/config.yaml", setting)
    home.memory("Use tabs.", "Ours to remove.", "A long way of saying it.")
    for name in ("a", "b", "doomed", "patched", "cat/idle"):
        home.write(home.skill(name, f"Only {name} says this.\n") / "scripts/go.sh", name)
    home.stage("aa", action="add", target="memory", content="Was rejected.")
    before = home.tree()
    trim = home.json("memory", "trim", "--word", "3=Short.")["id"]
    for command in (
        "memory remove Ours --yes",
        f"apply {trim} --yes",
        "skills delete doomed --yes",
        "skills merge a b --yes",
        "skills patch patched --old Only --new Just --yes",
        "curator archive idle",
        "reject aa",
    ):
        home.json(*command.split())
    changes, removed = ours(home), home.json("memory", "removed")
    home.memory(*home.entries(), "Passing.")
    on(home, 0)
    home.memory(*home.entries()[:-1])
    months_pass(home)
    assert (ours(home), home.json("memory", "removed"), theirs(home)) == (changes, removed, [])
    for change in changes:
        home.json("undo", change, "--yes")
    assert len(changes) == 7 and {path: home.tree()[path] for path in before} == before


def test_an_undo_stays_with_what_it_undid_and_each_skill_keeps_its_latest_pin(home):
    home.memory("Use tabs.")
    home.skill("a")
    home.skill("b")
    on(home, 0, RecordPass(), PinSkill("a", True), PinSkill("a", False))
    pin, added = on(home, 0, PinSkill("a", True)), on(home, 0, AddEntry(note("Added.")))
    undo = apply(home.open(), propose_undo(home.open(), added)).id
    latest = [on(home, 0, PinSkill("b", True)), on(home, 0, RecordPass())]
    months_pass(home)
    assert ours(home)[::-1] == [pin, added, undo, *latest]
    home.json("undo", undo, "--yes")
    assert home.entries() == ["Use tabs.", "Added."]


def test_a_change_that_gets_a_dropped_ones_id_is_still_known_as_trimtabs(home):
    home.memory("Use tabs.")
    first = on(home, 0, AddEntry(note("Twice.")))
    on(home, 0, AddEntry(note("Later.")))
    home.memory("Use tabs.")
    on(home, 1)
    months_pass(home)
    assert on(home, 403, AddEntry(note("Twice."))) == first and theirs(home) == []


def test_no_change_is_dropped_while_a_line_of_the_journal_is_damaged(home):
    home.skill("a")
    on(home, 0, *[RecordPass()] * 3)
    journal = home.write("trimtab/journal.jsonl", home.read("trimtab/journal.jsonl") + "{damaged\n").read_bytes()
    months_pass(home)
    assert (home.path / "trimtab/journal.jsonl").read_bytes() == journal


def test_the_copies_of_routine_changes_count_towards_the_size(home):
    home.write("trimtab/config.yaml", "retention_megabytes: 1")
    home.skill("a")
    home.usage({"a": idle(1, notes="x" * 200_000)})
    for n in range(12):
        home.usage({"a": home.usage()["a"] | {"use_count": n}})
        latest = on(home, 0, PinSkill("a", n % 2 == 0))
    on(home, 2)
    assert stored(home) < 1_600_000 and 1 < len(ours(home)) < 6
    home.json("undo", latest, "--yes")


def test_a_busy_file_pushes_out_only_its_own_copies(home):
    home.write("trimtab/config.yaml", "retention_megabytes: 1")
    home.memory(*RULES)
    home.skill("busy")
    home.skill("quiet")
    on(home, 0)
    home.memory(RULES[0])
    home.skill("quiet", "Spoiled.\n")
    for n in range(20):
        home.write("skills/busy/cache.db", noise(300_000, n))
        home.skill("busy", "Spoiled.\n" if n > 4 else "Do the thing.\n")
        on(home, 0)
    assert stored(home) < 1_400_000 and [alert["rule"] for alert in home.json("status")["alerts"]] == ["mass-loss"]
    events = theirs(home)
    notes = [note for event in events[:1] + events[14:15] for note in home.json("undo", event["id"], "--yes")["notes"]]
    assert home.read("skills/busy/SKILL.md").endswith("thing.\n") and any("cache.db" in note for note in notes)
    for event in (event for event in events if "busy" not in event["summary"]):
        home.json("undo", event["id"], "--yes")
    assert sorted(home.entries()) == RULES and home.read("skills/quiet/SKILL.md").endswith("thing.\n")


def test_memory_goes_last_even_if_it_takes_the_most_room(home):
    home.write("trimtab/config.yaml", "retention_megabytes: 1")
    home.skill("a")
    for n in range(4):
        home.memory("Use tabs.", f"{n} " + "word " * 60_000)
        home.write("skills/a/data.bin", noise(100_000, n))
        on(home, 0)
    assert stored(home) < 1_500_000
    assert sum("MEMORY.md" in event["summary"] for event in theirs(home)) >= 3
    assert len([file for file in home.path.glob("trimtab/blobs/*") if file.stat().st_size > 300_000]) == 4


def test_a_busy_files_oldest_rewrites_become_one_row_and_its_last_copy_stays(home, monkeypatch):
    monkeypatch.setattr(old_versions, "MAX_VERSIONS", 3)
    home.skill("a")
    for n in range(10):
        home.write("skills/a/counter", "1" * n)
        home.memory("Use tabs.", *RULES[: n // 2])
        on(home, 0)
    shutil.rmtree(home.path / "skills/a")
    on(home, 2)
    gone, *others = theirs(home)
    assert sorted(event["summary"][:7] for event in others) == ["Added t"] * 4 + ["Changed"] * 3
    home.json("undo", gone["id"], "--yes")
    assert home.read("skills/a/counter") == "1" * 9


@pytest.mark.parametrize(
    "wrong", [datetime(1970, 1, 2, tzinfo=UTC), datetime.now(UTC) + timedelta(days=365)], ids=["1970", "ahead"]
)
@pytest.mark.parametrize("looks_before", [1, 3])
def test_a_look_with_the_wrong_clock_drops_nothing(home, wrong, looks_before):
    home.skill("a")
    for n in range(looks_before):
        home.memory(*RULES[: n + 1])
        on(home, n - 10, RecordPass())
    workspace = home.open()
    workspace.clock = lambda: wrong
    for extra in (["Odd."], ["Odd.", "Quite another."]):
        home.memory(*RULES[:looks_before], *extra)
        apply(workspace, numbered(workspace, "test", [(RecordPass(), "test", "A reason.")]))
        record_versions(workspace)
    for day in (-4, -2, 0):
        on(home, day, RecordPass())
    assert (len(theirs(home)), len(ours(home))) == (looks_before + 1, looks_before + 5)
    assert all(age["since"] > days_ago(11) for age in home.json("memory", "show")[0]["ages"])
    home.memory("Use tabs.")
    for day in (1, 200, 202):
        on(home, day)
    assert (theirs(home), len(ours(home))) == ([], 1)


def test_history_lists_everything_unless_it_is_given_a_limit(home):
    home.memory(*RULES)
    on(home, 0, *(RemoveEntry(note(rule)) for rule in RULES))
    assert home.json("history", "--limit", "2") == home.json("history")[:2] and len(home.json("history")) == 6
    limited = home.run("history", "--limit", "2")
    assert limited.out.count("applied") == 2 and "newest 2 of 6" in limited.err


def test_a_file_that_takes_a_new_number_each_time_pushes_out_only_its_own_copies(home):
    home.write("trimtab/config.yaml", "retention_megabytes: 1")
    home.skill("busy")
    home.write(home.skill("quiet") / "data.bin", data := noise(400_000, 99))
    on(home, 0)
    shutil.rmtree(home.path / "skills/quiet")
    for n in range(8):
        (home.path / f"skills/busy/cache-{n - 1}.db").unlink(missing_ok=True)
        home.write(f"skills/busy/cache-{n}.db", noise(300_000, n))
        on(home, 0)
    home.json("undo", next(event["id"] for event in theirs(home) if "quiet" in event["summary"]), "--yes")
    assert (home.path / "skills/quiet/data.bin").read_bytes() == data


def test_the_agents_own_words_in_a_write_that_the_operator_edited_stay(home, monkeypatch):
    monkeypatch.setenv("EDITOR", "sed -i s/zebra/horse/")
    home.stage("aa", action="add", target="memory", content="Feed the zebra.")
    home.json("apply", "aa", "--edit", "--yes")
    on(home, 0, AddEntry(note("Use tabs.")))
    for day in (200, 202, 204):
        on(home, day)
    assert any(b"zebra" in blob.read_bytes() for blob in home.path.glob("trimtab/blobs/*"))


def test_taking_back_a_file_of_which_there_is_no_copy_is_refused_and_says_why(home):
    home.skill("a")
    on(home, 0)
    home.write("skills/a/big.bin", bytes(3_000_000))
    on(home, 0)
    assert "big.bin stays as it is" in home.refuses("undo", theirs(home)[0]["id"], "--yes")
