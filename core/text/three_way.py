"""Take one change out of a text that has changed again since."""

from typing import Any

from trimtab.core.domain.errors import Conflict
from trimtab.core.text.diff import Hunk, hunks

Fields = dict[str, Any]


def revert_lines(path: str, before: str, after: str, current: str) -> str:
    """`current` with the edit from `before` to `after` taken back, and later edits kept."""
    old, base, now = (text.splitlines(keepends=True) for text in (before, after, current))
    later = list(hunks(base, now))
    edits = [(hunk, now[hunk.new_start : hunk.new_end]) for hunk in later]
    for hunk in hunks(base, old):
        wanted = old[hunk.new_start : hunk.new_end]
        clash = next((edit for edit in later if _overlap(hunk, edit)), None)
        if clash is None:
            edits.append((hunk, wanted))
            continue
        found = now[clash.new_start : clash.new_end]
        if (clash.start, clash.end, found) != (hunk.start, hunk.end, wanted):
            raise Conflict(path, "".join(found).rstrip(), "".join(wanted).rstrip())
    for hunk, lines in sorted(edits, key=lambda edit: (edit[0].start, edit[0].end), reverse=True):
        base[hunk.start : hunk.end] = lines
    return "".join(base)


def _overlap(a: Hunk, b: Hunk) -> bool:
    return (a.start < b.end and b.start < a.end) or (a.start, a.end) == (b.start, b.end)


def revert_fields(before: Fields, after: Fields, current: Fields) -> list[str]:
    """Take the edit from `before` to `after` out of `current`. Returns the keys that have changed again, which stay."""
    changed_again = []
    for key in sorted(before.keys() | after.keys()):
        was, became, now = (fields.get(key, ...) for fields in (before, after, current))
        if was in (became, now):
            continue
        if now != became:
            changed_again.append(key)
        elif key in before:
            current[key] = was
        else:
            del current[key]
    return changed_again
