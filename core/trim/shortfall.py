"""How far a trim leaves a file from its target, and what would close the gap."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from trimtab.core.actions.outlook import Outlook
from trimtab.core.domain.intents import EntryIntent
from trimtab.core.domain.memory import MemoryFile
from trimtab.core.domain.proposal import Item
from trimtab.core.text.words import count
from trimtab.core.trim.fit import chars_over, lines_over

_NAMED = 3


class Shortfall(Struct, frozen=True):
    file: MemoryFile
    words: str  # by how much
    fitted: bool = False  # whether a target was asked for
    next_cuts: tuple[
        tuple[int, int], ...
    ] = ()  # the numbers of the unselected items that save most, and what each saves
    limit: int | None = None  # the cap under which the file would meet that target


def shortfalls(items: Sequence[Item], outlook: Outlook, percent: int | None) -> Iterator[Shortfall]:
    """With no `percent`, the target is each file's soft cap."""
    shown = {item.intent.entry.target for item in items if isinstance(item.intent, EntryIntent)}
    for size in (size for size in outlook.sizes.values() if size.file.target in shown):
        file, (budget, _, after) = size.file, size.gauge
        if percent is None:
            over = count(after - budget.soft_limit, budget.unit[:-1])
            words = f"{file.name} stays {over} over its soft cap of {budget.soft_limit:,}."
            yield from [Shortfall(file, words)] if after > budget.soft_limit else ()
        elif (lines := lines_over(size, percent)) or chars_over(size, percent):
            over = count(lines, "line") if lines else count(chars_over(size, percent), "char")
            words = f"{file.name} stays {over} over the target of {percent}%."
            limit = None if lines else -(-size.after // percent) * 100
            yield Shortfall(file, words, True, _next_cuts(items, outlook, file), limit)


def _next_cuts(items: Sequence[Item], outlook: Outlook, file: MemoryFile) -> tuple[tuple[int, int], ...]:
    savings: dict[int, int] = {}
    for item in (item for item in items if not item.selected):
        first = item.group or item.n
        savings[first] = savings.get(first, 0) - outlook.deltas[item.n].get(file.target, 0)
    return tuple(sorted(((n, saved) for n, saved in savings.items() if saved > 0), key=lambda cut: -cut[1])[:_NAMED])
