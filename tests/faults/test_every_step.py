"""A kill, a full disk and a denied write at every write of every kind of change, of its undo, and of recovery."""

import itertools
import json
import shutil

import pytest

from tests.faults.changes import CHANGES, merge, trim
from tests.faults.injection import FAULTS
from tests.faults.soak import SOAK
from tests.faults.trial import Trial
from tests.homes import Home
from tests.hosts import Hermes, OpenClaw
from trimtab.core.changes.apply import apply
from trimtab.core.changes.undo import propose_undo

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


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
