"""Entries that Trimtab took out of memory, each of which can come back on its own."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from msgspec import Struct

from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.errors import TrimtabError, Unreadable
from trimtab.core.domain.intents import EntryIntent, MoveEntry, RemoveEntry, RestoreEntry, TrimEntry, left_behind
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile
from trimtab.core.memory.bank import links
from trimtab.core.safety.secrets import mask
from trimtab.core.text.files import decode
from trimtab.core.text.words import fold
from trimtab.core.workspace import Workspace


class RemovedEntry(Struct, frozen=True):
    id: str  # the change's id and the item's number
    at: datetime
    intent: TrimEntry | MoveEntry | RemoveEntry
    kind: str
    reason: str
    back: bool  # whether the text is in its file again
    items: tuple[Item, ...]  # its own, and the others of its group

    def matches(self, query: str) -> bool:
        text = fold(f"{mask(self.intent.entry.text)} {self.kind} {self.reason} {self.id}")
        return all(word in text for word in fold(query).split())


def removed_entries(changes: Sequence[Change], snapshot: Snapshot) -> list[RemovedEntry]:
    """Newest first, with the original wording of trimmed entries too."""
    present = set(snapshot.entries())
    found = []
    for change in (change for change in reversed(changes) if change.outcome is not Outcome.ROLLED_BACK):
        for item in change.items:
            if isinstance(cut := item.intent, TrimEntry | MoveEntry | RemoveEntry):
                group = tuple(other for other in change.items if other.group == item.group) if item.group else (item,)
                identity, is_back = f"{change.id}.{item.n}", cut.entry in present
                found.append(RemovedEntry(identity, change.at, cut, item.kind, item.reason, is_back, group))
    return found


def propose_restore(workspace: Workspace, removed_id: str, snapshot: Snapshot) -> Proposal:
    """A trimmed entry replaces its short form, and a moved one its pointer unless another needs it. Copies stay."""
    listed = removed_entries(workspace.history().changes, snapshot)
    for removed in listed:
        if removed.id == removed_id.strip().lower():
            entry, setting = removed.intent.entry, _setting(workspace, snapshot, removed)
            holder = _holder(removed, snapshot)
            if holder is not removed.intent and not _stands_in_its_section(workspace, snapshot, holder, setting):
                holder = None
            stand_in = left_behind(holder) if holder else None
            others = (other.intent for other in listed if other.intent.entry != entry and not other.back)
            shared = any(left_behind(other) == stand_in or _needs_link(other, holder) for other in others)
            intent = RestoreEntry(entry, None if shared else stand_in, setting)
            return new_proposal(workspace, "restore", [Item(1, intent, removed.kind, f"Taken out by {removed.id}.")])
    raise TrimtabError(f"There is no removed entry {removed_id!r}. See `trimtab memory removed`.")


def _holder(removed: RemovedEntry, snapshot: Snapshot) -> EntryIntent | None:
    """The member of its group whose wording the entry may take the place of.

    A member that left no wording may have its facts in another's, which therefore stays until the last one is back.
    """
    own, present = removed.intent, set(snapshot.entries())
    others = [item.intent for item in removed.items if isinstance(item.intent, EntryIntent) and item.intent != own]
    if any(left_behind(other) is None and other.entry not in present for other in others):
        return None
    returned = (other for other in others if other.entry in present and other.entry.target is own.entry.target)
    return next((member for member in (own, *returned) if left_behind(member)), None)


def _stands_in_its_section(workspace: Workspace, snapshot: Snapshot, holder: EntryIntent | None, setting: str) -> bool:
    """Whether the holder's wording is under the headings of `setting`. Under others, an entry means something else."""
    if holder is None:
        return False
    target, wording = holder.entry.target, left_behind(holder) or ""
    now, then = (workspace.host.document(target, source) for source in (snapshot.file(target).source, setting))
    return wording in now and now.quoted(wording)[0] == (then.quoted(then.entries[-1])[0] if then.entries else "")


def _needs_link(other: EntryIntent, returning: EntryIntent | None) -> bool:
    """Whether the link that one entry left behind is also the way to another."""
    if not (isinstance(other, MoveEntry) and isinstance(returning, MoveEntry)):
        return False
    leaves_link = links(returning.pointer or "") and not links(returning.entry.text)
    return bool(leaves_link) and other.destination == returning.destination


def _setting(workspace: Workspace, snapshot: Snapshot, removed: RemovedEntry) -> str:
    """Out of the file as the change found it."""
    entry, changes = removed.intent.entry, workspace.history().changes
    steps = (step for change in changes if removed.id.startswith(f"{change.id}.") for step in change.steps)
    for step in steps:
        if isinstance(step, PutFile) and step.before and step.path == snapshot.file(entry.target).path:
            with suppress(Unreadable):
                earlier = workspace.host.document(entry.target, decode(workspace.blob(step.before.blob), step.path))
                return earlier.setting(entry.text) if entry.text in earlier else ""
    return ""
