"""One edit of memory, whoever thought of it: the rules, a model or the operator."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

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
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank, destinations
from trimtab.core.memory.fact_ledger import Ledger, ledger

_LEFT_OUT = "Left out: "


class Cost(IntEnum):
    """What an edit gives up, the cheapest first."""

    PROVED = 0  # nothing of use, and the proof is quoted. It is always selected
    REWORDED = 1  # only words
    MOVED = 2  # having some facts in every prompt
    DROPPED = 3  # some facts
    LAST_RESORT = 4  # a move that the rules find harmless, of an entry that a model chose to leave
    UNSURE = 5  # perhaps a rule, or it is only a guess. Only the operator selects it


class Edit(Struct, frozen=True):
    """An edit's intents apply together or not at all."""

    intents: tuple[EntryIntent, ...]
    kind: Kind
    reason: str
    cost: Cost = Cost.UNSURE
    evidence: str = ""
    drops: tuple[str, ...] = ()
    gentler: "Edit | None" = None  # the same edit, with a note taking what this one drops
    fault: str = ""  # why it is left out, if it has failed a check

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(intent.entry for intent in self.intents)

    @property
    def changing(self) -> list[EntryIntent]:
        return [intent for intent in self.intents if not isinstance(intent, KeepEntry)]

    @property
    def saving(self) -> int:
        """Roughly how many characters it frees. Delimiters and shared pointers are not counted."""
        return sum(len(intent.entry.text) - len(left_behind(intent) or "") for intent in self.changing)

    def failed(self, why: str) -> "Edit":
        fault = f"{why}. {self.reason}"
        return replace(self, cost=Cost.UNSURE, reason=left_out(fault), fault=fault)


def left_out(why: str) -> str:
    return _LEFT_OUT + why


def is_left_out(item: Item) -> bool:
    """Whether the item has failed a check. A stored item records that only in its reason."""
    return item.reason.startswith(_LEFT_OUT)


def scope_of(entry: Entry, snapshot: Snapshot) -> str:
    """The headings that limit the entry's meaning."""
    spot = snapshot.file(entry.target).spots.get(entry.text)
    return spot.scope if spot else ""


def entries_of(edits: Iterable[Edit]) -> set[Entry]:
    return {entry for edit in edits for entry in edit.entries}


def disjoint(edits: Iterable[Edit]) -> Iterator[Edit]:
    """Yield each edit that shares no entry with one that was yielded before."""
    taken = set[Entry]()
    for edit in edits:
        if taken.isdisjoint(edit.entries):
            taken.update(edit.entries)
            yield edit


def keep(entry: Entry, kind: Kind, reason: str, evidence: str = "") -> Edit:
    return Edit((KeepEntry(entry),), kind, reason, evidence=evidence)


def rewritten(entries: Sequence[Entry], wording: str) -> tuple[EntryIntent, ...]:
    """The wording takes the place of the first entry, and the others go. With no wording, all of them go."""
    if not wording:
        return tuple(map(RemoveEntry, entries))
    if same := next((entry for entry in entries if entry.text == wording), None):
        return (KeepEntry(same), *(RemoveEntry(entry, survivor=same) for entry in entries if entry != same))
    first, *others = entries
    return (TrimEntry(first, wording), *(RemoveEntry(entry, survivor=first, combined=True) for entry in others))


def moved(
    entries: Sequence[Entry], destination: Destination, snapshot: Snapshot, stays: Sequence[str] = (), about: str = ""
) -> tuple[MoveEntry, ...]:
    """Each entry moves whole, and leaves its wording in `stays` behind. The entries share one pointer."""
    wordings = [*stays, *[""] * (len(entries) - len(stays))]
    first = destinations.move(entries[0], destination, snapshot, wordings[0], about)
    rest = zip(entries[1:], wordings[1:], strict=True)
    return (first, *(MoveEntry(entry, destination, wording or None, first.about) for entry, wording in rest))


def facts_of(intents: Sequence[EntryIntent], snapshot: Snapshot) -> Ledger:
    """Account for the facts of these entries in what stays in memory afterwards."""
    stays = [intent.entry.text if isinstance(intent, KeepEntry) else left_behind(intent) or "" for intent in intents]
    for intent in intents:
        if isinstance(intent, RemoveEntry) and not intent.combined:
            stays += [other.text for other in (intent.survivor, intent.said_in) if other]
    stays = [text for text in dict.fromkeys(stays) if not (snapshot.bank.linked and _is_link(text, intents))]
    wording = "\n".join(filter(None, stays))
    return ledger(tuple(intent.entry for intent in intents), wording, wording)


def with_drops(edit: Edit, snapshot: Snapshot) -> Edit:
    """Fill in the facts that the edit gives up. A move drops nothing, since the entry arrives whole."""
    moves = any(isinstance(intent, MoveEntry) for intent in edit.intents)
    return edit if moves else replace(edit, drops=facts_of(edit.intents, snapshot).gone)


def _is_link(text: str, intents: Sequence[EntryIntent]) -> bool:
    """Whether the text is a link that Trimtab wrote. Its hint only samples what has moved, so it keeps no fact."""
    return bool(bank.links(text)) and not any(bank.links(intent.entry.text) for intent in intents)
