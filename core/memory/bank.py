"""The memory bank: Markdown files that hold moved notes, and the index that one memory entry points to."""

import re
from datetime import datetime

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import Destination, Place
from trimtab.core.journal.draft import Draft
from trimtab.core.text.files import appended, plain

FOLDER = "memory-bank"
INDEX = f"{FOLDER}/INDEX.md"

_PRIVATE = 0o600  # like the memory that these notes came from
_TOPIC = re.compile(r"[^\W_][\w-]{0,63}")
_LISTED = re.compile(r"\]\(([^/()\s]+\.md)\)")


def pointer(home: str) -> str:
    """The entry that leads the agent here. `home` is how the agent spells its home."""
    return f"Notes and todos: {home}/{INDEX}"


def is_pointer(entry: str) -> bool:
    return INDEX in entry


def path_of(destination: Destination) -> str:
    name = "handoff" if destination.place is Place.HANDOFF else destination.name
    if not _TOPIC.fullmatch(name) or name.lower() == "index":
        raise Refused(f"{name!r} cannot be a topic. Use up to 64 letters, digits and hyphens, and not “index”.")
    return f"{FOLDER}/{name}.md"


def file_note(draft: Draft, destination: Destination, text: str, now: datetime) -> None:
    """Append a note, word for word, and list its file in the index."""
    path = path_of(destination)
    name = path.removeprefix(f"{FOLDER}/")
    _append(draft, path, heading(path), f"\n## Moved from memory on {now.astimezone():%Y-%m-%d}\n\n{text}\n")
    if name not in listed(draft.text(INDEX)):
        about = "open tasks" if destination.place is Place.HANDOFF else name.removesuffix(".md").replace("-", " ")
        _append(draft, INDEX, heading(INDEX), f"- [{name}]({name}): {about}\n")


def heading(path: str) -> str:
    """The start of a file that Trimtab creates here."""
    if path == INDEX:
        return "# Memory bank\n\nRead a file when its topic comes up.\n\n"
    return f"# {path.rpartition('/')[2].removesuffix('.md').replace('-', ' ').capitalize()}\n"


def listed(index: str | None) -> list[str]:
    return _LISTED.findall(index or "")


def revert_notes(path: str, before: str, after: str, current: str) -> str | None:
    """Take an appended stretch back out, keeping the file's heading for the notes that came later."""
    added = after.removeprefix(before or heading(path))
    return current.replace(added, "", 1) if added != after and added in current else None


def keep_reachable(draft: Draft) -> bool:
    """After an undo, keep listing the files that still hold later notes. Says whether any does."""
    on_disk = draft.original(INDEX)
    lines = plain(on_disk.data.decode(errors="replace")).splitlines(keepends=True) if on_disk else []
    needed = [line for line in lines if any(draft.content(f"{FOLDER}/{name}") for name in listed(line))]
    for line in needed:
        if not set(listed(line)) <= set(listed(draft.text(INDEX))):
            _append(draft, INDEX, heading(INDEX), line)
    return bool(needed)


def _append(draft: Draft, path: str, start: str, text: str) -> None:
    draft.write(path, appended(draft.text(path) or start, text), _PRIVATE)
