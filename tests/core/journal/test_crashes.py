"""A process is stopped dead, or its disk fills, at every durable step of a change."""

import errno
import itertools
import os
import shutil

import pytest

from tests.homes import Home, idle, note
from trimtab.core.changes.apply import apply
from trimtab.core.curator.lifecycle import propose_deletion
from trimtab.core.curator.passes import propose_pass
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.intents import Destination, MoveEntry, Place, RemoveEntry
from trimtab.core.journal import steps, transaction
from trimtab.core.merges.proposal import propose_merge

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def trim(home):
    home.memory("A", "B", "C")
    return home.propose(RemoveEntry(note("A")), MoveEntry(note("B"), Destination(Place.TOPIC, "notes")))


def merge(home):
    home.skill("a")
    home.skill("b", "Other.\n")
    home.write("skills/b/scripts/run.sh", "echo")
    snapshot = home.open().snapshot()
    return propose_merge(home.open(), snapshot, snapshot.skills[0], snapshot.skills[1:]).proposal


def curator_pass(home):
    for name in "abc":
        home.skill(f"cat/{name}")
    home.usage({"a": idle(200), "b": idle(200), "c": idle(40)})
    return propose_pass(home.open(), home.open().snapshot())


def deletion(home):
    home.skill("cat/a")
    home.write("skills/cat/a/scripts/run.sh", "echo")
    home.skill("z", header="related_skills: [a]\n")
    home.usage({"a": idle(1)})
    snapshot = home.open().snapshot()
    return propose_deletion(home.open(), snapshot, snapshot.named("a"))


def killed_at(sync, work):
    """Runs `work` in a child that dies, with no cleanup, at its nth fsync. Says whether it got that far."""
    if (child := os.fork()) == 0:
        calls = itertools.count(1)
        os.fsync = lambda _: os._exit(9) if next(calls) == sync else None
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, 9)
    return code == 9


def copies(home, tmp_path):
    for number in itertools.count(1):
        yield number, Home(shutil.copytree(home.path, tmp_path / f"copy{number}"))


def stopped_before(path, home, proposal):
    def work():
        transaction.perform = lambda disk, step, blob: (
            os._exit(9) if step.path == path else steps.perform(disk, step, blob)
        )
        apply(home.open(), proposal)

    assert killed_at(0, work)


def without_times(tree):
    return {path: found for path, found in tree.items() if path not in ("skills/.usage.json", "skills/.curator_state")}


@pytest.mark.parametrize("make", [trim, merge, curator_pass, deletion])
def test_after_a_kill_at_any_step_the_home_is_wholly_before_or_wholly_after(home, tmp_path, make):
    proposal, before, results = make(home), home.tree(), []
    for sync, copy in copies(home, tmp_path):
        killed = killed_at(sync, lambda copy=copy: apply(copy.open(), proposal))
        assert copy.json("status")["problems"] == []
        results.append(copy.tree())
        if not killed:
            break
    after = without_times(results[-1])
    assert len(results) > 20 and after != before
    assert all(
        tree == before or (without_times(tree) == after and tree.keys() == results[-1].keys()) for tree in results
    )


def test_a_kill_during_recovery_is_recovered_from_too(home, tmp_path):
    proposal, before = trim(home), home.tree()
    stopped_before("memories/MEMORY.md", home, proposal)
    assert home.tree() != before
    for sync, copy in copies(home, tmp_path):
        killed = killed_at(sync, copy.open().recover)
        copy.run("status")
        assert copy.tree() == before
        if not killed:
            break
    assert sync > 3


def test_a_full_disk_at_any_step_leaves_all_or_nothing(home, tmp_path, monkeypatch):
    proposal, before = trim(home), home.tree()
    for failing, copy in copies(home, tmp_path):
        calls = itertools.count(1)

        def fsync(_, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            try:
                apply(copy.open(), proposal)
            except TrimtabError as error:
                assert "No space left" in str(error)
        copy.run("status")
        assert copy.tree() == before or (copy.entries()[0] == "C" and "\nB\n" in copy.read("memory-bank/notes.md"))
        if next(calls) <= failing:
            break


def test_if_the_agent_wrote_after_the_crash_both_versions_are_kept(home):
    proposal = trim(home)
    stopped_before("memories/MEMORY.md", home, proposal)
    home.memory("A", "B", "C", "New")
    assert "needs attention" in home.run("status").err
    assert home.entries() == ["A", "B", "C", "New"] and "\nB\n" in home.read("memory-bank/notes.md")
    home.json("undo", proposal.id, "--yes")
    assert home.entries() == ["A", "B", "C", "New"] and not (home.path / "memory-bank").exists()
    assert home.json("status")["problems"] == []


def test_read_only_reports_an_unfinished_change_and_leaves_it(home):
    stopped_before("memories/MEMORY.md", home, trim(home))
    before = home.tree()
    assert "unfinished" in home.json("--read-only", "status")["problems"][0]["message"]
    assert home.tree() == before


def test_a_skill_written_at_the_last_moment_is_not_overwritten(home, monkeypatch):
    proposal = merge(home)

    def racing(disk, step, blob):
        if step.path == "skills/a/SKILL.md":
            home.skill("a", "The agent's newer text.\n")
        steps.perform(disk, step, blob)

    monkeypatch.setattr(transaction, "perform", racing)
    with pytest.raises(TrimtabError, match="Nothing was changed"):
        apply(home.open(), proposal)
    assert "newer text" in home.read("skills/a/SKILL.md") and not (home.path / "skills/a/scripts").exists()


def test_a_torn_last_line_of_the_journal_is_passed_over(home):
    apply(home.open(), trim(home))
    home.write("trimtab/journal.jsonl", home.read("trimtab/journal.jsonl") + '{"begin": {"id": "12')
    home.apply(RemoveEntry(note("C")))
    assert len(home.json("history")) == 2 and home.json("status")["problems"] == []


def test_a_destination_deleted_after_the_crash_is_not_taken_for_a_change_that_never_began(home):
    proposal = trim(home)

    def work():
        transaction.Log.end = lambda *_: os._exit(9)
        apply(home.open(), proposal)

    assert killed_at(0, work)
    shutil.rmtree(home.path / "memory-bank")
    assert "needs attention" in home.run("status").err
    home.json("undo", proposal.id, "--yes")
    assert home.entries() == ["A", "B", "C"]


def test_a_change_that_needs_attention_can_be_dismissed(home):
    proposal = trim(home)
    stopped_before("memories/MEMORY.md", home, proposal)
    home.memory("New")
    before = home.tree()
    assert home.json("reject", proposal.id)["status"] == "dismissed"
    assert home.json("status")["problems"] == [] and home.tree() == before


def test_an_apply_first_settles_what_another_process_left_unfinished(home):
    proposal, workspace = trim(home), home.open()
    stopped_before("memories/MEMORY.md", home, proposal)
    apply(workspace, home.propose(RemoveEntry(note("C"))))
    assert home.entries() == ["A", "B"] and not (home.path / "memory-bank").exists()
