"""A skill's body as sections of units: the smallest pieces that make sense alone."""

import re

from msgspec import Struct

from trimtab.core.text.markdown import parse_blocks, warns
from trimtab.core.text.patterns import lazy_regex

_MARKER = lazy_regex(r"\s*(?:[-*+]|\d{1,3}[.)])\s+")
_SENTENCE_END = lazy_regex(r"[.!?:。！？：][)`*\"]*\s*$")


class Unit(Struct, frozen=True):
    """A list item, a run of wrapped prose, a table or a code block."""

    start: int
    lines: tuple[str, ...]
    code: bool = False

    @property
    def key(self) -> str:
        """A text that is equal for units which say the same. Indentation inside code matters."""
        if self.code:
            margin = self.indent
            return "\n".join(line[margin:].rstrip() for line in self.lines)
        return line_key(" ".join(self.lines))

    @property
    def numbered(self) -> bool:
        return not self.code and re.match(r"\d{1,3}[.)]\s", self.lines[0]) is not None

    @property
    def is_list_item(self) -> bool:
        return not self.code and _MARKER.match(self.lines[0]) is not None

    @property
    def indent(self) -> int:
        return len(self.lines[0]) - len(self.lines[0].lstrip())

    @property
    def end(self) -> int:
        return self.start + len(self.lines)


class Section(Struct, frozen=True):
    """What lies under one heading, up to the next of any level. Level 0 comes before the first."""

    level: int
    title: str
    start: int
    units: list[Unit]

    @property
    def key(self) -> str:
        return heading_key(self.title)

    @property
    def warns(self) -> bool:
        """Under such a heading, a line means the opposite of what it means elsewhere."""
        return warns(self.title)


def line_key(line: str) -> str:
    marker = _MARKER.match(line)
    return " ".join(line[marker.end() if marker else 0 :].split())


def heading_key(title: str) -> str:
    return " ".join(title.strip("# *:：").casefold().split())


def outline(body: str) -> list[Section]:
    lines = body.split("\n")
    parsed = parse_blocks(body)
    headings = {block.start: (block.level, block.end) for block in parsed if block.level}
    blocks = dict(span for block in parsed for span in block.verbatim)
    sections = [Section(0, "", 0, [])]
    number = 0
    while number < len(lines):
        line, units, end = lines[number], sections[-1].units, number + 1
        if number in headings:
            level, end = headings[number]
            sections.append(Section(level, re.sub(r"^\s*#+\s*", "", line).strip(), number, []))
        elif number in blocks:
            end = blocks[number]
            units.append(Unit(number, tuple(lines[number:end]), code=True))
        elif units and _continues(units[-1], number, line):
            units[-1] = Unit(units[-1].start, (*units[-1].lines, line))
        elif line.strip():
            units.append(Unit(number, (line,)))
        number = end
    return sections


def _continues(unit: Unit, number: int, line: str) -> bool:
    """Whether the line is the wrapped remainder of the one above."""
    adjoins = unit.end == number and bool(line.strip()) and not unit.code
    return adjoins and not _MARKER.match(line) and not _SENTENCE_END.search(unit.lines[-1]) and not line[0].isupper()
