"""Differences: side by side where there is room, unified where there is not."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from trimtab.core.actions.differences import Difference
from trimtab.core.safety.display import shown
from trimtab.core.text.diff import Row, Side, diff_rows, word_marks
from trimtab.core.text.words import count
from trimtab.tui.present.text import safe

SIDE_BY_SIDE_FROM = 100  # columns


class TextDiff:
    def __init__(self, before: str, after: str, reveal: bool = False, unified: bool = False) -> None:
        self.rows = diff_rows(shown(before, reveal), shown(after, reveal))
        self._unified = unified or not (before and after)
        self._digits = len(str(max(before.count("\n"), after.count("\n")) + 1))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = options.max_width
        for changed, run in groupby(self.rows, lambda row: row.changed):
            rows = list(run)
            if width >= SIDE_BY_SIDE_FROM and not self._unified:
                yield from self._side_by_side(console, rows, width)
                continue
            for row in rows if changed else ():
                yield from self._side(console, row.old, "-", width)
            for row in rows:
                yield from (
                    [_folded(row)] if row.folded else self._side(console, row.new, "+" if changed else " ", width)
                )

    def _side_by_side(self, console: Console, rows: list[Row], width: int) -> Iterator[Text]:
        half = (width - 1) // 2
        for row in rows:
            if row.folded:
                yield _folded(row)
                continue
            left = self._side(console, row.old, "-" if row.changed else " ", half, pad=True)
            right = self._side(console, row.new, "+" if row.changed else " ", half, pad=True)
            for old, new in zip_longest(left, right, fillvalue=Text(" " * half)):
                yield Text.assemble(old, ("│", "muted"), new)

    def _side(self, console: Console, side: Side | None, sign: str, width: int, pad: bool = False) -> list[Text]:
        if side is None:
            return []
        tone = {"-": "removed", "+": "added"}.get(sign, "")
        text = Text.assemble((side.text, tone))
        for start, end in side.marks:
            text.stylize(f"{tone}-word", start, end)
        room = max(width - self._digits - 3, 8)
        lines = list(text.wrap(console, room, overflow="fold")) if text.cell_len > room else [text]
        for piece in lines if pad else ():
            piece.truncate(room, pad=True)
        numbers = [f"{side.number:>{self._digits}} ", *[" " * (self._digits + 1)] * (len(lines) - 1)]
        return [
            Text.assemble((number, "muted"), (f"{sign} ", tone), piece)
            for number, piece in zip(numbers, lines, strict=True)
        ]


def _folded(row: Row) -> Text:
    return safe(f"  ⋯ {count(row.folded, 'unchanged line')}", "muted")


def file_diffs(files: Sequence[Difference], reveal: bool = False, unified: bool = False) -> RenderableType:
    """The list of files, then each one's changes. What was changed comes before what is merely new."""
    ordered = sorted(files, key=lambda file: (file.path.endswith(".json"), not (file.before and file.after)))
    diffs = [(file, TextDiff(file.before, file.after, reveal, unified)) for file in ordered]
    parts: list[RenderableType] = []
    for file, diff in diffs:
        gone = sum(row.changed and row.old is not None for row in diff.rows)
        come = sum(row.changed and row.new is not None for row in diff.rows)
        tally = Text.assemble((f" +{come}" * bool(come), "good"), (f" −{gone}" * bool(gone), "bad"))
        parts.append(safe(f"  {file.path}") + safe(f"  {file.action}", "muted") + tally)
    for file, diff in diffs:
        if file.before != file.after:
            parts += [Text(), safe(f"── {file.path}", "accent"), diff]
    return Group(*parts)


def reworded(before: str, after: str, reveal: bool = False) -> tuple[Text, Text]:
    """Two wordings, each with the words that the other lacks marked."""
    old, new = safe(before, reveal=reveal), safe(after, reveal=reveal)
    for text, marks, tone in zip(
        (old, new), word_marks(old.plain, new.plain), ("removed-word", "added-word"), strict=True
    ):
        for start, end in marks:
            text.stylize(tone, start, end)
    return old, new
