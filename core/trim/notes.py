"""The notes that memory leads to, and bringing an entry back from one."""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.changes.proposal_store import numbered
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.intents import Destination, MoveEntry, RestoreEntry
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.removed_entries import propose_restore, removed_entries
from trimtab.core.memory import bank
from trimtab.core.text.files import plain, read_text
from trimtab.core.workspace import Workspace


class Note(Struct, frozen=True):
    name: str  # the name of its file, in the bank's folder
    text: str
    problem: str | None = None

    @property
    def destination(self) -> Destination:
        return bank.destination_of(self.name.removesuffix(".md"))


def read_notes(workspace: Workspace, snapshot: Snapshot) -> list[Note]:
    """Read the notes that the index, or memory itself, links to. A link out of their folder is not followed."""
    files, locate = snapshot.bank, workspace.host.places.locate
    listing = "\n".join(entry.text for entry in snapshot.entries()) if files.linked else ""
    with suppress(Unreadable):
        listing = listing or read_text(locate(bank.index_of(files))) or ""
    notes = []
    for name in dict.fromkeys(bank.links(listing)):
        try:
            text = read_text(locate(f"{files.folder}/{name}")) if bank.can_name(files, name[:-3]) else None
        except Unreadable as error:
            notes.append(Note(name, "", error.cause))
        else:
            notes += [] if text is None else [Note(name, plain(text))]
    return notes


def propose_return(workspace: Workspace, snapshot: Snapshot, note: Note, section: str) -> Proposal:
    """Bring an entry back as it was, to where it was. One that has been edited in the note comes back as it is now."""
    ((_, text),) = bank.sections(section)
    intent = RestoreEntry(Entry(Target.MEMORY, text))
    for removed in removed_entries(workspace.history().changes, snapshot):
        move = removed.intent
        if isinstance(move, MoveEntry) and move.destination == note.destination and _is_text_of(move, text):
            (item,) = propose_restore(workspace, removed.id, snapshot).items
            assert isinstance(item.intent, RestoreEntry)
            intent = replace(item.intent, entry=replace(move.entry, text=move.carried or move.entry.text))
            break
    intent = replace(intent, note=note.destination, section=section)
    return numbered(workspace, "restore", [(intent, "restore", f"Brought back from {note.name}.")])


def _is_text_of(move: MoveEntry, text: str) -> bool:
    """Whether the text is what the move carried. From a Markdown file, that has a bullet and comments too."""
    wanted = (move.carried or move.entry.text).split()
    lines = (line.partition("<!--")[0] for line in text.split("\n"))
    return text.split() == wanted or " ".join(lines).split()[1:] == wanted
