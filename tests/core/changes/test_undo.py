import pytest

from tests.homes import days_ago, note
from trimtab.core.domain.intents import Destination, MoveEntry, Place, RemoveEntry, TrimEntry


def undo(home, identity):
    return home.json("undo", identity, "--yes")


def merged(home):
    home.skill("a", "## Steps\n\n1. Shared.\n\n## End\n\nLast line.\n")
    home.skill("b", "## Steps\n\n1. Shared.\n2. Extra.\n")
    home.usage({"a": {"use_count": 2}, "b": {"use_count": 3, "state": "active"}})
    return home.json("skills", "merge", "a", "b", "--yes")["id"]


def test_an_undo_can_be_undone_but_not_repeated(demo):
    before = demo.tree()
    change = demo.json("memory", "trim", "--yes")["id"]
    after = demo.tree()
    first = undo(demo, change)["id"]
    assert demo.tree() == before
    assert "undone already" in demo.run("undo", change, "--yes").err
    undo(demo, first)
    assert demo.tree() == after
    assert [one["status"] for one in demo.json("history")][:3] == ["applied", "undone", "applied"]


def test_the_same_trim_can_be_applied_again_after_an_undo(home):
    home.memory("A", "B")
    first = home.apply(RemoveEntry(note("A")))
    undo(home, first.id)
    assert home.apply(RemoveEntry(note("A"))).id != first.id


def test_undoing_an_earlier_change_keeps_a_later_one(home):
    home.memory("A", "B", "C")
    first = home.apply(TrimEntry(note("A"), "a"))
    home.apply(RemoveEntry(note("C")))
    undo(home, first.id)
    assert home.entries() == ["A", "B"]


def test_an_entry_that_the_agent_has_reworded_since_is_a_conflict(home):
    home.memory("Long wording", "B")
    change = home.apply(TrimEntry(note("Long wording"), "Short"))
    home.memory("Short, and newer", "B")
    result = home.run("undo", change.id, "--yes")
    assert result.code == 1 and "Short, and newer" in result.err and "Long wording" in result.err
    assert home.entries() == ["Short, and newer", "B"]


@pytest.mark.parametrize("second_topic", ["one", "two"])
def test_undoing_the_first_move_leaves_later_notes_reachable(home, second_topic):
    home.memory("First note", "Second note", "C")
    first = home.apply(MoveEntry(note("First note"), Destination(Place.TOPIC, "one")))
    home.apply(MoveEntry(note("Second note"), Destination(Place.TOPIC, second_topic)))
    undo(home, first.id)
    assert home.entries() == [
        "First note",
        "C",
        f"Read $HERMES_HOME/memory-bank/INDEX.md before work on: {second_topic}",
    ]
    assert f"({second_topic}.md)" in home.read("memory-bank/INDEX.md")
    notes = home.read(f"memory-bank/{second_topic}.md")
    assert "Second note" in notes and "First note" not in notes


def test_a_new_skill_that_the_agent_has_improved_is_not_deleted(home):
    home.memory("Steps")
    change = home.apply(MoveEntry(note("Steps"), Destination(Place.NEW_SKILL, "steps"), "See skill."))
    home.write("skills/procedures/steps/SKILL.md", home.read("skills/procedures/steps/SKILL.md") + "Improved.\n")
    before = home.tree()
    assert home.run("undo", change.id, "--yes").code == 1
    assert home.tree() == before


def test_undoing_a_merge_keeps_later_patches_and_uses(home):
    change = merged(home)
    home.write("skills/a/SKILL.md", home.read("skills/a/SKILL.md").replace("Last line.", "Patched."))
    usage = home.usage()
    usage["a"] |= {"use_count": 6, "last_used_at": (now := days_ago(0))}
    home.usage(usage | {"new": {"pinned": True}})
    undo(home, change)
    assert home.read("skills/a/SKILL.md").endswith("---\n## Steps\n\n1. Shared.\n\n## End\n\nPatched.\n")
    assert home.usage() == {
        "a": {"use_count": 3, "last_used_at": now},
        "b": {"use_count": 3, "state": "active"},
        "new": {"pinned": True},
    }


