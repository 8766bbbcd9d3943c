"""Any order of proposing, agent writes, applying, undoing and crashing agrees with a set of facts."""

import itertools
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.faults.injection import run_with
from tests.faults.soak import amount
from tests.homes import note
from tests.hosts import ClaudeCode, Hermes, OpenClaw
from trimtab.core.changes.apply import apply
from trimtab.core.changes.undo import propose_undo
from trimtab.core.domain.change import Outcome
from trimtab.core.domain.errors import Conflict, Refused
from trimtab.core.domain.intents import AddEntry, Destination, MoveEntry, Place, RemoveEntry, TrimEntry

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
PICK = st.integers(0, 1000)


class Home(RuleBasedStateMachine):
    """The model: `facts` are in memory, `moved` in the bank, and each change takes some facts out and puts others in."""

    def __init__(self, kind, tally):
        super().__init__()
        self.folder, self.tally = tempfile.TemporaryDirectory(), tally
        self.home, self.fresh = kind(Path(self.folder.name)), (f"Fact {n}." for n in itertools.count())
        self.facts, self.moved, self.waiting, self.applied = set(itertools.islice(self.fresh, 4)), set(), [], []
        self.home.memory("Stays.", *sorted(self.facts))

    def teardown(self):
        self.folder.cleanup()

    @rule(verb=st.sampled_from(["add", "remove", "trim", "move"]), pick=PICK)
    def propose(self, verb, pick):
        new, old = next(self.fresh), sorted(self.facts)[pick % len(self.facts)] if self.facts else None
        intent, removed, added = {
            "add": (AddEntry(note(new)), set(), {new}),
            "remove": (RemoveEntry(note(old)), {old}, set()),
            "trim": (TrimEntry(note(old), new), {old}, {new}),
            "move": (MoveEntry(note(old), Destination(Place.TOPIC, "moved")), {old}, set()),
        }[verb if old else "add"]
        proposal = self.home.propose(intent)
        if all(proposal.id != waiting[0].id for waiting in self.waiting):
            self.waiting.append((proposal, removed, added, removed if verb == "move" else set()))

    @rule()
    def agent_adds(self):
        self.facts.add(fact := next(self.fresh))
        self.home.agent_adds(fact)

    @precondition(lambda self: self.facts)
    @rule(pick=PICK)
    def agent_removes(self, pick):
        self.facts.remove(fact := sorted(self.facts)[pick % len(self.facts)])
        text = self.home.read(self.home.notes)
        self.home.write(self.home.notes, text.replace(f"\n§\n{fact}", "").replace(f"- {fact}\n", ""))

    @precondition(lambda self: self.waiting)
    @rule(pick=PICK, crash=st.none() | st.integers(1, 70))
    def apply(self, pick, crash):
        change = proposal, removed, added, moved = self.waiting.pop(pick % len(self.waiting))
        applied = self._carry_out(proposal, crash)
        assert applied == (removed <= self.facts) or (crash and not applied)
        if applied:
            self.facts, self.moved = self.facts - removed | added, self.moved | moved
            self.applied.append(change)

    @precondition(lambda self: self.applied)
    @rule(pick=PICK, crash=st.none() | st.integers(1, 70))
    def undo(self, pick, crash):
        change = proposal, removed, added, moved = self.applied[pick % len(self.applied)]
        applied = self._carry_out(propose_undo(self.home.open(), proposal.id), crash)
        assert applied or crash or not added <= self.facts, "only a later change to the same entry may stop an undo"
        if applied:
            self.facts, self.moved = self.facts - added | removed, self.moved - moved
            self.applied.remove(change)

    @invariant()
    def the_files_agree(self):
        snapshot = self.home.open().snapshot()
        entries = [entry.text for entry in snapshot.entries()]
        assert sorted(entry for entry in entries if entry.startswith("Fact")) == sorted(self.facts)
        if self.moved:
            notes = self.home.read(f"{snapshot.bank.folder}/moved.md")
            assert all(fact in notes for fact in self.moved) and any(".md" in entry for entry in entries)
        self.tally("steps of the stateful test")

    def _carry_out(self, proposal, crash):
        try:
            if crash:
                run_with("kill", crash, lambda: apply(self.home.open(), proposal))
                self.home.open().recover()
            else:
                apply(self.home.open(), proposal)
        except (Conflict, Refused):
            return False
        return any(
            change.id == proposal.id and change.outcome is Outcome.APPLIED
            for change in self.home.open().history().changes
        )


@pytest.mark.parametrize("kind", [Hermes, OpenClaw, ClaudeCode])
def test_the_home_agrees_with_the_model(kind, monkeypatch, tally):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    run_state_machine_as_test(
        lambda: Home(kind, tally), settings=settings(max_examples=amount(6, 150), stateful_step_count=30)
    )
