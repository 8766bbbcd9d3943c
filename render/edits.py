"""What an edit of memory does to each fact, and how far a trim is from its target."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from trimtab.core.domain.intents import EntryIntent, KeepEntry, MoveEntry, Place, RemoveEntry, left_behind
from trimtab.core.domain.memory import Kind, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory.directives import holds_rule
from trimtab.core.memory.fact_ledger import Ledger
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count
from trimtab.core.trim.edits import facts_of, is_left_out
from trimtab.core.trim.shortfall import Shortfall
from trimtab.render.diffs import reworded
from trimtab.render.text import facts, safe, signed
from trimtab.render.trim_items import place_name, target_of

if TYPE_CHECKING:
    from trimtab.core.trim.model_edits import JudgedAnswer

_FACT_LENGTH = 48
_MAY_BE_A_RULE = "This may be a rule, and it leaves memory: "


def item_detail(items: Sequence[Item], snapshot: Snapshot, reveal: bool = False) -> RenderableType:
    """Show one item, or a whole group: what is there, what it becomes, and where each fact ends up."""
    intents = [item.intent for item in items if isinstance(item.intent, EntryIntent)]
    if not intents:
        return facts(("Why", items[0].reason))
    first, why = intents[0], items[0]
    file = snapshot.file(first.entry.target)
    spot = file.spots.get(first.entry.text)
    unseen = f"Line {spot.first:,} is in the part that the model never sees." if spot else ""
    stays = "\n".join(filter(None, map(left_behind, intents)))
    texts = []
    for item, text in zip(items, (intent.entry.text for intent in intents), strict=True):
        shown = reworded(text, stays, reveal)[0] if stays else safe(text, reveal=reveal)
        texts.append((f"Entry {item.n}" if len(items) > 1 else "Entry", shown))
    found = Ledger() if isinstance(first, KeepEntry) else facts_of(intents, snapshot)
    move = first if isinstance(first, MoveEntry) else None
    new = reworded("\n".join(intent.entry.text for intent in intents), stays, reveal)[1] if stays else None
    moved = _listed(found.gone, "accent") if found.kept else safe("all of it, word for word", "accent")
    return facts(
        ("Why", safe(why.reason, "warn" if is_left_out(why) else "")),
        ("Evidence" if why.selected else "Based on", f"“{why.evidence}”" if why.evidence not in why.reason else None),
        *(() if isinstance(first, KeepEntry) else _losses(items, found)),
        *texts,
        ("Under", spot.scope or None if spot else None),
        ("Unseen", safe(unseen, "bad") if file.hides(first.entry.text) else None),
        ("Stays" if move else "Becomes", new),
        ("Goes to", place_name(move.destination, snapshot) if move else None),
        ("Signpost", _way_there(move) if move else None),
        ("Kept", None if isinstance(first, KeepEntry) else _listed(found.kept, "good")),
        ("Moved", moved if move else None),
    )


def _way_there(move: MoveEntry) -> str | None:
    if move.destination.place in (Place.SKILL, Place.USER):
        return None
    return move.about or "a line in this file, and one in the index, tell the agent where it is"


def _losses(items: Sequence[Item], found: Ledger) -> Iterator[tuple[str, Text]]:
    """List what is lost. This comes before the texts, so that a small screen shows it."""
    dropped = [fact for item in items for fact in item.drops]
    if listed := _listed(dropped, "bad", length=400):
        yield "Dropped", listed
    elif items[0].evidence or not isinstance(items[0].intent, RemoveEntry):  # older removals did not list their facts
        yield "Dropped", safe("nothing", "muted")
    if rules := _rules_gone(items[0], found):
        yield "Check", safe(_MAY_BE_A_RULE, "warn") + safe(" · ".join(rules))


def _rules_gone(first: Item, found: Ledger) -> list[str]:
    if first.kind in (Kind.EXPIRED, Kind.SECRET) or is_left_out(first):
        return []
    return [rule for rule in found.rules_gone if target_of(first) is Target.USER or holds_rule(rule)]


def rule_warnings(items: Sequence[Item], snapshot: Snapshot) -> Iterator[str]:
    """What the detail of each item says to check, once more for the approval."""
    groups: dict[int, list[Item]] = {}
    for item in (item for item in items if isinstance(item.intent, EntryIntent)):
        groups.setdefault(item.group or item.n, []).append(item)
    for group in groups.values():
        intents = [item.intent for item in group if isinstance(item.intent, EntryIntent)]
        if rules := _rules_gone(group[0], facts_of(intents, snapshot)):
            yield _MAY_BE_A_RULE + " · ".join(rules)


def _listed(listed: Sequence[str], tone: str, length: int = _FACT_LENGTH) -> Text | None:
    return safe(" · ", "muted").join(safe(excerpt(fact, length), tone) for fact in listed) if listed else None


def answer_words(answer: "JudgedAnswer") -> str:
    """Say what came of a model's answer."""
    edits, aside, failed = answer.edits, answer.unusable, sum(bool(edit.fault) for edit in answer.edits)
    if not edits and not aside:
        return "The model proposed no edit that shortens anything."
    tally = {"failed a check": failed, "could not be used": aside, "passed": len(edits) - failed}
    parts = ", ".join(f"{number:,} {words}" for words, number in tally.items() if number)
    return (
        f"The model proposed {count(len(edits) + aside, 'edit')}: "
        f"{parts if failed or aside else 'all passed the checks'}."
    )


def _next_cuts(shortfall: Shortfall) -> str:
    cuts = ", ".join(
        f"{n} (−{count(saved, 'line')})" if shortfall.in_lines else f"{n} ({signed(-saved)})"
        for n, saved in shortfall.next_cuts
    )
    return f"{'item' if len(shortfall.next_cuts) == 1 else 'items'} {cuts}"


def shortfall_lines(shortfalls: Sequence[Shortfall]) -> Iterator[Text]:
    """For the dashboard, after a fit: how far each file is from its target, and then the keys that close the gap."""
    for short in shortfalls:
        missing = safe(f"{short.file.name}: {short.over} to go.", "warn")
        only_rules = " What is left may be needed on every turn."
        yield missing + safe(f" Next best: {_next_cuts(short)}." if short.next_cuts else only_rules)
    if shortfalls:
        yield safe("To free more: Space selects, T shortens, M moves to a note, i asks a model.", "muted")


def shortfall_words(shortfall: Shortfall, model: str, fit: str, limit: str) -> str:
    """The last three arguments say how the command line asks a model, fits a file, and raises its cap."""
    if not shortfall.fitted:
        return f"{shortfall.words} {fit} proposes more cuts."
    next_best = f" To free more, select {_next_cuts(shortfall)}. Or ask" if shortfall.next_cuts else " Ask"
    raised = f", or raise the cap to {shortfall.limit:,} ({limit})" if shortfall.limit else ""
    return f"{shortfall.words}{next_best} a model ({model}){raised}."