@pytest.mark.parametrize("since", ["patched", "recreated"])
def test_a_merge_is_not_undone_over_newer_work(home, since):
    change = merged(home)
    if since == "patched":
        home.write("skills/a/SKILL.md", home.read("skills/a/SKILL.md").replace("Extra.", "Better."))
    else:
        home.skill("b", "Brand new.\n")
    before = home.tree()
    assert "Nothing was written" in home.run("undo", change, "--yes").err
    assert home.tree() == before


def test_capacity_only_warns_on_an_undo(home):
    home.limit(20)
    home.memory("A" * 10, "B")
    change = home.apply(RemoveEntry(note("A" * 10)))
    home.memory("B", "C" * 10)
    assert undo(home, change.id)["warnings"] == ["MEMORY.md will be 7 chars over its cap."]
    assert home.entries() == ["A" * 10, "B", "C" * 10]


def test_one_removed_entry_is_found_and_restored_on_its_own(home):
    home.memory("Alpha note", "Long beta note", "Gamma")
    home.apply(RemoveEntry(note("Alpha note")), TrimEntry(note("Long beta note"), "beta"))
    (found,) = home.json("memory", "removed", "BETA")
    home.json("memory", "restore", found["id"], "--yes")
    assert home.entries() == ["Long beta note", "Gamma"]
    assert [one["restored"] for one in home.json("memory", "removed")] == [False, True]


def test_moves_to_one_topic_are_undone_in_any_order(home):
    home.memory("One", "Two", "Three", "D")
    changes = [home.apply(MoveEntry(note(text), Destination(Place.TOPIC, "t"))) for text in ("One", "Two", "Three")]
    for change in changes:
        undo(home, change.id)
    assert set(home.entries()) >= {"One", "Two", "Three", "D"} and "Moved" not in home.read("memory-bank/t.md")


def test_a_markdown_file_gets_its_layout_back_after_the_agent_has_added_to_it(home):
    source = "# Notes\n\n- Use tabs.\n- Away in Salzburg until 2025-03-04.\n- Port is 7001."
    home.write("memories/MEMORY.md", source)
    change = home.json("memory", "trim", "--yes")
    home.memory(*home.entries(), "New")
    undo(home, change["id"])
    assert home.entries() == [source, "New"]


def test_a_moved_fact_that_the_agent_has_reworded_is_a_conflict(home):
    home.memory("Lives in Graz", "B")
    change = home.apply(MoveEntry(note("Lives in Graz"), Destination(Place.USER)))
    home.memory("Lives in Linz", file="USER.md")
    assert "Lives in Linz" in home.run("undo", change.id, "--yes").err and home.entries() == ["B"]


def test_restoring_one_entry_leaves_a_pointer_that_another_needs(home):
    home.memory("One", "Two")
    change = home.apply(*(MoveEntry(note(t), Destination(Place.NEW_SKILL, "s"), "See s.") for t in ("One", "Two")))
    home.json("memory", "restore", f"{change.id}.1", "--yes")
    assert home.entries() == ["See s.", "One"]


@pytest.mark.parametrize("since", ["pinned", "patched", "nested"])
def test_a_merge_is_not_done_again_on_a_skill_that_has_changed_or_is_protected(home, since):
    undone = undo(home, merged(home))["id"]
    {
        "pinned": lambda: home.usage(home.usage() | {"b": {"pinned": True, "state": "active"}}),
        "patched": lambda: home.skill("b", "Newer.\n"),
        "nested": lambda: home.skill("b/inner"),
    }[since]()
    before = home.tree()
    assert home.run("undo", undone, "--yes").code == 1 and home.tree() == before


def test_a_merge_that_a_later_one_relies_on_is_undone_after_it(home):
    home.skill("c")
    for skill in "bc":
        home.write(f"skills/{skill}/scripts/run.sh", "echo")
    first = merged(home)
    second = home.json("skills", "merge", "a", "c", "--yes")["id"]
    assert second in home.run("undo", first, "--yes").err
    undo(home, second)
    undo(home, first)
    assert not (home.path / "skills/a/scripts").exists()
