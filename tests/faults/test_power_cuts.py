"""The power goes at every step of every kind of change and of its undo, and just after each is reported as applied."""

import os
import random
from contextlib import suppress

import pytest

from tests.faults.changes import CHANGES, add, archive, create, delete, merge, trim
from tests.faults.power import Disk, Killed, forgetful, lay_out
from tests.faults.soak import amount
from tests.faults.trial import Trial
from tests.hosts import Folder, Hermes, OpenClaw
from trimtab.core.changes.apply import apply
from trimtab.core.changes.undo import propose_undo
from trimtab.core.domain.steps import PutFile
from trimtab.core.history.recorder import record_versions
from trimtab.core.text.files import digest


def sample(things, quick, seed):
    things = list(things)
    return random.Random(seed).sample(things, min(amount(quick, len(things)), len(things)))


def is_applied_after(trial, image, proposal, before, after):
    """Once the power is back, the change is whole or absent. If it is whole, the copies for its undo are there."""
    lay_out(trial.home.user, image)
    tree, applied = trial.settled()
    expected = after if proposal.id in applied else before
    assert trial.without_lock_folders(tree, expected) == expected
    workspace = trial.open()
    steps = (step for change in workspace.history().changes if change.id in applied for step in change.steps)
    sides = (side for step in steps if isinstance(step, PutFile) for side in (step.before, step.after))
    for side in filter(None, sides):
        copy = workspace.state.path / "blobs" / side.blob
        assert copy.exists() and digest(copy.read_bytes()) == side.blob
    return proposal.id in applied


def whole_after_each_cut(trial, proposal, tally, what, quick=2):
    before = trial.save("before")
    trial.known_problems = list(trial.open().snapshot().problems)
    with forgetful(trial.home.user) as disk:
        apply(trial.open(), proposal)
        reported = disk.after_a_cut()
    after = trial.save("after")
    trial.known_problems = trial.known_problems or list(trial.open().snapshot().problems)
    assert after != before
    for image in reported:
        assert is_applied_after(trial, image, proposal, before, after)
        tally(f"power cuts just after {what}")
    for image in sample(disk.meanwhile, quick, proposal.source):
        is_applied_after(trial, image, proposal, before, after)
        tally(f"power cuts in {what}")
    trial.load("after")


@pytest.mark.parametrize(("kind", "prepare"), CHANGES, ids=lambda value: value.__name__)
def test_a_reported_change_stays_and_any_other_is_whole_or_absent(tmp_path, monkeypatch, tally, kind, prepare):
    trial = Trial(kind(tmp_path / "user"), tmp_path, monkeypatch)
    proposal = trial.proposal_of(prepare(trial.home))
    whole_after_each_cut(trial, proposal, tally, "changes")
    whole_after_each_cut(trial, propose_undo(trial.open(), proposal.id), tally, "undos")


@pytest.mark.parametrize(
    ("kind", "prepare"),
    [(Hermes, add), (Hermes, merge), (Hermes, delete), (OpenClaw, trim), (OpenClaw, archive), (Folder, create)],
    ids=lambda value: value.__name__,
)
def test_what_a_killed_process_left_unsynced_is_not_relied_on(tmp_path, monkeypatch, tally, kind, prepare):
    """The next process sees the killed one's writes, though they are not on the disk. It recovers, or tries again."""
    trial = Trial(kind(tmp_path / "user"), tmp_path, monkeypatch)
    proposal, trial.known_problems = trial.proposal_of(prepare(trial.home)), []
    before = trial.save("before")
    with forgetful(trial.home.user) as disk:
        apply(trial.open(), proposal)
    after = trial.tree()
    for kill in {*sample(range(1, disk.syncs + 1), 2, 0), disk.syncs - 1}:
        trial.load("before")
        with forgetful(trial.home.user) as disk:
            disk.kill_at = kill
            with suppress(Killed):
                apply(trial.open(), proposal)
            trial.open().recover()
            recovered = disk.after_a_cut()
            if proposal.id not in trial.open().history().spent_ids:
                apply(trial.open(), proposal)
            reported = disk.after_a_cut()
        for image in dict.fromkeys((*recovered, *reported)):
            assert is_applied_after(trial, image, proposal, before, after) or image not in reported, kill
            tally("power cuts after a kill and its recovery")


def test_a_version_that_was_recorded_can_be_brought_back(tmp_path, monkeypatch, tally):
    home = Trial(Hermes(tmp_path / "user"), tmp_path, monkeypatch).home
    home.memory("Use tabs.", "Port is 7001.")
    home.skill("a")
    with forgetful(home.user) as disk:
        record_versions(home.open())
        recorded = disk.after_a_cut()
    for image in (*disk.meanwhile, *recorded):
        lay_out(home.user, image)
        workspace = home.open()
        versions = [version for look in workspace.versions.read() for version in look.files.values()]
        assert len(versions) == 2 or image not in recorded
        assert all(workspace.state.blob(version.blob) for version in versions)
        tally("power cuts while versions are recorded")


@pytest.mark.parametrize(
    "left_out", ["memories", "memories/*.tmp", "trimtab", "trimtab/blobs", "trimtab/blobs/*", "trimtab/journal.jsonl"]
)
def test_the_trial_fails_if_a_sync_is_taken_out(tmp_path, monkeypatch, left_out):
    trial = Trial(Hermes(tmp_path / "user"), tmp_path, monkeypatch)
    proposal, sync = trial.proposal_of(add(trial.home)), Disk.sync

    def sync_the_rest(disk, descriptor):
        if not any(os.path.samestat(path.stat(), os.fstat(descriptor)) for path in trial.home.path.glob(left_out)):
            sync(disk, descriptor)

    monkeypatch.setattr(Disk, "sync", sync_the_rest)
    with pytest.raises(AssertionError):
        whole_after_each_cut(trial, proposal, lambda _: None, "changes", quick=1000)


def test_pruning_that_is_cut_short_loses_nothing_that_is_kept_and_is_finished_later(tmp_path, monkeypatch, tally):
    """Among what a cut may leave is all that was written, which is what a kill leaves."""
    trial = Trial(Hermes(tmp_path / "user"), tmp_path, monkeypatch)
    home = trial.home
    home.memory("Use tabs.", "Ours to remove.")
    home.skill("a")
    for command in (
        "memory remove Ours --yes",
        "curator pin a",
        "curator unpin a",
        add(home),
        "memory add --target memory --yes Tea.",
    ):
        home.json(*command.split())
    home.memory("Use tabs.", "The agent's own.")
    for days in (0, 400):
        record_versions(home.later(days))

    def remembered():
        return home.json("--read-only", "memory", "removed"), home.json("--read-only", "memory", "show")

    before = remembered()
    with forgetful(home.user) as disk:
        record_versions(home.later(402))
        images = {*disk.meanwhile, *disk.after_a_cut()}
    history = home.json("--read-only", "history")
    assert len(history) == 3
    for image in sample(sorted(images), 6, 0):
        lay_out(home.user, image)
        assert remembered()[0] == before[0] and home.json("--read-only", "status")["problems"] == []
        assert record_versions(home.later(402)) == [] and home.json("--read-only", "history") == history
        assert [age["since"] for age in remembered()[1][0]["ages"]] == [age["since"] for age in before[1][0]["ages"]]
        home.json("undo", history[-1]["id"], "--yes")
        assert "Ours to remove." in home.entries()
        tally("power cuts in pruning")
