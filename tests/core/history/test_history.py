import hashlib
import json
import os
import shutil
import time

import pytest

from tests.homes import days_ago
from trimtab.core.history.recorder import record_versions

SECRET = "Heron-4471x"


def events(home):
    return {one["summary"]: one["id"] for one in home.json("history", "--by", "agent")}


def holds(home, text):
    return [
        file.name
        for file in (home.path / "trimtab").rglob("*")
        if file.is_file() and text.encode() in file.read_bytes()
    ]


def test_each_entry_and_each_skill_is_a_change_that_reverts_alone(home):
    home.memory("Use tabs.", "Staging uses port 7001.", "Lunch is at noon.")
    home.skill("kept", "One.\nTwo.\nThree.\nFour.\n")
    home.skill("cat/doomed")
    home.write("skills/cat/doomed/scripts/go.sh", "echo").chmod(0o755)
    before = home.tree()
    home.run("status")
    home.memory("Use tabs.", "Staging uses port 7002.", "Backups run nightly.")
    home.skill("kept", "One.\nTwo!\nThree.\nFour.\n")
    shutil.rmtree(home.path / "skills/cat")
    home.skill("fresh")
    found = events(home)
    assert sorted(found) == [
        "Added to MEMORY.md: “Backups run nightly.”",
        "Changed the skill kept",
        "Created the skill fresh",
        "Removed from MEMORY.md: “Lunch is at noon.”",
        "Removed the skill doomed",
        "Reworded in MEMORY.md: “Staging uses port 7002.”",
    ]
    for identity in found.values():
        home.json("undo", identity, "--yes")
    assert home.tree() == before and events(home) == found


def test_a_revert_keeps_a_later_edit_and_a_skill_that_was_archived_is_restored(home):
    home.skill("a", "One.\nTwo.\nThree.\nFour.\n")
    home.skill("cat/b")
    home.run("status")
    home.skill("a", "1.\nTwo.\nThree.\nFour.\n")
    (home.path / "skills/.archive").mkdir()
    (home.path / "skills/cat/b").rename(home.path / "skills/.archive/b")
    found = events(home)
    home.skill("a", "1.\nTwo.\nThree.\n4.\n")
    for identity in found.values():
        home.json("undo", identity, "--yes")
    assert home.read("skills/a/SKILL.md").endswith("One.\nTwo.\nThree.\n4.\n") and sorted(home.skills()) == [
        "a",
        "cat/b",
    ]


def test_trimtabs_own_changes_are_never_taken_for_the_agents(home):
    home.memory("Use tabs.")
    home.skill("a")
    home.skill("b", "Other.\n")
    home.run("status")
    for command in (
        ("curator", "archive", "a"),
        ("curator", "restore", "a"),
        ("curator", "archive", "b"),
        ("curator", "restore", "b"),
    ):
        home.json(*command)
    home.json("skills", "merge", "a", "b", "--yes")
    home.undo()
    home.memory("Use tabs.", "Theirs.")
    home.json("memory", "add", "Mine is a rule.", "--target", "memory", "--yes")
    assert list(events(home)) == ["Added to MEMORY.md: “Theirs.”"]


def test_a_change_links_to_its_conversation_and_ours_to_its_approver(home, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "operator")
    home.memory("Use tabs.")
    home.run("status")
    home.conversation("other", "Hello", memory={"action": "add", "content": "Something else."})
    home.conversation("talk", "Remember the port", memory={"action": "add", "content": "Port 7001."})
    home.memory("Use tabs.", "Port 7001.")
    (identity,) = events(home).values()
    shown = home.json("show", identity)
    assert (shown["conversation"], shown["message"]) == ("talk", 4)
    assert home.json("show", home.json("undo", identity, "--yes")["id"])["approver"] == "operator"


def test_a_conversation_has_the_versions_that_were_current_when_it_began(home):
    for name in "ab":
        os.utime(home.skill(name) / "SKILL.md", (0, time.time() - 20 * 86400))
    record_versions(home.later(-10))
    locked = {
        one["path"]: one["version"]
        for one in json.loads(
            home.run("--read-only", "skills", "lock", str(home.path.parent / "l.json"), "--json").out
        )["skills"]
    }
    home.conversation("talk", "Hello", days=5)
    os.utime(home.skill("a", "Changed before.\n") / "SKILL.md", (0, time.time() - 7 * 86400))
    home.skill("b", "Changed after.\n")
    home.skill("c")
    found = {
        one["path"]: (one["version"] == locked[one["path"]], one["changed_since"])
        for one in home.json("history", "conversation", "ta")["skills"]
    }
    assert found == {"a": (False, False), "b": (True, True)}


