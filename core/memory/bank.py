"""The memory bank: Markdown files that hold moved notes, and what in memory leads the agent to them."""

import re
from datetime import datetime
from urllib.parse import unquote

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import Destination, Place
from trimtab.core.domain.memory import Bank
from trimtab.core.journal.draft import Draft
from trimtab.core.skills.frontmatter import quoted
from trimtab.core.text.files import appended, plain

PLACES = (Place.TOPIC, Place.HANDOFF)
MOVED = "Moved from memory on"
_INDEX = "INDEX.md"
_PRIVATE = 0o600  # like the memory that these notes came from
_TOPIC = re.compile(r"[^\W_][\w-]{0,63}")
_LINK = re.compile(
    r"\]\(\s*<?(?![a-z][a-z0-9+.-]*:)((?:[^()<>#\n]|\([^()\n]*\)){1,300}?\.md)(?:#[^)\n]*)?>?(?: \"[^\"\n]*\")?\s*\)",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?<!\[)`[^`\n]*`")


def links(text: str) -> list[str]:
    """The Markdown files that a text links to."""
    return [unquote(name).removeprefix("./") for name in _LINK.findall(_CODE.sub("", text))]


def is_pointer(bank: Bank, entry: str) -> bool:
    return bool(links(entry)) if bank.linked else f"{bank.folder.rpartition('/')[2]}/{_INDEX}" in entry


def leads_to(bank: Bank, entry: str, destination: Destination) -> bool:
    return name_of(bank, destination) in links(entry) if bank.linked else is_pointer(bank, entry)


def pointer(bank: Bank, destination: Destination, title: str = "") -> str:
    """The entry that leads the agent there."""
    if not bank.linked:
        return f"Notes and todos: {bank.spelled}/{_INDEX}"
    label = re.sub(r"[\[\]`<>\\]", "", title) or _about(destination).capitalize()
    return f"[{label}]({name_of(bank, destination)})"


def can_name(bank: Bank, topic: str) -> bool:
    return bool(_TOPIC.fullmatch(topic)) and topic.lower() != _reserved(bank)


def name_of(bank: Bank, destination: Destination) -> str:
    name = "handoff" if destination.place is Place.HANDOFF else destination.name
    if not can_name(bank, name):
        raise Refused(
            f"{name!r} cannot be a topic. Use up to 64 letters, digits and hyphens, and not “{_reserved(bank)}”."
        )
    return f"{name}.md"


def path_of(bank: Bank, destination: Destination) -> str:
    return f"{bank.folder}/{name_of(bank, destination)}"


def file_note(bank: Bank, draft: Draft, destination: Destination, text: str, section: str, now: datetime) -> None:
    """Append a note, word for word and with the `section` that it was in, and list its file in the index."""
    name, index = name_of(bank, destination), f"{bank.folder}/{_INDEX}"
    origin = f"{MOVED} {now.astimezone():%Y-%m-%d}" + f", from under “{section}”" * bool(section)
    _append(bank, draft, f"{bank.folder}/{name}", f"\n## {origin}\n\n{text}\n")
    if not bank.linked and name not in links(draft.text(index) or ""):
        _append(bank, draft, index, f"- [{name}]({name}): {_about(destination)}\n")


def revert_notes(bank: Bank, path: str, before: str, after: str, current: str) -> str | None:
    """Take an appended stretch back out, keeping the file's heading for the notes that came later."""
    added = after.removeprefix(before or _heading(bank, path))
    if added == after or added not in current:
        return None
    head, _, rest = current.partition(added)
    heading = re.match(r"\s*#.*\n", added) if rest.strip() and not rest.lstrip().startswith("#") else None
    return head + (heading[0] if heading else "") + rest  # what was written under our heading keeps it


def keep_listed(bank: Bank, draft: Draft) -> bool:
    """After an undo, keep listing the files that still hold later notes. Says whether any does."""
    on_disk = draft.original(index := f"{bank.folder}/{_INDEX}")
    lines = plain(on_disk.data.decode(errors="replace")).splitlines(keepends=True) if on_disk else []
    needed = [
        line for line in lines if any(draft.content(f"{bank.folder}/{name}") for name in links(line) if "/" not in name)
    ]
    for line in needed:
        if not set(links(line)) <= set(links(draft.text(index) or "")):
            _append(bank, draft, index, line)
    return bool(needed)


def _reserved(bank: Bank) -> str:
    return "memory" if bank.linked else "index"


def _about(destination: Destination) -> str:
    return "open tasks" if destination.place is Place.HANDOFF else destination.name.replace("-", " ")


def _heading(bank: Bank, path: str) -> str:
    """The start of a file that Trimtab creates here."""
    if path == f"{bank.folder}/{_INDEX}":
        return "# Memory bank\n\nRead a file when its topic comes up.\n\n"
    name = path.rpartition("/")[2].removesuffix(".md")
    title = name.replace("-", " ").capitalize()
    described = f"---\nname: {quoted(name)}\ndescription: {quoted(title)}\nmetadata:\n  type: project\n---\n\n"
    return described * bank.linked + f"# {title}\n"


def _append(bank: Bank, draft: Draft, path: str, text: str) -> None:
    draft.write(path, appended(draft.text(path) or _heading(bank, path), text), _PRIVATE)
