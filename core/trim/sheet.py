"""A trim that the operator is adjusting."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from trimtab.core.actions.decisions import overrule
from trimtab.core.actions.gate.ruling import rule_on
from trimtab.core.actions.inbox import new_proposal
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.intents import (
    Destination,
    EntryIntent,
    KeepEntry,
    MoveEntry,
    Place,
    RemoveEntry,
    RepairMemory,
    TrimEntry,
    Verdict,
    verdict_of,
)
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.journal.draft import Draft
from trimtab.core.memory import destinations
from trimtab.core.memory.shorten import shorten, without_secrets
from trimtab.core.memory.steps import split_steps
from trimtab.core.safety.secrets import has_secret
from trimtab.core.skills.lookup import find_skill
from trimtab.core.text.files import plain

Subject = Entry | Target  # what an item is about: an entry, or the file that it repairs


class NeedsWording(Refused):
    """TRIM was chosen for an entry that the rules cannot shorten."""


def subject_of(item: Item) -> Subject:
    if isinstance(item.intent, RepairMemory):
        return item.intent.target
    return _entry_intent(item).entry


class TrimSheet:
    """Choices are tied to an entry's text, so they outlast the agent's writes to the same file."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, proposed: Sequence[Item]) -> None:
        self._workspace = workspace
        self._first: dict[Subject, Item] = {}
        self._chosen: dict[Subject, Item] = {}
        self._advised: dict[Subject, Item] = {}
        self._included: dict[Subject, bool] = {}  # where the operator has said
        self.follow(snapshot, proposed)

    def follow(self, snapshot: Snapshot, proposed: Sequence[Item]) -> None:
        """Take up a newer proposal, keeping the choices about entries that are still there."""
        self.snapshot = snapshot
        self._ruled = {subject_of(item): item for item in proposed}
        self._proposed = {key: replace(self._advised.get(key, item), n=item.n) for key, item in self._ruled.items()}
        self._chosen = {subject: item for subject, item in self._chosen.items() if subject in self._proposed}
        self._included = {subject: said for subject, said in self._included.items() if subject in self._proposed}
        self._first = self._proposed | {subject: self._first[subject] for subject in self._chosen}

    def advise(self, advised: Mapping[Entry, Item]) -> None:
        """Take a model's items in place of the rules', except where the operator has chosen."""
        for entry, item in advised.items():
            if entry not in self._chosen:
                self._advised[entry] = item
                if self._included.get(entry):
                    del self._included[entry]
        self.follow(self.snapshot, list(self._ruled.values()))

    @property
    def items(self) -> list[Item]:
        """A duplicate is left out for as long as the entry that it gives way to is being removed."""
        items = [
            replace(self._chosen.get(subject, item), n=item.n, selected=self._included.get(subject, item.selected))
            for subject, item in self._proposed.items()
        ]
        going = {item.intent.entry for item in items if item.selected and isinstance(item.intent, RemoveEntry)}
        return [
            replace(item, selected=False, reason="Left out: the entry that it gives way to is being removed.")
            if isinstance(item.intent, RemoveEntry) and item.intent.survivor in going
            else item
            for item in items
        ]

    @property
    def has_choices(self) -> bool:
        """Whether closing the sheet would lose something that the operator chose."""
        return any(item.acts and item != self._first[subject] for subject, item in self._chosen.items())

    def item(self, n: int) -> Item:
        if not 1 <= n <= len(self._proposed):
            raise TrimtabError(f"There is no item {n}: they run from 1 to {len(self._proposed)}.")
        return self.items[n - 1]

    def proposal(self) -> Proposal:
        return new_proposal(self._workspace, "trim", self.items)

    def toggle(self, item: Item) -> None:
        """Leave an item out this time, or take it back in. Unlike a verdict, this is not remembered."""
        self._included[subject_of(item)] = not item.selected

    def set_verdict(self, item: Item, verdict: Verdict) -> None:
        """The rules' verdict brings back the rules' item, if the model's is in doubt or has another."""
        intent = _entry_intent(item)
        advised, ruled = self._advised.get(intent.entry), self._ruled.get(intent.entry, item)
        sound = advised and advised.selected and verdict_of(_entry_intent(advised)) is verdict
        if advised and not sound and verdict is verdict_of(_entry_intent(ruled)):
            del self._advised[intent.entry]
            self._chosen.pop(intent.entry, None)
            self.follow(self.snapshot, list(self._ruled.values()))
            intent = _entry_intent(ruled)
        entry, first = intent.entry, _entry_intent(self._first.get(intent.entry, item))
        if verdict is verdict_of(intent):
            self._choose(intent)
        elif verdict is verdict_of(first):
            self._choose(first)
        elif verdict is Verdict.MOVE:
            self.send(item, self.destinations(entry)[0])
        elif verdict is Verdict.TRIM:
            wording = without_secrets(entry.text) if has_secret(entry.text) else shorten(entry.text)
            if wording is None:
                raise NeedsWording(f"The rules find nothing to cut in item {item.n}, so it needs your wording.")
            self.reword(item, wording)
        else:
            self._choose(KeepEntry(entry) if verdict is Verdict.KEEP else RemoveEntry(entry))

    def reword(self, item: Item, text: str) -> None:
        """Set the text that stays in the file: a move's pointer if it has one, otherwise the entry."""
        intent, text = _entry_intent(item), plain(text).strip()
        if isinstance(intent, MoveEntry) and intent.pointer is not None:
            self._choose(replace(intent, pointer=text))
        else:
            self._choose(KeepEntry(intent.entry) if text == intent.entry.text else TrimEntry(intent.entry, text))

    def send(self, item: Item, destination: Destination) -> None:
        if destination.place is Place.SKILL:
            skill = find_skill(self.snapshot.skills, destination.name)
            if skill.locked:
                raise Refused(f"{skill.name} cannot be changed: {skill.locked}.")
            destination = Destination(Place.SKILL, skill.path)
        self._choose(destinations.move(_entry_intent(item).entry, destination, self.snapshot))

    def destinations(self, entry: Entry) -> list[Destination]:
        """Where an entry could go, the likeliest first."""
        related = [s for s in destinations.skills_about(entry.text, self.snapshot, widely=True) if s.changeable]
        new = destinations.new_skill_for(entry.text, destinations.taken_names(self.snapshot))
        skills = [new, *(Destination(Place.SKILL, skill.path) for skill in related)]
        notes = [destinations.topic_for(entry.text), Destination(Place.HANDOFF)]
        if entry.target is not self.snapshot.place_for(Target.USER):
            notes.append(Destination(Place.USER))
        return skills + notes if split_steps(entry.text) else notes + skills

    def _choose(self, intent: EntryIntent) -> None:
        entry = intent.entry
        if entry not in self._proposed:
            raise Refused("That entry has changed on disk since you started on it.")
        first = self._first[entry]
        self._check(replace(first, intent=intent))
        self._included[entry] = True
        was = verdict_of(_entry_intent(self._chosen.get(entry, self._proposed[entry])))
        self._chosen[entry] = first if intent == first.intent else replace(first, intent=intent, reason="Your choice.")
        if verdict_of(intent) is not was:
            overrule(self._workspace, entry, verdict_of(_entry_intent(first)), verdict_of(intent))

    def _check(self, item: Item) -> None:
        """Refuse a choice that could never be applied, before anything of it is remembered."""
        host = self._workspace.host
        for objection in rule_on([item], self.snapshot, host).objections:
            if objection.n:
                raise Refused(str(objection))
        if isinstance(item.intent, MoveEntry):
            host.stage([item.intent], self.snapshot, Draft(self._workspace.state.disk))


def _entry_intent(item: Item) -> EntryIntent:
    if not isinstance(item.intent, EntryIntent):
        raise Refused("A repair has no verdict or wording. Include it or leave it out.")
    return item.intent