def test_a_newer_hermes_ledger_is_listed_and_can_be_reverted(home):
    file = home.skill("a") / "SKILL.md"
    old, new = file.read_bytes().replace(b"thing.\n", b"job.\n"), file.read_bytes()
    sides = {}
    for side, data in (("before", old), ("after", new)):
        home.write(f".curator_backups/blobs/{(blob := hashlib.sha256(data).hexdigest())}", data)
        sides[side] = [{"path": "/opt/data/skills/a/SKILL.md", "sha256": blob}]
    home.write(
        "skills/.curator_ledger.jsonl",
        json.dumps(
            {"id": "0123456789ab", "ts": days_ago(3), "actor": "curator", "action": "patch", "skill": "a", **sides}
        )
        + "\n",
    )
    assert [(one["id"], one["by"]) for one in home.json("history")] == [("0123456789ab", "curator")]
    home.json("undo", "0123456789ab", "--yes")
    assert file.read_bytes() == old


def test_verify_names_what_differs_from_the_lock(home):
    for name in "abc":
        home.skill(name)
    home.json("skills", "lock")
    assert home.json("skills", "verify")["ok"]
    home.write("skills/a/scripts/go.sh", "echo")
    (home.path / "skills/b").rename(home.path / "skills/d")
    result = home.run("skills", "verify", "--json")
    assert result.code == 1
    assert [tuple(one.values()) for one in json.loads(result.out)["differences"]] == [
        ("a", "changed", ["scripts/go.sh"]),
        ("b", "missing", []),
        ("d", "added", []),
    ]
    assert "not a manifest" in home.refuses("skills", "lock", str(home.path / "skills/a/SKILL.md"))


@pytest.mark.parametrize("setting", ["retention_days: 30", "retention_megabytes: 0"])
def test_retention_drops_old_versions_but_not_ages_nor_what_trimtab_removed(home, setting):
    home.write("trimtab/config.yaml", setting)
    home.memory("Use tabs.", "Ours to remove.")
    record_versions(home.later(-100))
    removal = home.json("memory", "remove", "Ours", "--yes")["id"]
    for days, text in ((1, "Fleeting one."), (2, "Quite another.")):
        home.memory("Use tabs.", text)
        record_versions(home.later(days))
    for days in (50, 52):
        record_versions(home.later(days))
    assert holds(home, "Fleeting") == [] and events(home) == {}
    assert home.json("memory", "show")[0]["ages"][0]["since"] < days_ago(99)
    home.json("undo", removal, "--yes")
    assert "Ours to remove." in home.entries()


def test_forget_erases_a_secret_everywhere_and_the_rest_of_history_still_works(home):
    home.memory("Use tabs.", "Spare entry.")
    home.run("status")
    home.memory("Use tabs.", "Spare entry.", f"The router password is {SECRET}")
    home.run("audit")
    earlier = home.json("memory", "remove", "Spare", "--yes")["id"]
    assert "still in memories/MEMORY.md" in home.refuses(
        "history", "forget", next(iter(events(home).values())), "--yes"
    )
    removal = home.json("memory", "remove", "router", "--yes")["id"]
    assert holds(home, SECRET)
    home.json("history", "forget", removal, "--yes")
    assert holds(home, SECRET) == [] and not list(home.path.parent.glob("user/**/*"))
    assert SECRET not in home.run("show", removal, "--reveal").out + home.run("memory", "removed", "--reveal").out
    assert "erased" in home.refuses("undo", removal, "--yes") and "erased" in home.refuses(
        "memory", "restore", f"{removal}.1", "--yes"
    )
    home.json("undo", earlier, "--yes")
    assert home.entries() == ["Use tabs.", "Spare entry."] and home.json("status")["problems"] == []


def test_an_entry_that_is_not_known_as_a_secret_can_be_erased_whole(home):
    home.memory("Use tabs.", "The spare key is under the blue pot.")
    removal = home.json("memory", "remove", "blue pot", "--yes")["id"]
    assert "No secret" in home.refuses("history", "forget", removal)
    home.json("history", "forget", f"{removal}.1", "--yes")
    assert holds(home, "blue pot") == []


def test_a_damaged_record_is_named_and_stops_nothing(home):
    home.memory("Use tabs.")
    home.write("trimtab/versions.jsonl", "nonsense\n")
    result = home.run("memory", "remove", "tabs", "--yes")
    assert result.code == 0 and "versions.jsonl" in result.err


def test_a_staged_secret_is_never_shown_and_can_be_erased_after_its_rejection(home):
    home.stage("aa", action="add", content=f'db password = "{SECRET}"')
    assert "history forget aa" in home.run("reject", "aa").err
    assert SECRET not in home.run("show", "aa").out + home.run("undo", "aa").out
    home.json("history", "forget", "aa", "--yes")
    assert holds(home, SECRET) == []


