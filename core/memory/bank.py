"""The memory bank: Markdown files that hold moved notes, and what in memory leads the agent to them."""

import re
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import unquote

from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import Destination, Place
from trimtab.core.domain.memory import Bank
from trimtab.core.journal.draft import Draft
from trimtab.core.skills.frontmatter import quoted
from trimtab.core.text.files import appended, plain, styled_like
from trimtab.core.text.markdown import HEADING_START
from trimtab.core.text.patterns import lazy_regex

PLACES = (Place.TOPIC, Place.HANDOFF)
_MOVED = "Moved from memory on"
_INDEX = "INDEX.md"
_WHEN = " before work on: "
_TASKS = "open tasks"
_SECTION = lazy_regex(rf"\n## {_MOVED} \d{{4}}-\d\d-\d\d[^\n]*\n")
_END = "\n<!-- End of the moved entry -->\n"  # follows an entry that seems to have a heading of its own
_PRIVATE = 0o600  # like the memory that these notes came from
_TOPIC = lazy_regex(r"[^\W_][\w-]{0,63}")
_LINK = lazy_regex(
    r"\]\(\s{0,9}<?(?![a-z][a-z0-9+.-]*:)((?:[^()<>#\n]|\([^()\n]*\)){1,300}?\.md)"
    r"(?:#[^)\n]*)?>?(?: \"[^\"\n]*\")?\s*\)",
    re.IGNORECASE,
)
_CODE = lazy_regex(r"(?<!\[)`[^`\n]*`")


def links(text: str) -> list[str]:
    """The Markdown files that a text links to."""
    return [unquote(name).removeprefix("./") for name in _LINK.findall(_CODE.sub("", text))]


def is_pointer(bank: Bank, entry: str) -> bool:
    return bool(links(entry)) if bank.linked else f"{bank.folder.rpartition('/')[2]}/{_INDEX}" in entry


def leads_to(bank: Bank, entry: str, destination: Destination) -> bool:
    if bank.linked:
        return name_of(bank, destination) in links(entry)
    return is_pointer(bank, entry) and topic_of(destination) in topics(entry)


def topic_of(destination: Destination) -> str:
    """The name by which a pointer refers to a note."""
    return _TASKS if destination.place is Place.HANDOFF else destination.name


def destination_of(topic: str) -> Destination:
    return Destination(Place.HANDOFF) if topic in (_TASKS, "handoff") else Destination(Place.TOPIC, topic)


def topics(pointer: str) -> list[str]:
    """The topics that a pointer to the index names."""
    return [topic for topic in pointer.partition(_WHEN)[2].rstrip(".").split(", ") if topic]


def with_topics(pointer: str, named: Sequence[str]) -> str:
    start = pointer.partition(_WHEN)[0]
    return start + _WHEN + ", ".join(dict.fromkeys(named)) if named else start


def can_extend(bank: Bank, entry: str) -> bool:
    """Whether a topic can be added to this entry. A pointer that the agent has reworded is left as it is."""
    start = entry.partition(_WHEN)[0]
    named = all(topic == _TASKS or can_name(bank, topic) for topic in topics(entry))
    return not bank.linked and is_pointer(bank, entry) and start.endswith(_INDEX) and named


def is_ours(bank: Bank, pointer: str) -> bool:
    """Whether Trimtab wrote the pointer, so that it serves only the topics that it names."""
    return pointer.startswith(f"Read {bank.spelled}/{_INDEX}{_WHEN}")


def pointer(bank: Bank, destination: Destination, about: str = "") -> str:
    """The entry that leads the agent to a note, and says when to read it."""
    if not bank.linked:
        return with_topics(f"Read {bank.spelled}/{_INDEX}", [topic_of(destination)])
    label = topic_of(destination).replace("-", " ").capitalize()
    return f"[{label}]({name_of(bank, destination)}) — {words_only(about) or _usual_about(destination)}"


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


def index_of(bank: Bank) -> str:
    return f"{bank.folder}/{_INDEX}"


def file_note(
    bank: Bank, draft: Draft, destination: Destination, text: str, section: str, about: str, now: datetime
) -> None:
    """Append a note, word for word and with the `section` that it was in, and say in the index when to read it."""
    name, about = name_of(bank, destination), words_only(about) or _usual_about(destination)
    origin = f"{_MOVED} {now.astimezone():%Y-%m-%d}" + (f", from under “{section}”" if section else "")
    end = _END if HEADING_START.search(text) else ""
    _append(bank, draft, path_of(bank, destination), f"\n## {origin}\n\n{text}\n{end}", about)
    line = f"- [{name}]({name}): {about}\n"
    if not bank.linked and line not in plain(draft.text(index_of(bank)) or ""):
        _append(bank, draft, index_of(bank), line)


