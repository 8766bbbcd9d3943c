"""Printing: Rich text or one JSON document on stdout, messages on stderr."""

import json
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any

import msgspec
from rich.console import Console, JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from trimtab.core.safety.display import UNSAFE, shown
from trimtab.core.safety.secrets import mask
from trimtab.render.text import safe

_THEME = {
    "good": "green",
    "warn": "yellow",
    "bad": "red",
    "muted": "dim",
    "faint": "dim",
    "strong": "bold",
    "accent": "cyan",
    "added": "green",
    "removed": "red",
    "added-word": "bold green underline",
    "removed-word": "bold red strike",
}
_PIPED_WIDTH, _ROOMY = 200, 110
_IDENTIFIERS = frozenset(
    {"id", "path", "root", "a", "b", "home", "options"}
)  # masking one would make it useless to a script


def show(*parts: RenderableType) -> None:
    piped = not sys.stdout.isatty()
    console = Console(
        theme=Theme(_THEME), markup=False, emoji=False, highlight=False, width=_PIPED_WIDTH if piped else None
    )
    with console.capture() as capture:
        for part in parts:
            console.print(part)
    print("\n".join(row.rstrip(" ") for row in capture.get().splitlines()), flush=True)


def show_table(headers: Sequence[str], rows: Iterable[Iterable[Text | str]], empty: str) -> None:
    """A header that starts with `>` is aligned right; one that ends with `*` may wrap, or with `?` be left out."""
    narrow = sys.stdout.isatty() and shutil.get_terminal_size().columns < _ROOMY
    shown_columns = [not (narrow and header.endswith("?")) for header in headers]
    table = Table(box=None, pad_edge=False, header_style="muted", padding=(0, 1))
    for header in compress(headers, shown_columns):
        side: JustifyMethod = "right" if header.startswith(">") else "left"
        table.add_column(header.strip(">*?"), justify=side, no_wrap=not header.endswith("*"), overflow="fold")
    for row in rows:
        table.add_row(*(safe(cell) if isinstance(cell, str) else cell for cell in compress(row, shown_columns)))
    show(table if table.row_count else safe(empty))


def emit(document: object, reveal: bool = False) -> None:
    """Print JSON with secrets masked, and with whatever a terminal would obey escaped."""

    def masked(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: masked(inner, name) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return [masked(inner, key) for inner in value]
        return mask(value) if isinstance(value, str) and not reveal and key not in _IDENTIFIERS else value

    text = json.dumps(masked(msgspec.to_builtins(document)), indent=2, ensure_ascii=False)
    print(UNSAFE.sub(lambda match: json.dumps(match[0])[1:-1], text), flush=True)


def tell(message: str) -> None:
    print(shown(message), file=sys.stderr)


@contextmanager
def progress(doing: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal's stderr, once the work has taken half a second. It leaves no trace."""
    from rich.progress import Progress  # slow to load

    bar = Progress(console=Console(stderr=True), transient=True)
    task, due = bar.add_task(doing, total=1), time.monotonic() + 0.5

    def report(share: float) -> None:
        if time.monotonic() > due and sys.stderr.isatty():
            bar.start()
        bar.update(task, completed=share)

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
