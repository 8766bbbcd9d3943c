"""The items of a trim."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from trimtab.core.domain.intents import (
    Destination,
    EntryIntent,
    KeepEntry,
    MoveEntry,
    Place,
    RemoveEntry,
    RepairMemory,
    Verdict,
    left_behind,
    verdict_of,
)
from trimtab.core.domain.memory import Kind, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Deltas
from trimtab.core.memory.directives import holds_rule
from trimtab.core.safety.display import excerpt
from trimtab.core.trim.edits import LEFT_OUT, facts_of
from trimtab.core.trim.shortfall import Shortfall
from trimtab.render.diffs import reworded
from trimtab.render.text import facts, safe, signed

_FACT_LENGTH = 48
_REMARKS = (Kind.CONFLICT, Kind.MISSING_PATH, Kind.DUPLICATE)
_TONES = {Verdict.TRIM: "warn", Verdict.MOVE: "accent", Verdict.REMOVE: "bad"}


class Order(StrEnum):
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
    others = [
        f", {signed(delta)} in {snapshot.file(target).name}"
        for target, delta in deltas.items()
        if target is not own and delta
    ]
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


def in_order(items: Sequence[Item], deltas: Mapping[int, Deltas], order: Order) -> list[Item]:
    """Repairs come first. A group is ranked by its total, and stays together."""
    ranks = Counter[int]()
    for item in items:
        if order is Order.SAVING:
            ranks[item.group or item.n] += sum(deltas[item.n].values())
        elif order is Order.SIZE and isinstance(item.intent, EntryIntent):
            ranks[item.group or item.n] -= len(item.intent.entry.text)
    ranked = sorted(items, key=lambda item: (isinstance(item.intent, EntryIntent), ranks[item.group or item.n]))
    return with_groups_together(ranked)


def item_detail(items: Sequence[Item], snapshot: Snapshot, reveal: bool = False) -> RenderableType:
    """Of one item, or of a whole group: what is there, what it becomes, and where each fact ends up."""
    intents = [item.intent for item in items if isinstance(item.intent, EntryIntent)]
    if not intents:
        return facts(("Why", items[0].reason))
    first, why = intents[0], items[0]
    file = snapshot.file(first.entry.target)
    spot = file.spots.get(first.entry.text)
    unseen = f"Line {spot.first:,} is in the part that the model never sees." if spot else ""
    stays = "\n".join(filter(None, map(left_behind, intents)))
    texts = [
        (f"Entry {item.n}" if len(items) > 1 else "Entry", reworded(intent.entry.text, stays, reveal)[0])
        if stays
        else (f"Entry {item.n}" if len(items) > 1 else "Entry", safe(intent.entry.text, reveal=reveal))
        for item, intent in zip(items, intents, strict=True)
    ]
    move = first if isinstance(first, MoveEntry) else None
    new = reworded("\n".join(intent.entry.text for intent in intents), stays, reveal)[1] if stays else None
    return facts(
        ("Why", safe(why.reason, "warn" if why.reason.startswith(LEFT_OUT) else "")),
        ("Evidence" if why.selected else "Based on", f"“{why.evidence}”" if why.evidence not in why.reason else None),
        *texts,
        ("Under", spot.scope or None if spot else None),
        ("Unseen", safe(unseen, "bad") if file.hides(first.entry.text) else None),
        ("Stays" if move else "Becomes", new),
        ("Goes to", place_name(move.destination, snapshot) if move else None),
        ("Found by", _way_there(move) if move else None),
        *(() if isinstance(first, KeepEntry) else _ledger_rows(items, intents, snapshot)),
    )


def _way_there(move: MoveEntry) -> str | None:
    if move.destination.place in (Place.SKILL, Place.USER):
        return None
    return move.about or "a pointer in this file, and a line in the index"


def _ledger_rows(
    items: Sequence[Item], intents: Sequence[EntryIntent], snapshot: Snapshot
) -> Iterator[tuple[str, Text | None]]:
    found, moves = facts_of(intents, snapshot), any(isinstance(intent, MoveEntry) for intent in intents)
    dropped = [fact for item in items for fact in item.drops]
    yield "Kept", _listed(found.kept, "good")
    if moves:
        yield "Moved", _listed(found.gone, "accent") if found.kept else safe("all of it, word for word", "accent")
    yield "Dropped", _listed(dropped, "bad", length=400) or safe("nothing", "muted")
    rules = [rule for rule in found.rules_gone if intents[0].entry.target is Target.USER or holds_rule(rule)]
    if rules and items[0].kind != Kind.EXPIRED:
        yield "Check", safe("This may be a rule, and it leaves memory: ", "warn") + safe(" · ".join(rules))


def _listed(listed: Sequence[str], tone: str, length: int = _FACT_LENGTH) -> Text | None:
    return safe(" · ", "muted").join(safe(excerpt(fact, length), tone) for fact in listed) if listed else None


def shortfall_words(shortfall: Shortfall, model: str, fit: str, limit: str) -> str:
    """The last three say how this front end asks a model, fits a file, and raises its cap."""
    if not shortfall.fitted:
        return f"{shortfall.words} {fit} plans it down to a target."
    cuts = ", ".join(f"{n} ({signed(-saved)})" for n, saved in shortfall.next_cuts)
    ways = [f"read and include the next best cuts: {cuts}" if cuts else "cut by hand", f"ask a model ({model})"]
    ways += [f"raise the cap to {shortfall.limit:,} ({limit})"] if shortfall.limit else []
    return f"{shortfall.words} You can {'; '.join(ways[:-1])}; or {ways[-1]}."
