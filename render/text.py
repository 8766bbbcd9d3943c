"""Tones, and the way that untrusted text gets onto a screen."""

from collections.abc import Sequence
from datetime import datetime

import humanize
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from trimtab.core.safety.display import shown

TONES = (
    "good",
    "warn",
    "bad",
    "muted",
    "faint",
    "strong",
    "accent",
    "current",
    "added",
    "removed",
    "added-word",
    "removed-word",
)


def safe(text: str, tone: str = "", reveal: bool = False) -> Text:
    """Never markup or an escape sequence, and secrets only if revealed."""
    return Text.assemble((shown(text, reveal), tone))


def line(text: str, tone: str = "", reveal: bool = False) -> Text:
    return Text.assemble((" ↵ ".join(part.strip() for part in shown(text, reveal).split("\n") if part.strip()), tone))


def signed(delta: int) -> str:
    return f"{delta:+,}".replace("-", "−") if delta else "0"


def ago(moment: datetime, now: datetime) -> str:
    """In days, because that is the unit that skills age in."""
    days = (now - moment).days
    return "today" if days < 1 else "yesterday" if days == 1 else f"{days:,} days ago"


def since(moment: datetime, now: datetime) -> str:
    return "just now" if (now - moment).total_seconds() < 60 else humanize.naturaltime(now - moment)


def facts(*rows: tuple[str, Text | str | None]) -> Table:
    """Labelled values, leaving out those that are None."""
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for label, value in rows:
        if value is not None:
            table.add_row(safe(label, "muted"), safe(value) if isinstance(value, str) else value)
    return table


class Hanging:
    """Aligned cells, of which the last wraps. A table is too slow for a thousand rows."""

    def __init__(self, rows: Sequence[Sequence[Text]]) -> None:
        self._rows = rows

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        widths = [min(max(cell.cell_len for cell in column), 40) for column in zip(*self._rows, strict=True)][:-1]
        indent = sum(width + 2 for width in widths if width)
        for *cells, last in self._rows:
            gaps = [
                " " * (max(width - cell.cell_len, 0) + (2 if width else 0))
                for cell, width in zip(cells, widths, strict=True)
            ]
            head = Text.assemble(*(part for pair in zip(cells, gaps, strict=True) for part in pair))
            if head.cell_len + last.cell_len <= options.max_width and "\n" not in last.plain:
                yield from (head + last).render(console, end="\n")
                continue
            beside = head.cell_len == indent <= options.max_width * 2 // 3
            margin = indent if beside else 4
            first, *rest = last.wrap(console, options.max_width - margin, overflow="fold")
            yield from [head + first] if beside else [head, Text(" " * margin) + first]
            yield from (Text(" " * margin) + piece for piece in rest)
