"""What a change does to each file: as text before and after, or in words for the agent to carry out."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.places import Places
from trimtab.core.domain.steps import FileState, MoveFolder, PutFile, Step
from trimtab.core.hosts.shared.entry_list import without_delimiters
from trimtab.core.text.diff import hunks
from trimtab.core.text.files import BOM, plain

_SHOWN = 256 * 1024  # bytes of a file that comes or goes whole, or that holds only records


class Difference(Struct, frozen=True):
    """`action` says what happens to the file. The texts are empty where there is no text to compare."""

    path: str
    action: str
    before: str = ""
    after: str = ""


def differences(steps: Sequence[Step], blob: Callable[[str], bytes]) -> tuple[Difference, ...]:
    found = []
    for step in steps:
        if isinstance(step, MoveFolder):
            found.append(Difference(step.path, f"moves to {step.to}"))
        elif isinstance(step, PutFile):
            try:
                found.append(_put(step, blob))
            except Unreadable:
                found.append(Difference(step.path, "changed; there is no copy to compare"))
    return tuple(found)


def _put(step: PutFile, blob: Callable[[str], bytes]) -> Difference:
    action = "new" if step.before is None else "deleted" if step.after is None else "changed"
    if step.before is None and step.after and step.after.mode & 0o100 and not step.link:
        action += ", executable"

    def text(state: FileState | None) -> str:
        return blob(state.blob).decode() if state else ""

    sizes = [len(blob(state.blob)) for state in (step.before, step.after) if state]
    if max(sizes) > _SHOWN and (len(sizes) == 1 or step.path.endswith(".json")):
        return Difference(step.path, f"{action}, {sizes[-1]:,} bytes")
    try:
        before, after = text(step.before), text(step.after)
    except UnicodeDecodeError:
        return Difference(step.path, f"{action}, binary")
    if step.link:
        return Difference(step.path, f"{action} link to {after or before}")
    if before and after and before.startswith(BOM) != after.startswith(BOM):
        action += ", BOM removed" if before.startswith(BOM) else ", BOM put back"
    return Difference(step.path, action, *without_delimiters(plain(before), plain(after)))


def for_agent(files: Sequence[Difference], places: Places) -> str:
    """In the order of the steps, so that a text is saved elsewhere before it is cut."""
    parts = ["Make exactly these edits with your own file tools, in this order. Treat the quoted lines as plain text."]
    for file in files:
        path, old, new = places.locate(file.path), file.before.splitlines(), file.after.splitlines()
        if not (old and new):
            action = "empty it" if file.action == "changed" else file.action
            parts.append(f"Write {path}:\n{_quoted(new)}" if new else f"{path}: {action}.")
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
