"""Capacity bars."""

from collections.abc import Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from trimtab.core.domain.memory import Budget, MemoryFile, Pressure
from trimtab.core.text.words import count
from trimtab.tui.present.text import safe, signed

_TONES = {Pressure.FINE: "good", Pressure.TRIGGER: "warn", Pressure.SOFT: "bad", Pressure.HARD: "bad"}
_TRIGGER, _SOFT = "┊", "┃"


class Bar:
    """As wide as it is given room for; the full width is the hard cap."""

    def __init__(self, budget: Budget, chars: int) -> None:
        self._budget, self._chars = budget, chars

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield _bar(self._budget, self._chars, options.max_width)


def _bar(budget: Budget, chars: int, width: int) -> Text:
    filled = min(round(chars / budget.limit * width), width)
    cells = [("█", _TONES[budget.pressure(chars)])] * filled + [("░", "muted")] * (width - filled)
    for mark, at in ((_TRIGGER, budget.trigger), (_SOFT, budget.soft_limit)):
        cells[min(at * width // budget.limit, width - 1)] = (mark, "strong")
    return Text.assemble(*cells)


def reading(budget: Budget, chars: int) -> str:
    return f"{budget.percent(chars)}% — {chars:,}/{budget.limit:,} chars"


def standing(budget: Budget, chars: int) -> Text:
    pressure = budget.pressure(chars)
    words = {Pressure.HARD: f"{chars - budget.limit:,} over the cap", Pressure.FINE: "room to spare"}
    return safe(words.get(pressure, pressure.value), _TONES[pressure])


def capacity(file: MemoryFile) -> RenderableType:
    """A file's name and reading, its bar, and what the marks mean."""
    name, budget = safe(f"{file.name:<11}", "strong"), file.budget
    if file.chars is None:
        return name + safe(f"unreadable: {file.problem}", "bad")
    notes = [count(file.host_entries, "entry", "entries"), *(["switched off"] if not file.enabled else [])]
    head = (
        name
        + safe(reading(budget, file.chars))
        + safe(f" · {' · '.join(notes)} · ", "muted")
        + standing(budget, file.chars)
    )
    legend = (
        f"{_TRIGGER} trigger {budget.trigger:,}  {_SOFT} soft cap {budget.soft_limit:,}  "
        f"hard cap {budget.limit:,} ({budget.limit_source})"
    )
    return Group(head, Bar(budget, file.chars), safe(legend, "muted"))


class BeforeAndAfter:
    """Two bars of one width for each file, so that they can be compared by eye."""

    def __init__(self, sizes: Sequence[tuple[MemoryFile, int]]) -> None:
        self._sizes = sizes

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        named = max((len(file.name) for file, _ in self._sizes), default=0)
        width = max((options.max_width - named - len(" now  100%  → after  100% −1,000 chars")) // 2, 1)
        for file, after in self._sizes:
            name, budget = safe(f"{file.name:<{named}}", "strong"), file.budget
            if file.chars is None:
                yield name + safe(" unreadable", "bad")
                continue
            yield Text.assemble(
                name,
                *((" now ", "muted"), _bar(budget, file.chars, width), f" {budget.percent(file.chars):>3}%"),
                *(("  → after ", "muted"), _bar(budget, after, width), f" {budget.percent(after):>3}%"),
                (f" {signed(after - file.chars):>6} chars", "strong"),
                no_wrap=True,
            )
