"""One edit of memory, whoever thought of it: the rules, a model or the operator."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from trimtab.core.domain.intents import (
    Destination,
    EntryIntent,
    KeepEntry,
    MoveEntry,
    RemoveEntry,
    TrimEntry,
    left_behind,
)
from trimtab.core.domain.memory import Entry, Kind
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank, destinations
from trimtab.core.memory.ledger import Ledger, ledger

LEFT_OUT = "Left out: "  # opens the reason of an edit that has failed a check


class Cost(IntEnum):
    """What an edit gives up, the cheapest first."""

    PROVED = 0  # nothing of use, and the proof is quoted. It is always selected
    REWORDED = 1  # only words
    MOVED = 2  # having some facts in every prompt
    DROPPED = 3  # some facts
    LAST_RESORT = 4  # a move that the rules find harmless, of an entry that a model chose to leave
    UNSURE = 5  # perhaps a rule, or it is only a guess. Only the operator selects it


class Edit(Struct, frozen=True):
    """Its intents apply together or not at all."""

    intents: tuple[EntryIntent, ...]
    kind: Kind
    reason: str
    cost: Cost = Cost.UNSURE
    evidence: str = ""
    drops: tuple[str, ...] = ()
    gentler: "Edit | None" = None  # the same edit, with a note taking what this one drops

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(intent.entry for intent in self.intents)

    @property
    def fault(self) -> str | None:
        """Why it is left out, if it has failed a check."""
        return self.reason.removeprefix(LEFT_OUT) if self.reason.startswith(LEFT_OUT) else None

    @property
    def saving(self) -> int:
        """Roughly: without the delimiters, or any pointer that it shares."""
        changing = (intent for intent in self.intents if not isinstance(intent, KeepEntry))
        return sum(len(intent.entry.text) - len(left_behind(intent) or "") for intent in changing)


def keep(entry: Entry, kind: Kind, reason: str, evidence: str = "") -> Edit:
    return Edit((KeepEntry(entry),), kind, reason, evidence=evidence)


def rewritten(entries: Sequence[Entry], wording: str) -> tuple[EntryIntent, ...]:
    """The wording takes the place of the first entry, and the others go. With no wording, all do."""
    if not wording:
        return tuple(map(RemoveEntry, entries))
    if same := next((entry for entry in entries if entry.text == wording), None):
        return (KeepEntry(same), *(RemoveEntry(entry, survivor=same) for entry in entries if entry != same))
    first, *others = entries
    return (TrimEntry(first, wording), *(RemoveEntry(entry, survivor=first, combined=True) for entry in others))


def moved(
    entries: Sequence[Entry], destination: Destination, snapshot: Snapshot, stays: Sequence[str] = (), about: str = ""
) -> tuple[MoveEntry, ...]:
    """Each entry goes there whole, and leaves its wording in `stays` behind. They share one pointer."""
    wordings = [*stays, *[""] * (len(entries) - len(stays))]
    first = destinations.move(entries[0], destination, snapshot, wordings[0], about)
    rest = zip(entries[1:], wordings[1:], strict=True)
    return (first, *(MoveEntry(entry, destination, wording or None, first.about) for entry, wording in rest))


def facts_of(intents: Sequence[EntryIntent], snapshot: Snapshot) -> Ledger:
    """What of these entries is still in memory afterwards."""
    stays = [intent.entry.text if isinstance(intent, KeepEntry) else left_behind(intent) or "" for intent in intents]
    for intent in intents:
        if isinstance(intent, RemoveEntry) and not intent.combined:
            stays += [other.text for other in (intent.survivor, intent.said_in) if other]
    stays = [text for text in dict.fromkeys(stays) if not (snapshot.bank.linked and _is_link(text, intents))]
    wording = "\n".join(filter(None, stays))
    return ledger(tuple(intent.entry for intent in intents), wording, wording)


def dropped_by(intents: Sequence[EntryIntent], snapshot: Snapshot) -> tuple[str, ...]:
    """A move drops nothing, since the entry arrives whole."""
    return () if any(isinstance(intent, MoveEntry) for intent in intents) else facts_of(intents, snapshot).gone


def _is_link(text: str, intents: Sequence[EntryIntent]) -> bool:
    """One that Trimtab wrote, whose hint is only a taste of what has moved."""
    return bool(bank.links(text)) and not any(bank.links(intent.entry.text) for intent in intents)
