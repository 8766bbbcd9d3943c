"""Combining, splitting and moving, on every host that has memory."""

import pytest

from tests.homes import note
from tests.hosts import ClaudeCode, Hermes, OpenClaw
from tests.trims import EXPIRED, MIXED, TIDES, TWINS, acting, answered, apply_trim, trim
from trimtab.core.changes.apply import apply
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import RemoveEntry
from trimtab.core.memory import bank
from trimtab.core.trim.notes import propose_return, read_notes


@pytest.fixture(params=[Hermes, OpenClaw, ClaudeCode], ids=lambda kind: kind.name)
def any_home(request, tmp_path):
    return request.param(tmp_path / "user")


def notes_of(home):
    workspace = home.open()
    return {note.name: note for note in read_notes(workspace, workspace.snapshot())}


def bring_back(home, name, index=0):
    workspace, note = home.open(), notes_of(home)[name]
    return apply(workspace, propose_return(workspace, workspace.snapshot(), note, bank.sections(note.text)[index][0]))


def test_combined_entries_say_each_thing_once_and_undo_exactly(any_home):
    any_home.memory(TWINS[0], "Use tabs.", TWINS[1])
    before = any_home.tree()
    applied = apply_trim(any_home, "--combine", "1,3")
    assert [(item["verdict"], item["group"]) for item in applied["items"]] == [
        ("TRIM", 1),
        ("KEEP", None),
        ("REMOVE", 1),
    ]
    combined, other = any_home.entries()
    assert (
        combined.count("Postgres 16") == 1 and "/srv/apps" in combined and "7100" in combined and other == "Use tabs."
    )
    any_home.undo()
    assert any_home.tree() == before


@pytest.mark.parametrize("part", ["1", "2"])
def test_a_part_of_a_group_cannot_be_applied(home, part):
    home.memory(*TWINS)
    proposal = trim(home, "--combine", "1,2")["id"]
    assert "whole or not at all" in home.refuses("apply", proposal, "--only", part, "--yes")


def test_the_gate_refuses_an_absorbed_entry_without_the_wording_that_takes_it_in(home):
    home.memory(*TWINS)
    with pytest.raises(Refused, match="left out"):
        home.apply(RemoveEntry(note(TWINS[1]), note(TWINS[0]), combined=True))


def test_a_group_is_outdated_as_a_whole_if_the_agent_changes_one_entry(home):
    home.memory(*TWINS)
    proposal = trim(home, "--combine", "1,2")["id"]
    home.memory(TWINS[0], TWINS[1].replace("7100", "7200"))
    assert "Outdated" in home.refuses("apply", proposal, "--yes")


def test_a_split_keeps_the_rule_and_moves_the_entry_whole(any_home):
    any_home.memory(MIXED)
    before = any_home.tree()
    apply_trim(any_home, "--to", "1=topic:snapshots", "--word", "1=Snapshots: never prune the monthly ones.")
    rule, pointer = any_home.entries()
    assert rule == "Snapshots: never prune the monthly ones." and "snapshots" in pointer
    assert MIXED in notes_of(any_home)["snapshots.md"].text
    any_home.undo()
    assert any_home.tree() == before


def test_a_project_goes_to_one_note_and_the_way_there_says_what_and_when(any_home):
    any_home.memory("Use tabs.", *TIDES)
    size = any_home.json("memory", "show")[0]["chars"]
    applied = apply_trim(any_home, "--set", "2=MOVE")
    _, pointer = any_home.entries()
    assert all(text in notes_of(any_home)["tide-board.md"].text for text in TIDES)
    assert sum(item["delta"] for item in applied["items"]) == any_home.json("memory", "show")[0]["chars"] - size
    if isinstance(any_home, ClaudeCode):
        assert pointer.startswith("[Tide board](tide-board.md) — Use for “tide-board”: Litestar on port 7100")
    else:
        assert pointer.endswith("INDEX.md before work on: tide-board")
        (index,) = any_home.path.rglob("INDEX.md")
        assert "- [tide-board.md](tide-board.md): Use for “tide-board”: Litestar on port 7100" in index.read_text()


def test_entries_come_back_from_their_note_and_the_last_takes_its_pointer_along(any_home):
    any_home.memory("Use tabs.", *TIDES)
    apply_trim(any_home, "--to", "2,3=topic:tides")
    bring_back(any_home, "tides.md")
    assert TIDES[0] in any_home.entries() and TIDES[0] not in notes_of(any_home)["tides.md"].text
    before = any_home.tree()
    bring_back(any_home, "tides.md")
    assert sorted(any_home.entries()) == sorted(["Use tabs.", *TIDES]) and notes_of(any_home) == {}
    any_home.undo()
    assert any_home.tree() == before


def test_a_split_entry_comes_back_in_place_of_its_rule(home):
    home.memory(MIXED, "Use tabs.")
    apply_trim(home, "--to", "1=topic:snapshots", "--word", "1=Never prune monthly snapshots.")
    bring_back(home, "snapshots.md")
    assert home.entries() == [MIXED, "Use tabs."]


