"""A kill, a full disk and a denied write at every write of every kind of change, of its undo, and of recovery."""

import itertools
import json
import os
import random
import shutil

import pytest

from tests.faults.changes import CHANGES, merge, trim
from tests.faults.injection import FAULTS, FINISHED, last_file_change, run_with
from tests.faults.soak import SOAK
from tests.homes import Home
from tests.hosts import Hermes, OpenClaw
from trimtab.cli import approval
from trimtab.core.changes.apply import apply
from trimtab.core.changes.undo import propose_undo
from trimtab.core.domain.change import Outcome

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
STRIDE = 1 if SOAK else 37


class Trial:
    """A home that can be put back to how it was, with the clock stopped so that each run writes the same bytes."""

    def __init__(self, home, tmp_path, monkeypatch):
        self.home, self._folder, self._now, self._monkeypatch = home, tmp_path, None, monkeypatch
        monkeypatch.setattr(os, "fsync", lambda _: None)  # no power is cut here

    def open(self):
        workspace = self.home.open()
        self._now = self._now or workspace.clock()
        workspace.clock = lambda: self._now
        return workspace

    def proposal_of(self, command):
        """What the command would apply."""
        if not isinstance(command, str):
            return command
        caught = []
        with self._monkeypatch.context() as patch:
            patch.setattr(approval.Offer, "_apply", lambda offer: caught.append(offer._proposal))
            self.home.run(*command.split())
        return caught[0]

    def tree(self):
        """For a host with no curator of its own, pins and states are in Trimtab's folder, so that file counts too."""
        records = self.home.user.glob("**/trimtab/**/skills.json")
        return self.home.tree() | {str(file.relative_to(self.home.user)): file.read_bytes() for file in records}

    def save(self, name):
        shutil.rmtree(self._folder / name, ignore_errors=True)
        shutil.copytree(self.home.user, self._folder / name, symlinks=True)
        return self.tree()

    def load(self, name):
        shutil.rmtree(self.home.user)
        shutil.copytree(self._folder / name, self.home.user, symlinks=True)

    def settled(self):
        """The files after the next command, and whether the latest change is in effect."""
        workspace = self.open()
        workspace.recover()
        history = workspace.history()
        assert workspace.problems(workspace.snapshot(), history) in ([], self.known_problems)
        return self.tree(), {change.id for change in history.changes if change.outcome is Outcome.APPLIED}

    def without_lock_folders(self, tree, expected):
        """Recovery takes the agent's lock in a folder that the change made, and a lock file is never deleted."""
        extra = (self.home.user / path for path in tree.keys() - expected.keys())
        kept = [
            folder for folder in extra if folder.is_dir() and {file.suffix for file in folder.iterdir()} == {".lock"}
        ]
        return {path: entry for path, entry in tree.items() if self.home.user / path not in kept}

    def steps(self, name, fault, work, seed):
        """Yield after each run that met its fault.

        A stride can step over a small change, so the change's last write to a file is always among those tried.
        """
        self.load(name)
        last_change = last_file_change(work)
        self.load(name)
        assert run_with(fault, last_change, work) != FINISHED
        yield last_change
        for step in itertools.count(random.Random(seed).randint(1, STRIDE), STRIDE):
            if step == last_change:
                continue
            self.load(name)
            if run_with(fault, step, work) == FINISHED:
                return
            yield step


def whole_after_each_fault(trial, proposal, tally, what):
    before = trial.save("before")
    trial.known_problems = list(trial.open().snapshot().problems)
    apply(trial.open(), proposal)
    after = trial.save("after")
    trial.known_problems = trial.known_problems or list(trial.open().snapshot().problems)
    assert after != before
    for fault in FAULTS:
        for step in trial.steps("before", fault, lambda: apply(trial.open(), proposal), f"{fault} {what}"):
            tree, applied = trial.settled()
            expected = after if proposal.id in applied else before
            assert trial.without_lock_folders(tree, expected) == expected, f"{fault} at write {step}"
            tally(f"{fault} points in {what.partition(' ')[0]}")
    trial.load("after")


