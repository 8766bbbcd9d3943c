"""A project's MEMORY.md: an index of topic files, of which Claude Code loads only the start."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.memory import Budget, Kind, MemoryFile
from trimtab.core.memory.bank import links
from trimtab.core.memory.markdown_file import Dialect
from trimtab.core.memory.markdown_split import LINE, Part, Piece, pieces_of
from trimtab.core.skills.package import list_files
from trimtab.core.text.file_names import is_printable
from trimtab.core.text.files import read_text, utf16_length

FILE = "MEMORY.md"
MOST_CHARS, MOST_LINES = 25_000, 200
LINE_BUDGET = Budget(MOST_LINES, "fixed", 180, 144, "lines", cuts=True)
_ONLY_A_LINK = re.compile(r"\**\[[^\]\n]*\]\([^\n]*")
_NAMED = re.compile(r"\[\[([^\]\n|]{1,100})\]\]|([^\s`\"'(\[/]{1,100})\.md\b")


def _counted(pieces: Sequence[Piece]) -> Iterator[tuple[Piece, bool]]:
    """Frontmatter and comment blocks do not count, and take the blank lines after them along."""
    skipping = True
    for piece in pieces:
        skipping = piece.part in (Part.FRONTMATTER, Part.COMMENT) or (skipping and piece.part is Part.BLANK)
        yield piece, not skipping


def _loaded(pieces: Sequence[Piece]) -> str:
    return "".join([piece.raw for piece, counts in _counted(pieces) if counts]).strip()


DIALECT = Dialect(_loaded, utf16_length)


def unseen_lines(source: str) -> tuple[int, int] | None:
    """By their numbers in the file. It is cut at the end of a line."""
    lines, number = list[tuple[int, str]](), 1
    for piece, counts in _counted(pieces_of(source, None, None)):
        own = LINE.findall(piece.raw)
        lines += list(enumerate(own, number)) * counts
        number += sum(line.endswith(("\n", "\r")) for line in own)
    while lines and not lines[-1][1].strip():
        lines.pop()
    ends = accumulate(utf16_length(line) for _, line in lines)
    for seen, ((first, line), end) in enumerate(zip(lines, ends, strict=True)):
        slack = len(line) - len(line.rstrip()) if seen == len(lines) - 1 else 1
        if seen == MOST_LINES or end - slack > MOST_CHARS:
            return first, lines[-1][0]
    return None


def with_links(file: MemoryFile, folder: Path) -> MemoryFile:
    """With the links that lead nowhere, and the topic files that nothing leads to."""
    dead: dict[str, None] = {}
    spots = dict(file.spots)
    for entry, spot in file.spots.items():
        gone = [name for name in links(entry) if _is_gone(folder, name)]
        dead |= dict.fromkeys(gone)
        if gone and gone == links(entry) and _ONLY_A_LINK.fullmatch(entry):
            spots[entry] = replace(spot, kind=Kind.DEAD_LINK, reason=f"It links to {gone[0]}, which does not exist.")
    return replace(
        file, spots=spots, dead_links=tuple(dead), orphans=() if file.problem else _orphans(file.source, folder)
    )


def _is_gone(folder: Path, name: str) -> bool:
    """A link out of the folder may be meant from the project, or on another machine."""
    inside = is_printable(name) and not name.startswith(("/", "~", ".."))
    try:
        return inside and not (folder / name).exists()
    except OSError:
        return False


def _orphans(index: str, folder: Path) -> tuple[str, ...]:
    """A topic file that a linked one names can be found too."""
    left: set[str] = set()
    with suppress(Unreadable):
        left = {name for name, _ in list_files(folder) if name.endswith(".md") and name != FILE and is_printable(name)}
    left = {name for name in left if not name.startswith((".", "logs/"))}
    texts = [index]
    while texts and left:
        text = texts.pop()
        named = {os.path.basename(name) for name in links(text)} | {f"{a or b}.md" for a, b in _NAMED.findall(text)}
        left -= (reached := {name for name in left if os.path.basename(name) in named})
        for name in reached if left else ():
            with suppress(Unreadable):
                texts.append(read_text(folder / name) or "")
    return tuple(sorted(left))
