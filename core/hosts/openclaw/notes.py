"""How OpenClaw and Hermione lay out MEMORY.md and USER.md."""

import re
from collections.abc import Sequence

from trimtab.core.domain.memory import Kind
from trimtab.core.hosts.shared.entry_list import DELIMITER_LINE, EntryList
from trimtab.core.memory.formats import Document
from trimtab.core.memory.markdown_file import Dialect, MarkdownFile
from trimtab.core.memory.pieces import Piece, joined
from trimtab.core.text.files import plain, utf16_length

_MARKUP = re.compile(r"^ {0,3}(?:#{1,6} |<!--)|\A\s*[-*+] ", re.MULTILINE)


def _whole(pieces: Sequence[Piece]) -> str:
    return joined(pieces).rstrip()


def _settles(piece: Piece, promoted: bool) -> tuple[Kind, str] | None:
    if re.search(r"status:\s*superseded", piece.lead, re.IGNORECASE):
        return Kind.SUPERSEDED, "Marked as superseded, yet it still goes to the model on every turn."
    if not promoted:
        return None
    if recalls := re.search(r"\brecalls=([1-9]\d*)", piece.body):
        return Kind.REFERENCE, f"Promoted by OpenClaw's dreaming, after the agent had recalled it ({recalls[0]})."
    return Kind.PROMOTED, "Promoted by OpenClaw's dreaming, with no recall. In memory/ a search still finds it."


DIALECT = Dialect(
    _whole,
    utf16_length,
    leads=re.compile(r"<!--\s*(?:openclaw-memory-\w+|observed|status):", re.IGNORECASE),
    tails=re.compile(r"<!--\s*(?:trigger|importance|project):[^\n]*-->", re.IGNORECASE),
    generated=re.compile(r"Promoted From Short-Term Memory(?: \([^)]*\))?", re.IGNORECASE),
    settles=_settles,
)


def document_of(source: str, hermione: bool) -> Document:
    """Each file keeps the format that it has. One that shows neither is a list if Hermione writes it."""
    text = plain(source)
    outside_code = re.sub(r"(?ms)^```.*?^```", "", text) if "§" in text else ""
    if DELIMITER_LINE.search(outside_code) or (hermione and not _MARKUP.search(text)):
        return EntryList(source, utf16_length)
    return MarkdownFile(source, DIALECT)