@pytest.mark.parametrize(("kind", "prepare"), CHANGES, ids=lambda value: value.__name__)
def test_the_home_is_wholly_before_or_wholly_after(tmp_path, monkeypatch, tally, kind, prepare):
    trial = Trial(kind(tmp_path / "user"), tmp_path, monkeypatch)
    proposal, name = trial.proposal_of(prepare(trial.home)), f"{kind.__name__} {prepare.__name__}"
    whole_after_each_fault(trial, proposal, tally, f"changes {name}")
    whole_after_each_fault(trial, propose_undo(trial.open(), proposal.id), tally, f"undos {name}")


@pytest.mark.parametrize(
    ("kind", "prepare"), list(itertools.product((Hermes, OpenClaw), (trim, merge))), ids=lambda value: value.__name__
)
def test_recovery_is_recovered_from(tmp_path, monkeypatch, tally, kind, prepare):
    trial = Trial(kind(tmp_path / "user"), tmp_path, monkeypatch)
    proposal, trial.known_problems = trial.proposal_of(prepare(trial.home)), []
    before, unfinished = trial.save("before"), 0
    for crash in trial.steps("before", "kill", lambda: apply(trial.open(), proposal), 0):
        if not trial.open().history().unfinished or (SOAK and unfinished and crash % 3):
            continue
        unfinished += 1
        trial.save("crashed")
        expected = trial.settled()
        assert (expected[0] == before) != (proposal.id in expected[1])
        for fault in FAULTS:
            for step in trial.steps("crashed", fault, trial.open().recover, crash):
                assert trial.settled() == expected, f"{fault} at write {step}, after a kill at {crash}"
                tally(f"{fault} points in recovery")
    assert unfinished


@pytest.mark.parametrize("how", [shutil.copytree, shutil.move], ids=["copied", "moved"])
@pytest.mark.parametrize("kind", [Hermes, OpenClaw])
def test_a_home_taken_away_in_the_middle_of_a_change_settles_by_itself(tmp_path, monkeypatch, tally, kind, how):
    trial = Trial(kind(tmp_path / "user"), tmp_path, monkeypatch)
    proposal, taken = trial.proposal_of(trim(trial.home)), tmp_path / "taken"
    trial.save("before")
    for _ in trial.steps("before", "kill", lambda: apply(trial.open(), proposal), 1):
        shutil.rmtree(taken, ignore_errors=True)
        how(trial.home.path, taken)
        if how is shutil.move:
            shutil.copytree(tmp_path / "before" / trial.home.path.name, trial.home.path)  # another takes its place
        left = Home.tree(trial.home), sorted(trial.home.path.rglob("*"))
        status = Home.json(type("Taken", (Home,), {"__init__": lambda self: None, "path": taken})(), "status")
        assert status["problems"] == [] and status["memory"][0]["entries"] in (9, 5)
        assert (Home.tree(trial.home), sorted(trial.home.path.rglob("*"))) == left
        tally("homes copied or moved in the middle of a change")


def test_the_real_hermes_reads_the_home_and_what_it_writes_before_recovery_is_kept(
    tmp_path, monkeypatch, tally, hermes_on
):
    trial = Trial(Hermes(tmp_path / "user"), tmp_path, monkeypatch)
    hermes, home = hermes_on(trial.home), trial.home
    proposal, original = trial.proposal_of(trim(home)), home.entries()
    agent = hermes.start(
        """
        from tools.skills_tool import skills_list
        for line in sys.stdin:
            memory = store()
            added = line.strip() and memory.add("memory", line.strip())["success"]
            answer([memory.memory_entries, json.loads(skills_list())["success"], added])
        """
    )

    def ask(adding=""):
        print(adding, file=agent.stdin, flush=True)
        return json.loads(agent.stdout.readline())

    monkeypatch.chdir(tmp_path)
    trial.save("before")
    with agent:
        for step in trial.steps("before", "kill", lambda: apply(trial.open(), proposal), 2):
            assert not step % 2 or ask("Added meanwhile.")[2]
            entries = home.entries()  # the next command, which recovers
            assert ask()[:2] == [entries, True] and ("Added meanwhile." in entries) == bool(step % 2)
            if any(
                change["id"] == proposal.id and change["status"] != "rolled back" for change in home.json("history")
            ):
                home.json("undo", proposal.id, "--yes")
            assert [entry for entry in home.entries() if entry != "Added meanwhile."] == original
            tally("kill points after which the real Hermes read the home")
