"""Cut a skill's body into the pieces that can move: sections, and parts of those that are too long."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from msgspec import Struct

from trimtab.core.text.markdown import MarkdownBlock, introduces, parse_blocks


class Heading(Struct, frozen=True):
    """It takes the lines from `start` up to `end`."""

    level: int
    title: str
    start: int
    end: int


class Piece(Struct, frozen=True):
    """Lines from `start` up to `end`. `trail` has the headings that they lie under, but not the document's title."""

    start: int
    end: int
    chars: int
    trail: tuple[Heading, ...]

    @property
    def heading(self) -> Heading | None:
        """The heading that it opens with, unless it continues a section."""
        return self.trail[-1] if self.trail and self.trail[-1].start == self.start else None


class Body:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self._offsets = [0, *accumulate(map(len, lines))]
        blocks, fenced = parse_blocks("".join(lines), commonmark=True), _fenced_as_meant(lines)
        blocks = [block for block in blocks if block.start not in fenced]
        self.headings = [self._heading(block) for block in blocks if block.level and block.end - block.start <= 2]
        self._cuts = sorted(set(self._block_starts(blocks)) - fenced)

    def pieces(self, most: int) -> list[Piece]:
        """Each has up to `most` characters, unless it is one paragraph, list item, table or code block."""
        headings = self.headings
        has_title = bool(headings) and (
            headings[0].level == 1 or all(h.level > headings[0].level for h in headings[1:])
        )
        return list(self._section(0, len(self.lines), (), headings[1:] if has_title else headings, most))

    def _section(
        self, start: int, end: int, trail: tuple[Heading, ...], inner: Sequence[Heading], most: int
    ) -> Iterator[Piece]:
        if trail and self._chars(start, end) <= most:
            yield Piece(start, end, self._chars(start, end), trail)
            return
        children: list[list[Heading]] = []  # each with the headings below it
        for heading in inner:
            if not children or heading.level <= children[-1][0].level:
                children.append([])
            children[-1].append(heading)
        bounds = [*(child[0].start for child in children), end]
        yield from self._parts(start, bounds[0], trail, most)
        for (child, *below), stop in zip(children, bounds[1:], strict=True):
            yield from self._section(child.start, stop, (*trail, child), below, most)

    def _parts(self, start: int, end: int, trail: tuple[Heading, ...], most: int) -> Iterator[Piece]:
        for cut, following in pairwise([*(cut for cut in self._cuts if start < cut < end), end]):
            if self._chars(start, following) > most:
                yield Piece(start, cut, self._chars(start, cut), trail)
                start = cut
        if start < end:
            yield Piece(start, end, self._chars(start, end), trail)

    def _block_starts(self, blocks: Sequence[MarkdownBlock]) -> Iterator[int]:
        """A block stays with the heading or the sentence that introduces it."""
        for above, block in pairwise(blocks):
            if not above.level and not introduces("".join(self.lines[above.start : above.end]).rstrip()):
                yield block.start
        yield from (start for block in blocks for start, _ in block.items[1:])

    def _heading(self, block: MarkdownBlock) -> Heading:
        title = re.sub(r"^#+(?:\s|$)|\s#+$", "", self.lines[block.start].strip()).strip()
        return Heading(block.level, title, block.start, block.end)

    def _chars(self, start: int, end: int) -> int:
        return self._offsets[end] - self._offsets[start]


def _fenced_as_meant(lines: Sequence[str]) -> set[int]:
    """The lines that follow an opening fence, up to its close.

    Authors nest fences of one length, and leave code in a list unindented. Markdown ends such a block early, but an
    agent reads it as it was meant.
    """
    opened: list[tuple[int, str]] = []
    fenced: set[int] = set()
    for number, line in enumerate(lines):
        if not (fence := re.fullmatch(r"(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})([^`]*)", line.strip())):
            continue
        if opened and not fence[1].startswith(opened[-1][1]):
            continue
        if opened and not fence[2]:
            fenced.update(range(opened.pop()[0] + 1, number + 1))
        else:
            opened.append((number, fence[1]))
    return fenced
