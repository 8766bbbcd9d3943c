"""The items of a trim."""

from rich.console import RenderableType
from rich.text import Text

from trimtab.core.domain.intents import (
    Destination,
    EntryIntent,
    MoveEntry,
    Place,
    RepairMemory,
    TrimEntry,
    Verdict,
    verdict_of,
)
from trimtab.core.domain.memory import Kind, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Deltas
from trimtab.render.diffs import reworded
from trimtab.render.text import facts, safe, signed

_TONES = {Verdict.KEEP: "muted", Verdict.TRIM: "warn", Verdict.MOVE: "accent", Verdict.REMOVE: "bad"}


def target_of(item: Item) -> Target:
    intent = item.intent
    if isinstance(intent, EntryIntent):
        return intent.entry.target
    return intent.target if isinstance(intent, RepairMemory) else Target.MEMORY


def action(item: Item) -> Text:
    if not isinstance(item.intent, EntryIntent):
        return safe(item.kind.upper(), "accent")
    verdict = verdict_of(item.intent)
    return safe(verdict.value, "warn" if item.kind == Kind.CONFLICT and verdict is Verdict.KEEP else _TONES[verdict])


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


def item_detail(item: Item, snapshot: Snapshot, deltas: Deltas | None, reveal: bool = False) -> RenderableType:
    intent = item.intent
    if not isinstance(intent, EntryIntent):
        return facts(("Why", item.reason))
    old, new = reworded(intent.entry.text, intent.new_text, reveal) if isinstance(intent, TrimEntry) else (None, None)
    move = intent if isinstance(intent, MoveEntry) else None
    stays = len(move.pointer or "") if move else 0
    pays_for_pointer = (
        move
        and deltas
        and move.destination.place in (Place.TOPIC, Place.HANDOFF)
        and sum(deltas.values()) > stays - len(intent.entry.text)
    )
    file = snapshot.file(intent.entry.target)
    spot, hidden = file.spots.get(intent.entry.text), file.hides(intent.entry.text)
    return facts(
        ("Entry", old or safe(intent.entry.text, reveal=reveal)),
        ("Under", spot.scope or None if spot else None),
        (
            "Unseen",
            safe(f"Line {spot.first:,} is in the part that the model never sees.", "bad") if spot and hidden else None,
        ),
        ("Becomes", new),
        ("Goes to", place_name(move.destination, snapshot) if move else None),
        (
            "Leaves",
            move.pointer or ("one pointer to the moved notes, counted here" if pays_for_pointer else None)
            if move
            else None,
        ),
        ("Why", item.reason),
    )