@pytest.mark.parametrize(
    "entry",
    [
        "The vault opens to purple monkey dishwasher, which is said three times to the guard at the door.",
        "memories",
        "4821#9",
    ],
)
def test_an_erased_entry_leaves_no_excerpt_and_harms_no_other_record(home, entry):
    home.memory("Use tabs.", entry, "Spare.")
    other = home.json("memory", "remove", "Spare", "--yes")["id"]
    home.stage("aa", action="remove", old_text=entry[:9])
    home.json("apply", "aa", "--yes")
    home.json("history", "forget", "aa.1", "--yes")
    assert entry[:12] not in home.run("history").out + home.run("memory", "removed").out
    assert entry == "memories" or holds(home, entry[10:40] or entry) == []
    home.json("undo", other, "--yes")
    assert home.entries() == ["Use tabs.", "Spare."]


def test_a_deleted_skill_still_comes_back_after_its_secret_is_erased(home):
    home.skill("a", f"The router password is {SECRET}\n")
    deletion = home.json("skills", "delete", "a", "--yes")["id"]
    home.json("history", "forget", deletion, "--yes")
    home.json("undo", deletion, "--yes")
    assert home.read("skills/a/SKILL.md").endswith("password is ERASED\n")


def test_a_skill_comes_back_without_a_file_that_was_too_large_to_keep(home):
    home.skill("a")
    home.write("skills/a/assets/big.bin", bytes(3_000_000))
    home.run("status")
    shutil.rmtree(home.path / "skills/a")
    assert "big.bin does not come back" in home.json("undo", *events(home).values(), "--yes")["notes"][0]
    assert list(home.skills()) == ["a"]


def test_entries_of_one_form_are_not_taken_for_rewordings(home):
    home.memory(*(f"User prefers {thing} for work." for thing in ("tea", "vim", "linux", "mornings")))
    home.run("status")
    home.memory(*(f"User prefers {thing} for work." for thing in ("trains", "silence", "paper", "wool")))
    assert "mass-loss" in [one["rule"] for one in home.findings("audit")]


def test_nothing_expires_while_the_settings_cannot_be_read(home):
    home.write("trimtab/config.yaml", "retention_days: 3650\nreveiw: {}")
    for days, entry in ((-400, "A"), (-390, "BB"), (-380, "CCC"), (0, "DDDD")):
        home.memory(entry)
        record_versions(home.later(days))
    assert home.read("trimtab/versions.jsonl").count("\n") == 4


def test_an_entry_of_several_lines_is_erased_from_under_its_bullet(claw):
    claw.memory("Priya has diabetes.\nShe sees Dr Okafor.", "Use tabs.")
    change = claw.json("apply", claw.json("memory", "trim", "--set", "1=REMOVE")["id"], "--yes")["id"]
    assert claw.json("history", "forget", f"{change}.1", "--yes")["secrets"] == 1
    stored = (file for file in claw.open().state.path.rglob("*") if file.is_file())
    assert not any(b"Okafor" in file.read_bytes() for file in stored)


@pytest.mark.parametrize("linked", [False, True], ids=["in the home", "linked"])
def test_an_edit_of_a_bundled_skill_reverts_unless_the_files_are_someone_elses(home, linked):
    folder = home.skill("ferry", root="elsewhere" if linked else "skills")
    home.write("skills/.bundled_manifest", "ferry:0\n")
    if linked:
        (home.path / "skills/ferry").symlink_to(folder)
    home.run("status")
    (folder / "SKILL.md").write_text(f"{(folder / 'SKILL.md').read_text()}Sail at night.\n")
    for change in events(home).values():
        home.run("undo", change, "--yes")
    assert ("Sail at night" in (folder / "SKILL.md").read_text()) == linked


def test_a_revert_does_not_write_through_a_link_that_was_made_since(home, tmp_path):
    notes = home.write(home.skill("ferry") / "references/a.md", "One.\n")
    home.run("status")
    notes.write_text("One.\nTwo.\n")
    change = events(home)["Changed the skill ferry"]
    notes.parent.symlink_to(notes.parent.rename(tmp_path / "shared"))
    assert "behind a link" in home.run("undo", change, "--yes").err and notes.read_text() == "One.\nTwo.\n"


def test_a_newly_bundled_skill_is_not_deleted_by_a_revert_but_a_restored_one_can_go_again(home):
    home.skill("other")
    home.run("status")
    folder = home.skill("ferry")
    home.write("skills/.bundled_manifest", "ferry:0\n")
    assert "is protected" in home.run("undo", events(home)["Created the skill ferry"], "--yes").err
    shutil.rmtree(folder)
    home.json("undo", events(home)["Removed the skill ferry"], "--yes")
    assert folder.exists()
    home.undo()
    assert not folder.exists()
