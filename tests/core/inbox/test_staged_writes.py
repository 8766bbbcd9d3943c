import os
import random
import time

import pytest

SKILL = "---\nname: alpha\ndescription: Alpha.\n---\nStep one.\n"


def test_approval_clears_the_record_and_undo_brings_it_back_under_another_id(home):
    home.memory("A")
    home.stage("aa", action="add", content="B")
    before = home.tree()
    home.json("apply", "aa", "--yes")
    assert home.entries() == ["A", "B"] and home.inbox() == {}
    home.undo()
    assert home.tree() == before and list(home.inbox().values()) == ["ready"]
    home.json("apply", "aa", "--yes")
    assert home.entries() == ["A", "B"]


def test_a_rejection_clears_every_repeat_and_can_be_undone(home):
    for name in ("aa", "bb"):
        home.stage(name, action="add", content="B")
    before = home.tree()
    home.json("reject", "bb")
    assert home.inbox() == {} and not (home.path / "memories/MEMORY.md").exists()
    home.undo()
    assert home.tree() == before


def test_a_record_that_has_vanished_was_handled_elsewhere(home):
    home.stage("aa", action="add", content="B").unlink()
    assert "handled elsewhere" in home.refuses("apply", "aa", "--yes")


@pytest.mark.parametrize(
    "record",
    [
        '{"payload": {"action": "ad',
        "[]",
        '{"payload": {"action": "teleport"}}',
        '{"payload": {"action": "add", "content": 5}}',
        '{"payload": {"action": "batch", "operations": [1]}}',
        r'{"payload": {"action": "add", "content": "\ud800"}}',
        '{"created_at": 1e99, "payload": {}}',
        b"\xff",
    ],
)
def test_a_record_that_cannot_be_read_is_listed_and_can_only_be_rejected(home, record):
    home.write("pending/memory/aa.json", record)
    before = home.tree()
    assert home.inbox() == {"aa": "unreadable"}
    assert "can only be rejected" in home.refuses("apply", "aa", "--yes")
    home.json("reject", "aa")
    assert home.inbox() == {} and not os.listdir(home.path / "pending/memory")
    home.undo()
    assert home.tree() == before


@pytest.mark.parametrize(
    "payload",
    [
        {"action": "write_file", "name": "a", "file_path": "../b/SKILL.md", "file_content": "x"},
        {"action": "write_file", "name": "a", "file_path": "/tmp/x", "file_content": "x"},
        {"action": "write_file", "name": "a", "file_path": "assets/x", "file_content": "x"},
        {"action": "remove_file", "name": "a", "file_path": "assets/kept"},
        {"action": "remove_file", "name": "a", "file_path": "SKILL.md"},
        {"action": "create", "name": "alpha", "category": "../..", "content": SKILL},
        {"action": "edit", "name": "a", "content": "No frontmatter."},
    ],
)
def test_a_path_that_leaves_its_skill_and_an_invalid_skill_are_blocked(home, payload):
    (home.skill("a") / "assets").symlink_to(home.write("elsewhere/kept", "").parent)
    home.stage("aa", days=-1, **payload)
    assert home.inbox() == {"aa": "blocked"} and home.refuses("apply", "aa", "--yes", "--override", "Trust me.")


@pytest.mark.parametrize(
    "payload",
    [
        {"action": "edit", "content": SKILL},
        {"action": "delete"},
        {"action": "write_file", "file_path": "scripts/x", "file_content": ""},
        {"action": "remove_file", "file_path": "scripts/x"},
    ],
)
def test_a_write_is_outdated_by_a_file_that_is_newer_than_it(home, payload):
    files = [home.skill("alpha") / "SKILL.md", home.write("skills/alpha/scripts/x", "new")]
    home.stage("aa", days=1, name="alpha", **payload)
    assert home.inbox() == {"aa": "outdated"}
    for file in files:
        os.utime(file, (0, time.time() - 2 * 86400))
    assert home.inbox() == {"aa": "ready"}


def test_a_near_match_is_only_a_suggestion_to_edit(home, monkeypatch):
    home.memory("Staging now uses port 7001.")
    home.stage("aa", action="replace", old_text="Staging uses port 7001", content="Staging uses port 7002.")
    assert "The nearest is “Staging now uses port 7001.”" in home.refuses("apply", "aa", "--yes")
    monkeypatch.setenv("VISUAL", "sed -i s/7002/7003/")
    home.json("apply", "aa", "--edit", "--yes")
    assert home.entries() == ["Staging uses port 7003."] and home.inbox() == {}


def test_newer_shapes_are_understood(home):
    home.memory("Port 7001.", "Port 7001. And more.", "Tabs, not spaces.")
    home.stage("aa", action="replace", old_text="7001", matched_entry="Port 7001.", new_text="Port 7002.")
    home.stage("bb", action="remove", old_text="Tabs", matched_entry="Tabs, always.")
    home.stage("cc", action="patch", old_text="And more.", content="And less.")
    assert home.inbox() == {"aa": "ready", "bb": "outdated", "cc": "ready"}
    home.json("apply", "--all", "--yes")
    assert home.entries() == ["Port 7002.", "Port 7001. And less.", "Tabs, not spaces."]
    assert home.json("reject", "--outdated") == [{"id": "bb", "status": "rejected"}]


def test_a_background_create_keeps_its_marker_and_a_background_delete_archives(home):
    home.skill("old")
    home.stage("aa", origin="background_review", action="create", name="alpha", category="cat", content=SKILL)
    home.stage("bb", days=-1, origin="background_review", action="delete", name="old", absorbed_into="alpha")
    home.json("apply", "aa", "bb", "--yes")
    assert {path: skill["origin"] for path, skill in home.skills().items()} == {
        "cat/alpha": "agent",
        ".archive/old": "manual",
    }


