"""Cut a Markdown memory file into entries and what lies between them, losing no byte."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.text.files import BOM, plain

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_COMMENTS = re.compile(r"\s*(?:<!--(?:(?!-->).)*+-->\s*)+", re.DOTALL)
_BULLET = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])[ \t]{1,4}(?=\S)")
_LINKED = re.compile(r" {0,3}(?:[-*+]|\d+[.)])\s+\**\[[^\]\n]*\]\(")
_BOLD = re.compile(r"\*\*[^*\n]{1,60}\*\*[:：]?")
_KEY = re.compile(r"[\w-]+:")
_LABEL_WORDS = 4
_LABEL = 7  # the level of a line that serves as a heading without being one


class Part(Enum):
    ENTRY = auto()
    HEADING = auto()
    BLANK = auto()
    COMMENT = auto()
    FRONTMATTER = auto()  # or a BOM
    OTHER = auto()


class Piece(Struct, frozen=True, dict=True):
    """`lead + bullet + body + tail` are its bytes. An entry's lead and tail hold the host's comments about it."""

    part: Part
    body: str
    lead: str = ""
    bullet: str = ""
    tail: str = ""
    level: int = 0  # a heading's
    name: str = ""  # what an entry is known by, which no other in the file is

    @cached_property
    def raw(self) -> str:
        return self.lead + self.bullet + self.body + self.tail

    @property
    def text(self) -> str:
        """An entry's own words, or a heading's title."""
        if self.part is Part.HEADING:
            return plain(self.body).strip().partition("\n")[0].strip("#*:： \t")
        return re.sub(rf"\n {{0,{len(self.bullet)}}}", "\n", plain(self.body)).strip()


def joined(pieces: Iterable[Piece]) -> str:
    return "".join(map(attrgetter("raw"), pieces))


class _Block(Struct):
    part: Part
    start: int
    end: int
    level: int = 0
    bulleted: bool = False


@lru_cache(maxsize=16)
def pieces_of(source: str, leads: re.Pattern[str] | None, tails: re.Pattern[str] | None) -> tuple[Piece, ...]:
    """A comment that `leads` matches belongs to the entry below it, and one that `tails` matches to the one before."""
    lines = LINE.findall(source.removeprefix(BOM))
    front = _frontmatter(lines)
    opening = BOM * source.startswith(BOM) + "".join(lines[:front])
    pieces, position, lines = [Piece(Part.FRONTMATTER, opening)] * bool(opening), 0, lines[front:]
    for block in (*_blocks([line.rstrip("\r\n") for line in lines]), _Block(Part.OTHER, len(lines), len(lines))):
        pieces += [Piece(Part.OTHER if line.strip() else Part.BLANK, line) for line in lines[position : block.start]]
        raw, position = "".join(lines[block.start : block.end]), block.end
        if block.part is Part.ENTRY:
            pieces.append(replace(_entry(raw, block.bulleted, tails), lead=_take_lead(pieces, leads)))
        elif raw:
            pieces.append(Piece(block.part, raw, level=block.level))
    return tuple(pieces)


def _frontmatter(lines: Sequence[str]) -> int:
    """How many lines it has. Two rules with notes between them are not frontmatter."""
    if len(lines) < 3 or lines[0].rstrip() != "---" or not _KEY.match(lines[1]):
        return 0
    return next((n + 1 for n, line in enumerate(lines) if n and line.rstrip() == "---"), 0)


def _entry(raw: str, bulleted: bool, tails: re.Pattern[str] | None) -> Piece:
    bullet = marker[0] if bulleted and (marker := _BULLET.match(raw)) else ""
    body = raw[len(bullet) :].rstrip()
    while tails and (start := body.rfind("<!--")) > 0 and tails.fullmatch(body, start):
        body = body[:start].rstrip()
    return Piece(Part.ENTRY, body, bullet=bullet, tail=raw[len(bullet) + len(body) :])


def _take_lead(pieces: list[Piece], leads: re.Pattern[str] | None) -> str:
    start = len(pieces)
    for index in reversed(range(len(pieces))):
        if pieces[index].part is Part.COMMENT and leads and leads.match(pieces[index].body.lstrip()):
            start = index
        elif pieces[index].part is not Part.BLANK:
            break
    lead = "".join(piece.raw for piece in pieces[start:])
    del pieces[start:]
    return lead


def _blocks(lines: Sequence[str]) -> list[_Block]:
    """What a line introduces stays with that line: its steps, its code or its table."""
    blocks: list[_Block] = []
    for token, items in _top_level(lines):
        start, end = _trimmed(lines, *token.map)
        text, last = "\n".join(lines[start:end]), blocks[-1] if blocks else None
        above = "\n".join(lines[last.start : last.end]).strip() if last and last.part is Part.ENTRY else ""
        introduced = above.rstrip("*").endswith((":", "："))
        links = bool(items) and all(_LINKED.match(lines[first]) for first, _ in items)
        if not text.strip():
            continue
        if token.type == "heading_open":
            blocks.append(_Block(Part.HEADING, start, end, int(token.tag[1])))
        elif (
            _BOLD.fullmatch(text.strip())
            and len(text.split()) <= _LABEL_WORDS
            and not text.rstrip("* ").endswith((".", "!", "。"))
        ):
            blocks.append(_Block(Part.HEADING, start, end, _LABEL))
        elif token.type == "hr" or _COMMENTS.fullmatch(text):
            blocks.append(_Block(Part.OTHER if token.type == "hr" else Part.COMMENT, start, end))
        elif links or (token.type == "bullet_list_open" and not introduced):
            if last and introduced and "\n" not in above and not last.bulleted:
                last.part, last.level = Part.HEADING, _LABEL
            spans = (_trimmed(lines, *item) for item in items)
            blocks += [
                _Block(Part.ENTRY, a, b, bulleted=True)
                for a, b in spans
                if re.search(r"\S\s+\S", "\n".join(lines[a:b]))
            ]
        elif last and above and (introduced or (token.type in ("fence", "code_block") and not last.bulleted)):
            last.end = end
        else:
            blocks.append(_Block(Part.ENTRY, start, end))
    return blocks


def _top_level(lines: Sequence[str]) -> Iterator[tuple[Any, list[list[int]]]]:
    """Each block, with the lines of its items if it is a list."""
    block, items = None, list[list[int]]()
    for token in _parser().parse("\n".join(lines) + "\n"):
        if token.map and token.level == 0 and token.nesting >= 0:
            yield from [(block, items)] if block else ()
            block, items = token, []
        elif token.type == "list_item_open" and token.level == 1:
            items.append(token.map)
    yield from [(block, items)] if block else ()


def _trimmed(lines: Sequence[str], start: int, end: int) -> tuple[int, int]:
    end = min(end, len(lines))
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    return start, end


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt  # slow to load, and a list of § entries needs none

    return MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
