"""Line and word differences, ready to be laid out."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, zip_longest

from msgspec import Struct

from trimtab.core.text.words import CJK

Span = tuple[int, int]

CONTEXT = 2
_TOKEN = rf"[{CJK}]|[^\W{CJK}]+|\s+|."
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
    from rapidfuzz.distance import Indel  # slow to load, and `status` compares nothing

    i = j = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if block.a > i or block.b > j:
            yield Hunk(i, block.a, j, block.b)
        i, j = block.a + block.size, block.b + block.size


def word_marks(old: str, new: str) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    """The stretches of each text that the other lacks."""
    if len(old) + len(new) > _MAX_WORD_DIFF:
        return (), ()
    old_tokens, new_tokens = (re.findall(_TOKEN, text.replace("\n", " ")) for text in (old, new))
    edits = list(hunks(old_tokens, new_tokens))
    removed, added = [(edit.start, edit.end) for edit in edits], [(edit.new_start, edit.new_end) for edit in edits]
    return _spans(old_tokens, removed), _spans(new_tokens, added)


def _spans(tokens: list[str], edits: list[Span]) -> tuple[Span, ...]:
    """Turn ranges of tokens into ranges of characters, joining those that only a space separates."""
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
        removed = [Side(k + 1, old[k]) for k in range(hunk.start, hunk.end)]
        added = [Side(k + 1, new[k]) for k in range(hunk.new_start, hunk.new_end)]
        rows.extend(_aligned(removed, added))
        i, j = hunk.end, hunk.new_end
    unchanged(len(old) - i, first=not rows, last=True)
    return rows


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _aligned(removed: list[Side], added: list[Side]) -> list[DiffRow]:
    """Put each edited line opposite its new form, and the rest side by side in order."""
    if removed and added and 1 < len(removed) * len(added) <= _MAX_ALIGNED:
        likeness, i, j = max(
            (_likeness(a.text, b.text), -i, -j) for i, a in enumerate(removed) for j, b in enumerate(added)
        )
        if likeness >= 100 * _SAME_LINE:
            i, j = -i, -j
            above, below = _aligned(removed[:i], added[:j]), _aligned(removed[i + 1 :], added[j + 1 :])
            return [*above, _paired(removed[i], added[j]), *below]
    return [_paired(a, b) for a, b in zip_longest(removed, added)]


def _likeness(old: str, new: str) -> float:
    from rapidfuzz import fuzz

    return fuzz.token_set_ratio(old, new)


def _paired(old: Side | None, new: Side | None) -> DiffRow:
    if old and new and _likeness(old.text[:_MAX_WORD_DIFF], new.text[:_MAX_WORD_DIFF]) >= 100 * _SAME_LINE:
        removed, added = word_marks(old.text, new.text)
        old, new = Side(old.number, old.text, removed), Side(new.number, new.text, added)
    return DiffRow(old, new, changed=True)
