"""Differences: side by side where there is room, unified where there is not."""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise, zip_longest

from msgspec import Struct
from rich._wrap import divide_line  # as Textual does
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment, Segments
from rich.text import Text

from trimtab.core.changes.differences import Difference
from trimtab.core.safety.display import shown
from trimtab.core.text.diff import DiffRow, Side, diff_rows, word_marks
from trimtab.core.text.words import count
from trimtab.render.text import TONES, safe

SIDE_BY_SIDE_FROM = 100  # columns
_NAMED = 6  # files, above their diffs


class TextDiff:
    def __init__(self, before: str, after: str, reveal: bool = False, unified: bool = False) -> None:
        self.rows = diff_rows(shown(before, reveal), shown(after, reveal))
        self._unified = unified or not (before and after)
        self._digits = len(str(max(before.count("\n"), after.count("\n")) + 1))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """As segments: a Text for each line takes three times as long."""
        layout, width = _Layout(console, self._digits), options.max_width
        lines = layout.unified if width < SIDE_BY_SIDE_FROM or self._unified else layout.side_by_side
        yield Segments([segment for line in lines(self.rows, width) for segment in (*line, Segment.line())])


class _Layout:
    def __init__(self, console: Console, digits: int) -> None:
        self._digits = digits
        self._styles = {tone: console.get_style(tone, default="none") for tone in TONES}

    def unified(self, rows: list[DiffRow], width: int) -> Iterator[list[Segment]]:
        for changed, each in groupby(rows, lambda row: row.changed):
            run = list(each)
            for row in run if changed else ():
                yield from self._side(row.old, "-", width)
            for row in run:
                yield from [self._folded(row)] if row.folded else self._side(row.new, "+" if changed else " ", width)

    def side_by_side(self, rows: list[DiffRow], width: int) -> Iterator[list[Segment]]:
        half = (width - 1) // 2
        for row in rows:
            if row.folded:
                yield self._folded(row)
            left = self._side(row.old, "-" if row.changed else " ", half, pad=True)
            right = self._side(row.new, "+" if row.changed else " ", half, pad=True)
            for old, new in zip_longest(left, right, fillvalue=[Segment(" " * half)]):
                yield [*old, Segment("│", self._styles["muted"]), *new]

    def _side(self, side: Side | None, sign: str, width: int, pad: bool = False) -> list[list[Segment]]:
        if side is None:
            return []
        tone, room = {"-": "removed", "+": "added"}.get(sign, ""), max(width - self._digits - 3, 8)
        plain, marked = self._styles.get(tone), self._styles.get(f"{tone}-word")
        breaks = divide_line(side.text, room, fold=True) if cell_len(side.text) > room else []
        edges = [edge for mark in side.marks for edge in mark]
        lines = []
        for start, end in pairwise((0, *breaks, len(side.text))):
            end = start + len(side.text[start:end].rstrip()) if breaks else end
            cuts = (start, *(edge for edge in edges if start < edge < end), end)
            lines.append(
                [
                    Segment(f"{'' if start else side.number:>{self._digits}} ", self._styles["muted"]),
                    Segment(f"{sign} ", plain),
                    *(Segment(side.text[a:b], marked if bisect(edges, a) % 2 else plain) for a, b in pairwise(cuts)),
                    *([Segment(" " * (room - cell_len(side.text[start:end])))] if pad else []),
                ]
            )
        return lines

    def _folded(self, row: DiffRow) -> list[Segment]:
        return [Segment(f"  ⋯ {count(row.folded, 'unchanged line')}", self._styles["muted"])]


class Folding(Struct, frozen=True):
    """Which files are only the agent's records, to be named and not shown, and how to see them all the same."""

    is_usage_record: Callable[[str], bool]
    hint: str = ""


def file_diffs(
    files: Sequence[Difference], reveal: bool = False, unified: bool = False, folding: Folding | None = None
) -> RenderableType:
    """Each file's changes. What was changed comes before what is merely new, and that before what only moves."""
    records = [file.path for file in files if folding and folding.is_usage_record(file.path)]
    ordered = sorted(
        (file for file in files if file.path not in records),
        key=lambda file: (file.before == file.after, file.path.endswith(".json"), not (file.before and file.after)),
    )
    names = ", ".join("/".join(file.path.split("/")[-2:]) for file in ordered[:_NAMED]) + (
        "…" if ordered[_NAMED:] else ""
    )
    parts: list[RenderableType] = [safe(f"{len(ordered):,} files: {names}", "muted")] if ordered[1:] else []
    for n, file in enumerate(ordered, 1):
        diff = TextDiff(file.before, file.after, reveal, unified)
        gone = sum(row.changed and row.old is not None for row in diff.rows)
        come = sum(row.changed and row.new is not None for row in diff.rows)
        tally = Text.assemble((f" +{come}" if come else "", "good"), (f" −{gone}" if gone else "", "bad"))
        place = f"  ({n} of {len(ordered)})" if ordered[1:] else ""
        parts.append(
            safe(f"── {file.path}", "accent") + safe(f"  {file.action}", "muted") + tally + safe(place, "muted")
        )
        parts += [diff, *([Text()] if ordered[n:] or records else [])] if file.before != file.after else []
    if folding and records:
        parts.append(safe(f"It also updates the agent's own records: {', '.join(records)}. {folding.hint}", "muted"))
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
