"""A change to memory respects the cap, is all or nothing, and can be taken back."""

import pytest

from tests.homes import note
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.intents import Destination, MoveEntry, Place, RemoveEntry, TrimEntry


def memory_status(home):
    return home.json("status")["memory"][0]


def test_an_oversized_file_may_shrink_but_not_grow(home):
    home.limit(100)
    home.memory("a" * 70, "b" * 57)
    assert memory_status(home)["percent"] == 130
    assert "30 over" in home.run("status").out
    with pytest.raises(Refused, match="31 chars over its cap"):
        home.apply(TrimEntry(note("a" * 70), "a" * 71))
    home.apply(TrimEntry(note("a" * 70), "a" * 60))
    assert memory_status(home)["chars"] == 120


def test_removed_memory_is_archived_and_undo_keeps_what_the_agent_added(home):
    home.memory("A", "B", "C")
    change = home.apply(RemoveEntry(note("A")), MoveEntry(note("B"), Destination(Place.TOPIC, "notes")))
    written = [step.path for step in change.steps]
    assert written.index("memory-bank/notes.md") < written.index("memories/MEMORY.md")
    removed = [(entry["text"], entry["verdict"], entry["reason"]) for entry in home.json("memory", "removed")]
    assert removed == [("A", "REMOVE", "A reason."), ("B", "MOVE", "A reason.")]
    home.memory(*home.entries(), "E")
    home.json("undo", change.id, "--yes")
    assert home.entries() == ["A", "B", "C", "E"]
    assert not (home.path / "memory-bank").exists()


def test_an_unwritable_destination_changes_nothing(home):
    home.memory("A", "B", "C")
    home.write("memory-bank", "a file in the way")
    before = home.tree()
    with pytest.raises(TrimtabError, match="memory-bank"):
        home.apply(RemoveEntry(note("A")), MoveEntry(note("B"), Destination(Place.TOPIC, "notes")))
    assert home.tree() == before