def sections(note: str) -> list[tuple[str, str]]:
    """For each entry that was moved to a note, return the whole section that was appended and the entry's text."""
    text = plain(note)
    marks = list(_SECTION.finditer(text))
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    bodies = ((mark[0], _own_part(text[mark.end() : end])) for mark, end in zip(marks, ends, strict=False))
    return [(heading + body, body.removesuffix(_END).strip()) for heading, body in bodies]


def _own_part(body: str) -> str:
    """Cut the body at the next heading, since what stands under that was written by somebody else."""
    if _END in body:
        return body[: body.index(_END) + len(_END)]
    later = HEADING_START.search(body, len(body) - len(body.lstrip()) + 1)
    return body[: later.start()] if later else body


def take_back(bank: Bank, draft: Draft, destination: Destination, section: str) -> bool:
    """Take a section out of its note, and delete the note if only our heading is left. Returns whether it did."""
    path, name = path_of(bank, destination), name_of(bank, destination)
    source = draft.text(path) or ""
    if section not in plain(source):
        raise Outdated(f"{name} has changed since this was proposed.")
    rest = plain(source).replace(section, "", 1)
    if not _only_heading(bank, path, rest):
        draft.write(path, styled_like(source, rest))
        return False
    draft.put(path, None)
    if not bank.linked and (index := draft.text(index_of(bank))):
        ours = f"- [{name}]({name}):"
        draft.write(index_of(bank), "".join(line for line in index.splitlines(True) if not line.startswith(ours)))
    return True


def revert_notes(bank: Bank, path: str, before: str, after: str, current: str) -> str | None:
    """Take appended text back out, keeping the file's heading for the notes that came later."""
    added = after.removeprefix(before or _start_of(bank, path, after))
    if added == after or added not in current:
        return None
    head, _, rest = current.partition(added)
    heading = re.match(r"\s*#.*\n", added) if rest.strip() and not rest.lstrip().startswith("#") else None
    return head + (heading[0] if heading else "") + rest  # what was written under our heading keeps it


def keep_listed(bank: Bank, draft: Draft) -> None:
    """After an undo, keep listing the files that still hold later notes."""
    on_disk = draft.original(index := index_of(bank))
    for line in plain(on_disk.data.decode(errors="replace")).splitlines(keepends=True) if on_disk else ():
        needed = any(has_later_notes(bank, draft, name) for name in links(line))
        if needed and not set(links(line)) <= set(links(draft.text(index) or "")):
            _append(bank, draft, index, line)


def has_later_notes(bank: Bank, draft: Draft, name: str) -> bool:
    """Whether an undo takes something out of this note, and leaves what was added after it."""
    path = f"{bank.folder}/{name}"
    if "/" in name or not draft.rewrites(path):
        return False
    was, stays = draft.original(path), draft.content(path)
    return bool(was and stays and not was.data.startswith(stays.data))


def _reserved(bank: Bank) -> str:
    """The one name that no note may have, since the bank's own list has it."""
    return "memory" if bank.linked else "index"


def _usual_about(destination: Destination) -> str:
    if destination.place is Place.HANDOFF:
        return "Open tasks. Read it before you pick up earlier work."
    return f"Read it before work on {destination.name.replace('-', ' ')}."


def words_only(text: str) -> str:
    """Put the text on one line, with nothing that Markdown would take for a link, a comment or code."""
    return " ".join(re.sub(r"[\[\]`<>]", "", text).split())


def _heading(bank: Bank, path: str, about: str = "") -> str:
    """The start of a file that Trimtab creates here."""
    if path == index_of(bank):
        return "# Memory bank\n\nRead a file when its topic comes up.\n\n"
    name = path.rpartition("/")[2].removesuffix(".md")
    title = name.replace("-", " ").capitalize()
    described = f"---\nname: {quoted(name)}\ndescription: {quoted(about)}\nmetadata:\n  type: project\n---\n\n"
    return f"{described if bank.linked else ''}# {title}\n"


def _start_of(bank: Bank, path: str, created: str) -> str:
    """The heading that Trimtab gave this file, whatever description it has."""
    first = _SECTION.search(created)
    return created[: first.start()] if first else _heading(bank, path)


def _only_heading(bank: Bank, path: str, text: str) -> bool:
    found, ours = (re.sub(r"(?m)^description: .*", "", start, count=1) for start in (text, _heading(bank, path)))
    return found.strip() == ours.strip()


def _append(bank: Bank, draft: Draft, path: str, text: str, about: str = "") -> None:
    draft.write(path, appended(draft.text(path) or _heading(bank, path, about), text), _PRIVATE)
