"""The memory files on the Overview: a bar made of each file's entries, its room, and how it has grown."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import accumulate, pairwise

from msgspec import Struct
from msgspec.structs import replace
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from trimtab.core.domain.intents import EntryIntent, left_behind
from trimtab.core.domain.memory import Entry, MemoryFile, Pressure
from trimtab.core.domain.proposal import Item
from trimtab.core.history.events import AgentHistory
from trimtab.core.text.words import count
from trimtab.render.capacity import standing
from trimtab.render.text import safe, signed

_KEPT, _GUESSED, _PROVED, _FREE = ("█", "accent"), ("▓", "warn"), ("▒", "good"), ("░", "faint")
_ENTRY_END = "▊"
_LEVELS = "▁▂▃▄▅▆▇█"
_RECENT = timedelta(days=30)
_SPARK_CELLS = 12


class Growth(Struct, frozen=True):
    sizes: list[int]  # evenly spread over the days, the latest last
    days: int
    per_day: int


def growth_of(record: AgentHistory, file: MemoryFile, now: datetime) -> Growth | None:
    """Over the last 30 days or, if the agent added nothing in those, the whole record. None before it spans a day."""
    points = record.trend(file.target)
    if not points or file.chars is None or now - points[0][0] < timedelta(days=1):
        return None
    start = max(points[0][0], now - _RECENT) if record.growth(file.target, now - _RECENT) else points[0][0]
    times = (start + (now - start) * step / (_SPARK_CELLS - 1) for step in range(_SPARK_CELLS - 1))
    sizes = [next(size for at, size in reversed(points) if at <= time) for time in times]
    days = (now - start).days
    return Growth([*sizes, file.chars], days, round(record.growth(file.target, start) / days))


def sparkline(growth: Growth, limit: int) -> Text:
    """From the least size to the greatest, but a change of less than a tenth of the cap stays small."""
    least, spread = min(growth.sizes), max(max(growth.sizes) - min(growth.sizes), limit // 10, 1)
    return safe("".join(_LEVELS[(size - least) * (len(_LEVELS) - 1) // spread] for size in growth.sizes), "muted")


class MemoryMonitor:
    """Two lines for each file. A full file is the usual state, so only one that loses something is red."""

    def __init__(
        self, files: Sequence[MemoryFile], trim: Sequence[Item], growth: Sequence[Growth | None], spaced: bool
    ) -> None:
        self._spaced = spaced
        self._files, self._growth = files, dict(zip((file.target for file in files), growth, strict=False))
        self._items = {item.intent.entry: item for item in trim if isinstance(item.intent, EntryIntent)}

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        named = max((len(file.name) for file in self._files), default=0)
        for file in self._files:
            yield from [Text()] if self._spaced and file is not self._files[0] else []
            name = safe(f"{file.name:<{named}} ", "strong")
            if file.chars is None:
                yield name + safe(f"unreadable: {file.problem}", "bad")
                continue
            percent = safe(f"{file.percent:>4}%", "bad" if file.pressure is Pressure.HARD else "strong")
            yield name + _bar(file, self._items, max(options.max_width - name.cell_len - 5, 1)) + percent
            below = self._below(file)
            below.pad_left(min(name.cell_len, max(options.max_width - below.cell_len, 0)))
            below.truncate(options.max_width, overflow="ellipsis")
            yield below

    def _below(self, file: MemoryFile) -> Text:
        parts = [standing(file)]
        if growth := self._growth.get(file.target):
            rate = f"{signed(growth.per_day)} a day" if growth.per_day else "no growth"
            parts += [
                safe(f"{rate} ") + sparkline(growth, file.budget.limit) + safe(f" over {growth.days:,} d", "muted")
            ]
        else:
            parts += [safe(count(len(file.entries), "entry", "entries"), "muted")]
        return safe(" · ", "muted").join(parts)


def _bar(file: MemoryFile, items: Mapping[Entry, Item], width: int) -> Text:
    """Its full width is the cap. Each entry takes its share, and the part that a trim would free is shaded."""
    budget, used = file.gauge
    filled = min(round(used / budget.limit * width), width)
    total = sum(map(len, file.entries)) or 1
    edges = [round(size * filled / total) for size in accumulate(map(len, file.entries), initial=0)]
    cells: list[tuple[str, str]] = []
    for text, (start, end) in zip(file.entries, pairwise(edges), strict=True):
        item = items.get(Entry(file.target, text))
        freed = round(_freed_share(item) * (end - start)) if item else 0
        tone = "muted" if file.unloaded else "bad" if file.hides(text) else _KEPT[1]
        kept = [(_KEPT[0], tone)] * (end - start - freed)
        if kept[1:] and not freed:
            kept[-1] = _ENTRY_END, tone
        cells += [*kept, *[_PROVED if item and item.selected else _GUESSED] * freed]
    return Text.assemble(*cells, *[_KEPT] * (filled - len(cells)), *[_FREE] * (width - filled))


def _freed_share(item: Item) -> float:
    intent = item.intent
    assert isinstance(intent, EntryIntent)
    if not replace(item, selected=True).acts:
        return 0
    return max(1 - len(left_behind(intent) or "") / max(len(intent.entry.text), 1), 0)
