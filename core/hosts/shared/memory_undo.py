"""Take a change back out of a memory file that has changed again since. Later entries stay."""

from collections.abc import Callable
from contextlib import suppress

from trimtab.core.domain.errors import Conflict
from trimtab.core.domain.memory import Bank
from trimtab.core.hosts.shared.entry_list import DELIMITER, EntryList
from trimtab.core.memory.bank import is_pointer
from trimtab.core.memory.formats import Document
from trimtab.core.memory.markdown_file import MarkdownFile
from trimtab.core.text.diff import hunks
from trimtab.core.text.files import plain, styled_like
from trimtab.core.text.three_way import revert_lines


def revert_memory(
    path: str, before: str, after: str, current: str, bank: Bank, opened: Callable[[str], Document]
) -> str:
    was, document = opened(before), opened(current)
    if isinstance(was, EntryList) and not was.is_regular:
        ours, theirs = plain(after).strip(), plain(current).strip()
        if theirs.startswith(ours + DELIMITER):  # only added to, so the layout can come back too
            return styled_like(before, plain(before).rstrip() + theirs.removeprefix(ours))
    if isinstance(was, EntryList) and isinstance(document, MarkdownFile) and len(document.entries) < 2:
        document = EntryList(current)  # a list that is down to one entry looks like any text
    _revert_entries(path, was, opened(after).entries, document, bank)
    if isinstance(document, MarkdownFile):
        with suppress(Conflict):  # line by line, the blank lines and headings come back as they were
            appended = current.startswith(after) and before.endswith(("\n", "\r"))
            exact = before + current.removeprefix(after) if appended else revert_lines(path, before, after, current)
            if _meaning(opened(exact)) == _meaning(opened(document.render())):
                return exact
    return document.render()


def _meaning(document: Document) -> dict[str, str]:
    """Each entry, with the headings that narrow it."""
    spots = document.spots if isinstance(document, MarkdownFile) else {}
    return {entry: spots[entry].scope if spots else "" for entry in document.entries}


def _revert_entries(path: str, was: Document, new: list[str], document: Document, bank: Bank) -> None:
    old = was.entries
    later = [entry for entry in document.entries if entry not in new and entry not in old]
    for hunk in hunks(new, old):
        written = [entry for entry in new[hunk.start : hunk.end] if entry not in old]
        returning = [entry for entry in old[hunk.new_start : hunk.new_end] if entry not in new]
        gone = [entry for entry in written if entry not in document and not is_pointer(bank, entry)]
        if any(is_pointer(bank, entry) for entry in later) and not bank.linked:  # it has gained topics since
            returning = [entry for entry in returning if not is_pointer(bank, entry)]
        settled = bool(returning) and all(entry in document for entry in returning)
        if not settled and (rivals := _in_their_place(gone, new, document.entries, later)):
            raise Conflict(path, "\n".join(rivals), "\n".join(returning))
        for entry in (text for text in returning if text not in document):
            _put_back(entry, was, document)
        for entry in written:
            document.remove(entry)


def _put_back(entry: str, was: Document, document: Document) -> None:
    if isinstance(document, EntryList):
        earlier = was.entries[: was.entries.index(entry)]
        above = next((other for other in reversed(earlier) if other in document), None)
        document.add(entry, after=above, first=above is None)
    elif isinstance(document, MarkdownFile) and isinstance(was, MarkdownFile):
        document.put_back(entry, was)
    else:
        document.add(entry)


def _in_their_place(gone: list[str], written: list[str], current: list[str], later: list[str]) -> list[str]:
    """The later entries that stand where these did: somebody has reworded our wording."""
    reworded = (hunk for hunk in hunks(written, current) if set(gone) & set(written[hunk.start : hunk.end]))
    return [entry for hunk in reworded for entry in current[hunk.new_start : hunk.new_end] if entry in later]
