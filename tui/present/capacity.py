"""Capacity bars."""

from collections.abc import Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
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
        width, budget = options.max_width, self._budget
        filled = min(round(self._chars / budget.limit * width), width)
        cells = [("█", _TONES[budget.pressure(self._chars)])] * filled + [("░", "muted")] * (width - filled)
        for mark, chars in ((_TRIGGER, budget.trigger), (_SOFT, budget.soft_limit)):
            cells[min(chars * width // budget.limit, width - 1)] = (mark, "strong")
        yield Text.assemble(*cells)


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
    legend = f"{_TRIGGER} trigger {budget.trigger:,}  {_SOFT} soft cap {budget.soft_limit:,}  hard cap {budget.limit:,} ({budget.limit_source})"
    return Group(head, Bar(budget, file.chars), safe(legend, "muted"))


def before_and_after(sizes: Sequence[tuple[MemoryFile, int]]) -> Table:
    table = Table.grid(padding=(0, 1), expand=True)
    for ratio in (None, None, 1, None, None, 1, None, None):  # the two bars share what is left
        table.add_column(ratio=ratio, no_wrap=True)
    for file, after in sizes:
        name, budget = safe(file.name, "strong"), file.budget
        if file.chars is None:
            table.add_row(name, "", safe("unreadable", "bad"))
            continue
        table.add_row(
            name,
            *(safe("now", "muted"), Bar(budget, file.chars), f"{budget.percent(file.chars):>3}%"),
            *(safe(" → after", "muted"), Bar(budget, after), f"{budget.percent(after):>3}%"),
            safe(f"{signed(after - file.chars):>6} chars", "strong"),
        )
    return table
