"""The gate for memory entries."""

from collections.abc import Iterator, Sequence

from trimtab.core.changes.gate.preconditions import check_changeable, live_skill
from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import (
    AddEntry,
    Destination,
    Intent,
    MoveEntry,
    Place,
    RemoveEntry,
    RepairMemory,
    ReplaceEntry,
    RestoreEntry,
    TrimEntry,
    left_behind,
)
from trimtab.core.domain.memory import Entry, Kind, MemoryFile, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Host
from trimtab.core.hosts.shared.entry_list import check_is_one_entry
from trimtab.core.safety.display import UNSAFE, excerpt
from trimtab.core.safety.secrets import PLACEHOLDER, find_secrets, has_secret
from trimtab.core.skills.package import skill_text
from trimtab.core.text.files import digest


class EntryGate:
    def __init__(self, intents: Sequence[Intent], snapshot: Snapshot, host: Host) -> None:
        self._snapshot, self._host = snapshot, host
        self._present = set(snapshot.entries())
        self._removed = {intent.entry for intent in intents if isinstance(intent, RemoveEntry)}
        self._reworded = {intent.entry for intent in intents if isinstance(intent, TrimEntry)}
        joined = (intent for intent in intents if isinstance(intent, RemoveEntry) and intent.combined)
        self._combined = {intent.entry: intent.survivor for intent in joined if intent.survivor}
        self._leaving = {
            intent.entry for intent in intents if isinstance(intent, TrimEntry | MoveEntry | RemoveEntry | ReplaceEntry)
        }

    def check(self, intent: Intent) -> Iterator[str]:
        """Raises an objection, and yields warnings."""
        if isinstance(intent, RepairMemory):
            if not self._readable(intent.target).misreading:
                raise Outdated("the file no longer needs repair.")
        elif isinstance(intent, AddEntry | ReplaceEntry):
            yield from self._write(intent)
        elif isinstance(intent, RestoreEntry):
            yield from self._restore(intent.entry)
        elif isinstance(intent, TrimEntry | MoveEntry | RemoveEntry):
            file = self._readable(intent.entry.target)
            if intent.entry not in self._present:
                raise Outdated(f"“{excerpt(intent.entry.text)}” is no longer in {file.name}.")
            if (wording := left_behind(intent)) is not None:
                self._wording(wording, intent.entry.text)
                if Entry(file.target, wording) in self._leaving - {intent.entry}:
                    raise Refused(
                        "the new wording is that of another entry, which is being changed too. Keep that one."
                    )
            if isinstance(intent, RemoveEntry):
                self._removal(intent)
            elif isinstance(intent, MoveEntry):
                self._move(intent)
            else:
                yield from self._trim(intent)

    def check_dead(self, link: Entry) -> None:
        spot = self._snapshot.file(link.target).spots.get(link.text)
        if spot and spot.kind is not Kind.DEAD_LINK:
            raise Outdated(f"“{excerpt(link.text)}” leads to a file again.")

    def _readable(self, target: Target) -> MemoryFile:
        file = self._snapshot.file(target)
        if file.problem:
            raise Refused(f"{file.path} cannot be changed: {file.problem}.")
        return file

    def _wording(self, text: str, original: str) -> None:
        _check_shape(text, original)
        if set(UNSAFE.findall(text)) - set(original):
            raise Refused("the new wording has control characters in it.")
        if has_secret(text) or any(original[s.start : s.end] in text for s in find_secrets(original)):
            raise Refused("the new wording holds a secret.")
        if why := self._host.blocked(text):
            raise Refused(f"the model would never see the new wording: {why}.")

    def _write(self, intent: AddEntry | ReplaceEntry) -> Iterator[str]:
        """The wording is the operator's or the agent's own. The scanner reads it afterwards."""
        file, adding = self._readable(intent.entry.target), isinstance(intent, AddEntry)
        old, text = (
            (intent.entry.text, intent.new_text) if isinstance(intent, ReplaceEntry) else ("", intent.entry.text)
        )
        if adding and intent.entry in self._present - self._leaving:
            raise Outdated(f"“{excerpt(text)}” is in {file.name} already.")
        if not adding and intent.entry not in self._present:
            raise Outdated(f"“{excerpt(old)}” is no longer in {file.name}.")
        _check_shape(text, old)
        if isinstance(intent, AddEntry) and intent.destination:
            self._destination(intent.destination)
        elif why := self._host.blocked(text):
            yield f"The model will not see this entry: {why}."
        elif file.unloaded:
            yield f"{file.name} is not loaded: {file.unloaded.reason}."

    def _trim(self, intent: TrimEntry) -> Iterator[str]:
        from trimtab.core.memory.fact_ledger import ledger  # its word lists are slow to compile

        absorbed = [entry for entry, survivor in self._combined.items() if survivor == intent.entry]
        found = ledger((intent.entry, *absorbed), intent.new_text)
        if gone := [*found.literals_gone, *(f"“{excerpt(rule)}”" for rule in found.rules_gone)]:
            yield f"the new wording drops {', '.join(gone)}."

    def _removal(self, intent: RemoveEntry) -> None:
        if survivor := intent.survivor:
            if survivor not in self._present:
                raise Outdated(f"it was to be replaced by “{excerpt(survivor.text)}”, which is no longer there.")
            home = self._snapshot.file(survivor.target)
            if not home.enabled and self._snapshot.file(intent.entry.target).enabled:
                raise Refused(f"it is replaced by an entry of {home.name}, which the agent does not read.")
            if intent.combined and survivor not in self._reworded:
                raise Refused(f"it is combined into “{excerpt(survivor.text)}”, whose new wording is left out.")
            if survivor in self._removed and survivor not in self._combined:
                raise Refused(
                    f"it is replaced by “{excerpt(survivor.text)}”, which is being removed too. Keep one of them."
                )
        if (said := intent.said_in) and not any(
            file.path == said.path and said.text in file.text for file in self._snapshot.instructions
        ):
            raise Outdated(f"the agent no longer reads “{excerpt(said.text)}” in {said.path}.")
        if ref := intent.covered_by:
            skill = live_skill(self._snapshot, ref.path)
            if not skill.index.cost or digest(skill_text(skill).encode()) != ref.digest:
                raise Outdated(f"the skill {skill.name}, which covered it, has changed.")

    def _move(self, intent: MoveEntry) -> None:
        text, place = intent.carried or intent.entry.text, intent.destination.place
        if intent.carried:
            self._wording(intent.carried, intent.entry.text)
        if intent.about:
            self._wording(intent.about, intent.entry.text)
        if has_secret(text):
            raise Refused("it holds a secret, and a secret is never moved. Remove it, or trim the secret out first.")
        if why := self._host.blocked(text):
            raise Refused(f"moving it would get it past the agent's safety filter ({why}). Reword it or remove it.")
        if place is Place.USER:
            if intent.entry.target is Target.USER:
                raise Refused("it is in the user's file already.")
            if unloaded := self._readable(Target.USER).unloaded:
                raise Refused(f"the user's file is not loaded: {unloaded.reason}.")
            if Entry(Target.USER, text) in self._removed:
                raise Refused("the same text is being removed from the user's file.")
        else:
            self._destination(intent.destination)

    def _destination(self, destination: Destination) -> None:
        if (place := destination.place) is Place.SKILL:
            check_changeable(skill := live_skill(self._snapshot, destination.name))
            if not skill.index.cost:
                raise Refused(f"{skill.name} is disabled or hidden, so the model would never find the text there.")
        elif place is not Place.NEW_SKILL:
            if why := self._host.blocked(destination.name):
                raise Refused(f"the model would never see a pointer to {destination.name}: {why}.")
        elif why := self._snapshot.no_new_skills:
            raise Refused(f"the model would never find the text in a new skill: {why}.")

    def _restore(self, entry: Entry) -> Iterator[str]:
        file = self._readable(entry.target)
        if entry in self._present:
            raise Outdated(f"that entry is in {file.name} already.")
        if PLACEHOLDER.search(entry.text):
            raise Refused("its text, or a secret in it, has been erased from Trimtab's state.")
        if why := self._host.blocked(entry.text):
            yield f"the model will not see it: {why}."


def _check_shape(text: str, original: str) -> None:
    if not text or text != text.strip():
        raise Refused("the new wording is empty, or has space around it. To drop the entry, use REMOVE.")
    check_is_one_entry(text)
    if "\0" in text or "\r" in text:
        raise Refused("the new wording has control characters in it.")
    if len(PLACEHOLDER.findall(text)) > len(PLACEHOLDER.findall(original)):
        raise Refused("the new wording has a mask (••••) in it, where a secret was hidden.")
