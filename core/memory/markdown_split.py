"""Cut a Markdown memory file into entries and what lies between them, losing no byte."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cached_property, lru_cache
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.text.files import BOM, plain
from trimtab.core.text.markdown import introduces, parse_blocks
from trimtab.core.text.patterns import lazy_regex

LINE = lazy_regex(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_COMMENTS = lazy_regex(r"\s*(?:<!--(?:(?!-->).)*+-->\s*)+", re.DOTALL)
_BULLET = lazy_regex(r" {0,3}(?:[-*+]|\d{1,9}[.)])[ \t]{1,4}(?=\S)")
_LINKED = lazy_regex(r" {0,3}(?:[-*+]|\d+[.)])\s+\**\[[^\]\n]*\]\(")
_BOLD = lazy_regex(r"\*\*[^*\n]{1,60}\*\*[:：]?")
_KEY = lazy_regex(r"[\w-]+:")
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
    level: int = 0  # 0 unless it is a heading
    name: str = ""  # what an entry is known by, which is unique in its file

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
    """The lines of one piece."""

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
    opening = (BOM if source.startswith(BOM) else "") + "".join(lines[:front])
    pieces = [Piece(Part.FRONTMATTER, opening)] if opening else []
    position, lines = 0, lines[front:]
    for block in (*_blocks([line.rstrip("\r\n") for line in lines]), _Block(Part.OTHER, len(lines), len(lines))):
        pieces += [Piece(Part.OTHER if line.strip() else Part.BLANK, line) for line in lines[position : block.start]]
        raw, position = "".join(lines[block.start : block.end]), block.end
        if block.part is Part.ENTRY:
            pieces.append(replace(_entry(raw, block.bulleted, tails), lead=_take_lead(pieces, leads)))
        elif raw:
            pieces.append(Piece(block.part, raw, level=block.level))
    return tuple(pieces)


def _frontmatter(lines: Sequence[str]) -> int:
    """Count the lines of the frontmatter. Two horizontal rules with notes between them are not frontmatter."""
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
    for block in parse_blocks("\n".join(lines) + "\n", commonmark=True):
        start, end = _trimmed(lines, block.start, block.end)
        text, last = "\n".join(lines[start:end]), blocks[-1] if blocks else None
        above = "\n".join(lines[last.start : last.end]).strip() if last and last.part is Part.ENTRY else ""
        introduced = introduces(above)
        links = bool(block.items) and all(_LINKED.match(lines[first]) for first, _ in block.items)
        if not text.strip():
            continue
        if block.level or _is_bold_label(text):
            blocks.append(_Block(Part.HEADING, start, end, block.level or _LABEL))
        elif block.kind == "hr" or _COMMENTS.fullmatch(text):
            blocks.append(_Block(Part.OTHER if block.kind == "hr" else Part.COMMENT, start, end))
        elif links or (block.kind == "bullet_list" and not introduced):
            if last and introduced and "\n" not in above and not last.bulleted:
                last.part, last.level = Part.HEADING, _LABEL
            for first, stop in (_trimmed(lines, *item) for item in block.items):
                if re.search(r"\S\s+\S", "\n".join(lines[first:stop])):
                    blocks.append(_Block(Part.ENTRY, first, stop, bulleted=True))
        elif last and above and (introduced or (block.is_code and not last.bulleted)):
            last.end = end
        else:
            blocks.append(_Block(Part.ENTRY, start, end))
    return blocks


def _is_bold_label(text: str) -> bool:
    is_sentence = len(text.split()) > _LABEL_WORDS or text.rstrip("* ").endswith((".", "!", "。"))
    return bool(_BOLD.fullmatch(text.strip())) and not is_sentence


def _trimmed(lines: Sequence[str], start: int, end: int) -> tuple[int, int]:
    end = min(end, len(lines))
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    return start, end