@pytest.mark.parametrize("second", ["tides", "styles"])
def test_undoing_an_earlier_move_leaves_a_later_one_findable(home, second):
    home.memory(*TIDES)
    first = apply_trim(home, "--to", "1=topic:tides")["id"]
    apply_trim(home, "--to", f"1=topic:{second}")
    home.json("undo", first, "--yes")
    assert sorted(home.entries()) == [f"Read $HERMES_HOME/memory-bank/INDEX.md before work on: {second}", TIDES[0]]
    assert list(notes_of(home)) == [f"{second}.md"] and TIDES[1] in notes_of(home)[f"{second}.md"].text


def test_the_users_file_gets_its_own_pointer_when_the_other_has_no_room(home):
    home.memory("x" * 2200)
    home.memory(*TIDES, file="USER.md")
    apply_trim(home, "--target", "user", "--to", "1,2=topic:tides")
    assert home.entries() == ["x" * 2200] and home.entries("USER.md")[0].endswith("before work on: tides")


def test_an_entry_moves_without_its_secret(home):
    home.memory(f"{TIDES[0]} The admin password is Tall-Heron-42.")
    apply_trim(home, "--to", "1=topic:tides")
    assert TIDES[0] in home.read("memory-bank/tides.md") and "Heron" not in str(home.tree())


@pytest.mark.parametrize(
    "option",
    [
        ("--word", "1=Router password: Tall-Heron-42"),
        ("--to", "1=topic:../x"),
        ("--word", "1=\udcff"),
        ("--combine", "1,1"),
    ],
)
def test_a_refused_choice_is_neither_remembered_nor_stored(home, option):
    home.memory(EXPIRED)
    result = home.run("memory", "trim", *option)
    assert result.code == 1 and "Heron" not in result.out + result.err
    assert home.json("inbox") == [] and len(acting(trim(home))) == 1


def test_item_numbers_cannot_be_applied_unseen(home):
    home.memory("A", "B")
    assert home.run("memory", "trim", "--combine", "1,2", "--yes").code == 2


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_a_combined_wording_stays_until_all_of_its_entries_are_back(any_home, order):
    any_home.memory(*TWINS)
    change = apply_trim(any_home, "--combine", "1,2")["id"]
    (wording,) = any_home.entries()
    any_home.json("memory", "restore", f"{change}.{order[0]}", "--yes")
    assert sorted(any_home.entries()) == sorted([wording, TWINS[order[0] - 1]])
    any_home.json("memory", "restore", f"{change}.{order[1]}", "--yes")
    assert sorted(any_home.entries()) == sorted(TWINS)


def test_a_combined_entry_comes_back_under_its_own_heading(claw):
    claw.write(
        path := claw.open().snapshot().memory[0].path,
        "# Memory\n\n## Staging\n\n- Port is 7001.\n\n## Production\n\n- Disk has 4 TB.\n",
    )
    change = apply_trim(claw, "--combine", "1,2")["id"]
    for n in (1, 2):
        claw.json("memory", "restore", f"{change}.{n}", "--yes")
    assert claw.read(path).partition("## Production")[2].strip() == "- Disk has 4 TB."


def test_the_rules_that_a_group_left_stay_until_all_of_it_is_back_from_its_note(home):
    entries = [f"{TIDES[0]} Never restart it at noon.", f"{TIDES[1]} Never edit the logo."]
    home.memory(*entries)
    rules = "tide-board: Never restart it at noon. Never edit the logo."
    apply_trim(home, *answered(home, {"entries": ["Litestar", "palette"], "keep": rules, "move_to": "topic:tides"}))
    bring_back(home, "tides.md")
    assert {rules, entries[0]} <= set(home.entries())
    bring_back(home, "tides.md")
    assert sorted(home.entries()) == sorted(entries)


def test_forgetting_an_entry_erases_what_its_moves_said_of_it(any_home):
    any_home.memory("Priya has type 1 diabetes and sees Dr Okafor at `Elm Clinic` on the 3rd.", "Use tabs.")
    apply_trim(any_home, "--to", "1=topic:family")
    any_home.undo()
    change = apply_trim(any_home, "--set", "1=REMOVE")["id"]
    any_home.json("history", "forget", f"{change}.1", "--yes")
    stored = (file for file in any_home.open().state.path.rglob("*") if file.is_file())
    assert [data for file in stored if b"diabetes" in (data := file.read_bytes())] == []


@pytest.mark.parametrize("entry", [TIDES[0], "Tides:\n\n## Ports\n7100\n```\n# start it\nmake run\n```"])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_what_the_agent_added_under_its_own_heading_stays_in_the_note(home, entry, gap):
    home.memory(entry, "Use tabs.")
    apply_trim(home, "--to", "1=topic:tides")
    runbook = f"{gap}## Runbook\n\nThe agent's own notes.\n"
    home.write("memory-bank/tides.md", home.read("memory-bank/tides.md") + runbook)
    bring_back(home, "tides.md")
    assert entry in home.entries() and home.read("memory-bank/tides.md") == f"# Tides\n{runbook}"


def test_the_pointer_goes_when_its_last_topic_is_undone(any_home):
    any_home.memory(TIDES[0], TWINS[0])
    first = apply_trim(any_home, "--to", "1=topic:tides")["id"]
    second = apply_trim(any_home, "--to", f"{any_home.entries().index(TWINS[0]) + 1}=topic:services")["id"]
    for change in (first, second):
        any_home.json("undo", change, "--yes")
    assert sorted(any_home.entries()) == sorted([TIDES[0], TWINS[0]])
