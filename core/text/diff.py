"""Line and word differences, ready to be laid out."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, zip_longest

from msgspec import Struct
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from trimtab.core.text.words import CJK

Span = tuple[int, int]

CONTEXT = 2
_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+|\s+|.")
_MAX_ALIGNED = 400  # pairs of lines
_SAME_LINE = 0.55  # below this, two lines are different lines rather than one edited line
_MAX_WORD_DIFF = 4000  # characters; a diff is quadratic


class Hunk(Struct, frozen=True):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


class Side(Struct, frozen=True):
    number: int
    text: str
    marks: tuple[Span, ...] = ()


class DiffRow(Struct, frozen=True):
    """A line before and after. With neither side it stands for `folded` unchanged lines."""

    old: Side | None = None
    new: Side | None = None
    changed: bool = False
    folded: int = 0


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    i = j = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if block.a > i or block.b > j:
            yield Hunk(i, block.a, j, block.b)
        i, j = block.a + block.size, block.b + block.size


def word_marks(old: str, new: str) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    """The stretches of each text that the other lacks."""
    if len(old) + len(new) > _MAX_WORD_DIFF:
        return (), ()
    a, b = _TOKEN.findall(old.replace("\n", " ")), _TOKEN.findall(new.replace("\n", " "))
    edits = list(hunks(a, b))
    return _spans(a, [(edit.start, edit.end) for edit in edits]), _spans(b, [(e.new_start, e.new_end) for e in edits])


def _spans(tokens: list[str], edits: list[Span]) -> tuple[Span, ...]:
    """A space that both texts have does not split a stretch in two."""
    offsets, spans = [0, *accumulate(map(len, tokens))], list[Span]()
    for start, end in (edit for edit in edits if edit[1] > edit[0]):
        joined = spans and start - spans[-1][1] == 1 and tokens[start - 1].isspace()
        spans.append((spans.pop()[0] if joined else start, end))
    return tuple((offsets[start], offsets[end]) for start, end in spans)


def diff_rows(before: str, after: str) -> list[DiffRow]:
    """Rows for a side-by-side view. Long unchanged stretches are folded."""
    old, new = _lines(before), _lines(after)
    rows: list[DiffRow] = []
    i = j = 0

    def unchanged(count: int, *, first: bool, last: bool) -> None:
        same = [DiffRow(Side(i + k + 1, old[i + k]), Side(j + k + 1, new[j + k])) for k in range(count)]
        head, tail = (0 if first else CONTEXT), (0 if last else CONTEXT)
        if count > head + tail + 1:
            same[head : count - tail] = [DiffRow(folded=count - head - tail)]
        rows.extend(same)

    for hunk in hunks(old, new):
        unchanged(hunk.start - i, first=not rows, last=False)
        gone = [Side(k + 1, old[k]) for k in range(hunk.start, hunk.end)]
        come = [Side(k + 1, new[k]) for k in range(hunk.new_start, hunk.new_end)]
        rows.extend(_aligned(gone, come))
        i, j = hunk.end, hunk.new_end
    unchanged(len(old) - i, first=not rows, last=True)
    return rows


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _aligned(gone: list[Side], come: list[Side]) -> list[DiffRow]:
    """Put each edited line opposite its new form, and the rest side by side in order."""
    if gone and come and 1 < len(gone) * len(come) <= _MAX_ALIGNED:
        likeness, i, j = max(
            (fuzz.token_set_ratio(a.text, b.text), -i, -j) for i, a in enumerate(gone) for j, b in enumerate(come)
        )
        if likeness >= 100 * _SAME_LINE:
            i, j = -i, -j
            return [
                *_aligned(gone[:i], come[:j]),
                _paired(gone[i], come[j]),
                *_aligned(gone[i + 1 :], come[j + 1 :]),
            ]
    return [_paired(a, b) for a, b in zip_longest(gone, come)]


def _paired(old: Side | None, new: Side | None) -> DiffRow:
    if old and new and fuzz.token_set_ratio(old.text[:_MAX_WORD_DIFF], new.text[:_MAX_WORD_DIFF]) >= 100 * _SAME_LINE:
        gone, come = word_marks(old.text, new.text)
        old, new = Side(old.number, old.text, gone), Side(new.number, new.text, come)
    return DiffRow(old, new, changed=True)
