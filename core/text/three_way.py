"""Take one change out of a text that has changed again since."""

from trimtab.core.domain.errors import Conflict
from trimtab.core.text.diff import Hunk, hunks


def revert_lines(path: str, before: str, after: str, current: str) -> str:
    """`current` with the edit from `before` to `after` taken back, and later edits kept."""
    old, base, now = (text.splitlines(keepends=True) for text in (before, after, current))
    later = list(hunks(base, now))
    edits = [(hunk, now[hunk.new_start : hunk.new_end]) for hunk in later]
    for hunk in hunks(base, old):
        wanted = old[hunk.new_start : hunk.new_end]
        clash = next((other for other in later if _overlap(hunk, other)), None)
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
