"""Carry intents out on memory documents, and take changes back out of them."""

from collections.abc import Sequence

from trimtab.core.domain.errors import Conflict
from trimtab.core.domain.intents import (
    AddEntry,
    Intent,
    MergeSkills,
    MoveEntry,
    Place,
    RemoveEntry,
    RepairMemory,
    ReplaceEntry,
    RestoreEntry,
    TrimEntry,
    left_behind,
)
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank
from trimtab.core.memory.document import DELIMITER, MemoryDocument
from trimtab.core.text.diff import hunks
from trimtab.core.text.files import plain, styled_like


class MemoryEdits:
    """Both memory files, as a row of intents changes them."""

    def __init__(self, snapshot: Snapshot, bank_pointer: str) -> None:
        self.documents = {file.target: MemoryDocument(file.source) for file in snapshot.memory}
        self._bank_pointer = bank_pointer

    def apply_all(self, intents: Sequence[Intent]) -> list[dict[Target, int]]:
        """Returns each intent's exact effect on the sizes. Repairs go last, since they can reword entries."""
        deltas: list[dict[Target, int]] = [{} for _ in intents]
        sizes = {target: document.chars for target, document in self.documents.items()}
        for index in sorted(range(len(intents)), key=lambda index: isinstance(intents[index], RepairMemory)):
            for target in self._apply(intents[index]):
                size = self.documents[target].chars
                deltas[index][target] = deltas[index].get(target, 0) + size - sizes[target]
                sizes[target] = size
        return deltas

    def _apply(self, intent: Intent) -> list[Target]:
        """Returns the files that it touched. An entry that is gone is passed over: the gate reports it."""
        if isinstance(intent, RepairMemory):
            self.documents[intent.target].repair()
            return [intent.target]
        if isinstance(intent, MergeSkills):
            return [target for trim in entry_rewrites(intent) for target in self._apply(trim)]
        if isinstance(intent, AddEntry):
            return self._add(intent)
        if isinstance(intent, ReplaceEntry):
            return self._apply(TrimEntry(intent.entry, intent.new_text))
        if not isinstance(intent, TrimEntry | MoveEntry | RemoveEntry | RestoreEntry):
            return []
        target, text = intent.entry.target, intent.entry.text
        document = self.documents[target]
        if isinstance(intent, RestoreEntry):
            if intent.stand_in is not None and intent.stand_in in document:
                document.replace(intent.stand_in, text)
            document.add(text)
            return [target]
        if text not in document:
            return []
        if (wording := left_behind(intent)) is not None:
            document.replace(text, wording)
        else:
            document.remove(text)
        place = intent.destination.place if isinstance(intent, MoveEntry) else None
        if place is Place.USER:
            self.documents[Target.USER].add(text)
            return [target, Target.USER]
        return [target, *self._point_at_bank(place)]

    def _add(self, intent: AddEntry) -> list[Target]:
        if text := intent.pointer if intent.destination else intent.entry.text:
            self.documents[intent.entry.target].add(text)
            return [intent.entry.target]
        return self._point_at_bank(intent.destination.place if intent.destination else None)

    def _point_at_bank(self, place: Place | None) -> list[Target]:
        notes = self.documents[Target.MEMORY]
        if place not in (Place.TOPIC, Place.HANDOFF) or any(map(bank.is_pointer, notes.entries)):
            return []
        notes.add(self._bank_pointer)
        return [Target.MEMORY]


def entry_rewrites(intent: MergeSkills) -> list[TrimEntry]:
    """The entries that a merge points at its survivor."""
    rewrites = (
        TrimEntry(Entry(Target(one.where), one.part), one.new_text) for one in intent.references if one.new_text
    )
    return list(dict.fromkeys(rewrites))


def revert_entries(path: str, before: str, after: str, current: str) -> str:
    """`current` with the change from `before` to `after` taken back entry by entry. Later entries stay."""
    was, document = MemoryDocument(before), MemoryDocument(current)
    ours, theirs = plain(after).strip(), plain(current).strip()
    if not was.is_regular and theirs.startswith(ours + DELIMITER):  # only added to, so the layout can come back too
        return styled_like(before, plain(before).rstrip() + theirs.removeprefix(ours))
    old, new = was.entries, MemoryDocument(after).entries
    later = [entry for entry in document.entries if entry not in new and entry not in old]
    for hunk in hunks(new, old):
        written = [entry for entry in new[hunk.start : hunk.end] if entry not in old]
        returning = [entry for entry in old[hunk.new_start : hunk.new_end] if entry not in new]
        gone = [entry for entry in written if entry not in document and not bank.is_pointer(entry)]
        settled = bool(returning) and all(entry in document for entry in returning)
        if not settled and (rivals := _in_their_place(gone, new, document.entries, later)):
            raise Conflict(path, "\n".join(rivals), "\n".join(returning))
        for entry in returning:
            above = next((other for other in reversed(old[: old.index(entry)]) if other in document), None)
            document.add(entry, after=above, first=above is None)
        for entry in written:
            document.remove(entry)
    return document.render()


def _in_their_place(gone: list[str], written: list[str], current: list[str], later: list[str]) -> list[str]:
    """The later entries that stand where these did: somebody has reworded our wording."""
    return [
        entry
        for hunk in hunks(written, current)
        if any(ours in gone for ours in written[hunk.start : hunk.end])
        for entry in current[hunk.new_start : hunk.new_end]
        if entry in later
    ]
