"""The items of a trim."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from itertools import groupby

from rich.text import Text

from trimtab.core.changes.forecast import Deltas
from trimtab.core.domain.intents import (
    Destination,
    EntryIntent,
    Place,
    RemoveEntry,
    RepairMemory,
    Verdict,
    verdict_of,
)
from trimtab.core.domain.memory import Kind, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.render.text import safe, signed

_REMARKS = (Kind.CONFLICT, Kind.MISSING_PATH, Kind.DUPLICATE)
_TONES = {Verdict.TRIM: "warn", Verdict.MOVE: "accent", Verdict.REMOVE: "bad"}


class ItemOrder(StrEnum):
    FILE = "file"
    SIZE = "size"
    SAVING = "saving"


def target_of(item: Item) -> Target:
    intent = item.intent
    if isinstance(intent, EntryIntent):
        return intent.entry.target
    return intent.target if isinstance(intent, RepairMemory) else Target.MEMORY


def action(item: Item) -> Text:
    if not isinstance(item.intent, EntryIntent):
        return safe(item.kind.upper(), "accent")
    verdict = verdict_of(item.intent)
    if verdict is Verdict.KEEP:
        return safe("KEEP !", "warn") if item.kind in _REMARKS else safe("KEEP", "muted")
    return safe(verdict.value if item.selected else f"{verdict.value}?", _TONES[verdict])


def place_name(destination: Destination, snapshot: Snapshot) -> str:
    match destination.place:
        case Place.USER:
            return snapshot.file(Target.USER).name
        case Place.NEW_SKILL:
            return f"new skill {destination.name}"
        case Place.SKILL:
            return f"skill {destination.name}"
    return f"{snapshot.bank.folder.rpartition('/')[2]}/{destination.name or destination.place}.md"


def effect(item: Item, deltas: Deltas, snapshot: Snapshot) -> str:
    """The exact change in size, of the other file too if there is one."""
    own = target_of(item)
    elsewhere = ((snapshot.file(target), delta) for target, delta in deltas.items() if target is not own and delta)
    others = [f", {signed(delta)} in {file.name}" for file, delta in elsewhere]
    return f"{signed(deltas.get(own, 0))} chars{''.join(others)}"


def brackets(items: Sequence[Item]) -> dict[int, str]:
    """By item number, the mark that ties it to its group, for items that are listed with their groups together."""
    marks: dict[int, str] = {}
    for group, each in groupby(items, lambda item: item.group):
        members = list(each)
        if group and len(members) > 1:
            marks |= {item.n: "│" for item in members} | {members[0].n: "┐", members[-1].n: "┘"}
    return marks


def with_groups_together(items: Sequence[Item]) -> list[Item]:
    """A group stands where its first item did, and opens with the item whose wording stays."""
    places: dict[int, int] = {}
    for place, item in enumerate(items):
        places.setdefault(item.group or item.n, place)
    return sorted(items, key=lambda item: (places[item.group or item.n], isinstance(item.intent, RemoveEntry)))


def in_order(items: Sequence[Item], deltas: Mapping[int, Deltas], order: ItemOrder) -> list[Item]:
    """Repairs come first. A group is ranked by its total, and stays together."""
    ranks = Counter[int]()
    for item in items:
        if order is ItemOrder.SAVING:
            ranks[item.group or item.n] += sum(deltas[item.n].values())
        elif order is ItemOrder.SIZE and isinstance(item.intent, EntryIntent):
            ranks[item.group or item.n] -= len(item.intent.entry.text)
    ranked = sorted(items, key=lambda item: (isinstance(item.intent, EntryIntent), ranks[item.group or item.n]))
    return with_groups_together(ranked)