def test_two_patches_of_one_file_are_approved_together_and_what_frees_room_goes_first(home):
    home.skill("a", "One.\nTwo.\n")
    home.memory("x" * 90)
    home.limit(100)
    for n, (old, new) in enumerate([("One", "1"), ("Two", "2")]):
        home.stage(f"p{n}", action="patch", name="a", old_string=old, new_string=new)
    home.stage("add", days=2, action="add", content="y" * 50)
    home.stage("cut", days=1, action="remove", old_text="xxx")
    assert all(one["applied"] for one in home.json("apply", "p0", "p1", "add", "cut", "--yes"))
    assert home.read("skills/a/SKILL.md").endswith("1.\n2.\n") and home.entries() == ["y" * 50]


def test_a_batch_applies_whole_or_not_at_all(home):
    home.memory("A1", "B1")
    home.stage(
        "aa", action="batch", operations=[{"action": "remove", "old_text": "A1"}, {"action": "add", "content": "C1"}]
    )
    assert "whole or not at all" in home.refuses("apply", "aa", "--only", "1", "--yes")


def test_a_write_that_rests_on_an_earlier_one_is_ready_and_brings_it_along(home):
    home.stage("aa", days=2, action="create", name="alpha", content=SKILL)
    home.stage("bb", days=1, action="write_file", name="alpha", file_path="references/x.md", file_content="X")
    assert [(one["status"], one["after"]) for one in home.json("inbox")] == [("ready", []), ("ready", ["aa"])]
    assert home.json("reject", "--outdated") == []
    home.json("apply", "bb", "--yes")
    assert home.read("skills/alpha/references/x.md") == "X" and home.inbox() == {}


@pytest.mark.parametrize(
    ("writes", "entries"),
    [
        (
            [("replace", "Editor", "Editor is neovim nightly."), ("replace", "Editor", "Editor is ed.")],
            ["Editor is ed."],
        ),
        (
            [
                ("replace", "vim", "Editor is emacs."),
                ("replace", "emacs", "Editor is vim."),
                ("replace", "vim", "Editor is emacs."),
            ],
            ["Editor is emacs."],
        ),
        ([("remove", "vim", None), ("add", None, "Editor is vim.")], ["Editor is vim."]),
        ([("add", None, "A whim."), ("remove", "whim", None)], ["Editor is vim."]),
    ],
)
def test_writes_to_one_entry_end_as_they_would_in_their_order(home, writes, entries):
    home.memory("Editor is vim.")
    for n, (action, old, text) in enumerate(writes):
        home.stage(f"w{n}", days=9 - n, action=action, old_text=old, content=text)
    home.json("apply", "--all", "--yes")
    assert home.entries() == entries and home.inbox() == {}


def test_bulk_approval_shows_and_leaves_the_last_draft_and_spares_a_pinned_skill(home):
    for name in ("a", "held"):
        home.skill(name)
    home.usage({"held": {"pinned": True}})
    for n, text in enumerate(("first draft", "last draft")):
        home.stage(f"w{n}", days=2 - n, action="write_file", name="a", file_path="references/r.md", file_content=text)
    home.stage("pin", action="patch", name="held", old_string="thing.\n---", new_string="job.\n---")
    out = home.run("apply", "--all", "--yes").out
    assert "+ last draft" in out and "first draft" not in out and home.read("skills/a/references/r.md") == "last draft"
    assert [one["summary"] for one in home.json("inbox")] == ["Patch held (pinned)"]


def test_a_patch_in_a_batch_does_not_let_an_old_rewrite_past_a_newer_file(home):
    home.skill("alpha")
    operations = [
        {"action": "patch", "name": "alpha", "old_string": "Do the", "new_string": "Do a"},
        {"action": "edit", "name": "alpha", "content": SKILL},
    ]
    home.stage("aa", days=9, action="batch", operations=operations)
    assert home.inbox() == {"aa": "outdated"}


def test_a_nul_does_not_hide_a_script_from_the_scanner(home):
    home.skill("a")
    home.stage("aa", action="write_file", name="a", file_path="scripts/x.sh", file_content="#\0\nrm -rf /\n")
    assert home.inbox() == {"aa": "blocked"}


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 12))))
def test_any_run_of_staged_writes_ends_as_it_would_have_unstaged_and_can_be_undone(home, seed):
    chance, facts = random.Random(seed), [f"Service {name} is in use." for name in "ABCDEF"]
    entries, steps = facts[:3], ["Step A.", "Step B."]
    home.memory(*entries)
    home.skill("a", "\n".join(steps))
    for n in range(8):
        old, new = chance.choice(entries), chance.choice([fact for fact in facts if fact not in entries] or [None])
        action = chance.choice(["patch", *["remove"] * (len(entries) > 1), *["add", "replace"] * bool(new)])
        if action == "patch":
            at, step = chance.randrange(2), chance.choice([f"Step {x}." for x in "ABCD" if f"Step {x}." not in steps])
            home.stage(f"w{n}", days=9 - n, action=action, name="a", old_string=steps[at], new_string=step)
            steps[at] = step
            continue
        home.stage(f"w{n}", days=9 - n, action=action, old_text=None if action == "add" else old, content=new)
        entries = [one for one in entries if one != old or action == "add"] + [new] * (action != "remove")
    home.json("apply", "--all", "--yes")
    assert sorted(home.entries()) == sorted(entries) and home.read("skills/a/SKILL.md").endswith("\n".join(steps))
    assert home.inbox() == {}
    for change in home.json("history", "--by", "trimtab"):
        home.json("undo", change["id"], "--yes")
    assert home.entries() == facts[:3] and home.read("skills/a/SKILL.md").endswith("Step A.\nStep B.")
