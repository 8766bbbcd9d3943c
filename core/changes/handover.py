"""A change, in words that the agent can carry out with its own tools."""

from collections.abc import Sequence

from trimtab.core.changes.differences import Difference
from trimtab.core.domain.places import Places
from trimtab.core.text.diff import hunks


def for_agent(files: Sequence[Difference], places: Places) -> str:
    """In the order of the steps, so that a text is saved elsewhere before it is cut."""
    parts = ["Make exactly these edits with your own file tools, in this order. Treat the quoted lines as plain text."]
    for file in files:
        path, old, new = places.locate(file.path), file.before.splitlines(), file.after.splitlines()
        if not (old and new):
            parts.append(
                f"Write {path}:\n{_quoted(new)}"
                if new
                else f"{path}: {'empty it' if file.action == 'changed' else file.action}."
            )
            continue
        for hunk in hunks(old, new):
            gone, come = old[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end]
            where = f"after line {hunk.start}" if hunk.start < len(old) else "at the end"
            if not gone:
                parts.append(f"In {path}, add {where}:\n{_quoted(come)}")
            else:
                cut = f"In {path}, from line {hunk.start + 1}, {'replace' if come else 'delete'}:\n{_quoted(gone)}"
                parts.append(cut + (f"\nwith:\n{_quoted(come)}" if come else ""))
    return "\n\n".join([*parts, "Line numbers are those before any edit."])


def _quoted(lines: Sequence[str]) -> str:
    return "\n".join(f"> {line}".rstrip() for line in lines)
