"""The inbox as it stands against the home now: Trimtab's proposals, and the writes that the host holds."""

from collections.abc import Hashable, Iterator, Sequence
from datetime import datetime
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.changes import proposal_store
from trimtab.core.changes.apply import apply, preview
from trimtab.core.changes.approval import preview_deferred
from trimtab.core.changes.deferred_store import Deferred, deferred_ids, discard_deferred, load_deferred
from trimtab.core.changes.preview import Preview
from trimtab.core.changes.summary import REVIEW
from trimtab.core.domain.errors import Refused, TrimtabError, Unreadable
from trimtab.core.domain.intents import ClearRecord, EntryIntent
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.staged import SkillWrite, Staged
from trimtab.core.inbox.staged_writes import Repeats, propose_rejection, propose_staged
from trimtab.core.workspace import Workspace


class InboxEntry(Struct, frozen=True):
    """An unreadable one has no `proposal` or `preview`, and its summary gives the cause."""

    id: str
    source: str
    origin: str
    created: datetime
    summary: str
    status: str
    proposal: Proposal | None = None
    preview: Preview | None = None
    records: tuple[Staged, ...] = ()  # the host's, if it is the agent's write: the first, and its repeats
    after: tuple[Repeats, ...] = ()  # the earlier writes that it needs, which are approved with it
    chain: str = ""  # the same for writes that bear on each other
    deferred: Deferred | None = None  # its approval, if it has one

    @property
    def label(self) -> str:
        """The status, as it is shown."""
        return "no room" if self.preview and self.preview.lacks_only_room else self.status

    @property
    def wipes_clauses(self) -> bool:
        """Whether it is a write of the agent's that was meant for one clause, and would replace the whole entry."""
        return bool(self.records and self.proposal and any(item.drops for item in self.proposal.items))

    @property
    def repeats(self) -> list[str]:
        return [record.id for record in self.records[1:]]


def waiting(workspace: Workspace, snapshot: Snapshot, only: str | None = None) -> list[InboxEntry]:
    """Oldest first. With `only`, just the one with that id, or whose repeat has it."""
    found = list(_deferred(workspace, snapshot))
    approved = {entry.id for entry in found}
    items = (item for entry in found if entry.proposal for item in entry.proposal.items)
    cleared = {item.intent.path for item in items if isinstance(item.intent, ClearRecord)}
    own = [identity for identity in proposal_store.waiting_ids(workspace) if identity not in approved]
    found += [_own(workspace, snapshot, identity) for identity in own if only in (None, identity)]
    taken = {*own, *approved, *workspace.history().spent_ids}
    for chain in chains([record for record in workspace.staged() if record.path not in cleared], snapshot):
        ids = []
        for records in chain:
            ids.append(
                records[0].id if records[0].id not in taken else proposal_store.free_id(records[0].path.encode(), taken)
            )
            taken.add(ids[-1])
        if only is None or only in ids or any(write.id == only for records in chain for write in records):
            found += _staged(workspace, snapshot, ids, chain)
    found = [entry for entry in found if only in (None, entry.id, *(record.id for record in entry.records))]
    return sorted(found, key=lambda entry: (entry.id != only, entry.created))


def find_waiting(workspace: Workspace, snapshot: Snapshot, wanted: str) -> InboxEntry:
    if found := waiting(workspace, snapshot, identity := wanted.strip().lower()):
        return found[0]
    if identity in workspace.history().spent_ids:
        raise TrimtabError(f"{identity} has been applied already. See `trimtab history`.")
    raise TrimtabError(
        f"There is no proposal {wanted!r}. If it was the agent's, it was handled elsewhere. See `trimtab inbox`."
    )


def proposal_of(entry: InboxEntry) -> Proposal:
    if entry.proposal is None:
        raise Refused(f"{entry.id} cannot be read, so it can only be rejected. {entry.summary}")
    return entry.proposal


def suggestion(workspace: Workspace, snapshot: Snapshot, entry: InboxEntry) -> Proposal:
    """What to start an edit from. For a write that is outdated, the nearest that would apply."""
    proposal = proposal_of(entry)
    writes = [*entry.after, entry.records]
    return propose_staged(workspace, snapshot, entry.id, writes, lenient=True) if entry.records else proposal


def for_its_clause(workspace: Workspace, snapshot: Snapshot, entry: InboxEntry) -> Proposal:
    """The write as the agent seems to have meant it, with the rest of the entry left as it is."""
    if not entry.wipes_clauses:
        raise Refused("This is not a replace that was meant for one clause of an entry.")
    return propose_staged(workspace, snapshot, entry.id, [*entry.after, entry.records], clause_only=True)


def reject(workspace: Workspace, snapshot: Snapshot, entry: InboxEntry) -> None:
    """Cancelling a deferred write of the agent's takes back only the approval, so the write is listed again."""
    with workspace.writing():
        if entry.id in deferred_ids(workspace):
            discard_deferred(workspace, entry.id)
            proposal_store.discard(workspace, entry.id)
            return
    if not entry.records:
        proposal_store.reject(workspace, entry.id)
        return
    apply(workspace, propose_rejection(workspace, snapshot, entry.id, entry.records))


def _deferred(workspace: Workspace, snapshot: Snapshot) -> Iterator[InboxEntry]:
    """Each stands in place of the proposal, or the agent's writes, that it came from."""
    for identity in deferred_ids(workspace):
        try:
            deferred = load_deferred(workspace, identity)
        except Unreadable as error:
            yield InboxEntry(identity, "unknown", "Trimtab", snapshot.taken, str(error), "unreadable")
            continue
        if deferred:
            proposal, shown = deferred.proposal, preview_deferred(workspace, snapshot, deferred)
            status, origin = "deferred" if shown.waits_until else shown.status, "your approval"
            row = InboxEntry(identity, proposal.source, origin, deferred.at, shown.summary, status, proposal, shown)
            yield replace(row, deferred=deferred)


def _own(workspace: Workspace, snapshot: Snapshot, identity: str) -> InboxEntry:
    try:
        proposal = proposal_store.load(workspace, identity)
    except TrimtabError as error:
        return InboxEntry(identity, "unknown", "Trimtab", snapshot.taken, str(error), "unreadable")
    if proposal.source == REVIEW:  # a cut that was to make room has nothing left to do once its entry has gone
        present = snapshot.entries()
        needed = (
            item for item in proposal.items if not isinstance(item.intent, EntryIntent) or item.intent.entry in present
        )
        proposal = replace(proposal, items=tuple(needed))
    shown, origin = (
        preview(workspace, proposal, snapshot),
        "Trimtab" + ("'s review" if proposal.source == REVIEW else ""),
    )
    return InboxEntry(identity, proposal.source, origin, proposal.created, shown.summary, shown.status, proposal, shown)


def _staged(
    workspace: Workspace, snapshot: Snapshot, ids: Sequence[str], chain: Sequence[Repeats]
) -> Iterator[InboxEntry]:
    """A write that makes sense only after earlier ones is offered together with those."""
    earlier: list[Repeats] = []
    for identity, records in zip(ids, chain, strict=True):
        first = records[0]
        row = InboxEntry(
            identity, workspace.host.name, first.origin, first.created, "", "", records=records, chain=ids[0]
        )
        if first.problem:
            yield replace(row, summary=f"{first.path}: {first.problem}", status="unreadable")
            continue
        row = resolved(workspace, snapshot, row, ())
        if row.status == "outdated" and earlier:
            row = later if (later := resolved(workspace, snapshot, row, earlier)).status != "outdated" else row
        earlier += [records] if row.status != "outdated" and not first.barred else []
        yield row


def resolved(workspace: Workspace, snapshot: Snapshot, entry: InboxEntry, after: Sequence[Repeats]) -> InboxEntry:
    proposal = propose_staged(workspace, snapshot, entry.id, [*after, entry.records])
    shown = preview(workspace, proposal, snapshot)
    return replace(
        entry, summary=shown.summary, status=shown.status, proposal=proposal, preview=shown, after=tuple(after)
    )


def chains(records: Sequence[Staged], snapshot: Snapshot) -> list[list[Repeats]]:
    """The writes to one skill or one entry, oldest first. A repeat is one with nothing in between."""
    texts = {file.target: list(file.entries) for file in snapshot.memory}
    linked: list[tuple[set[Hashable], list[int]]] = []
    for n, record in enumerate(records):
        subjects: set[Hashable] = {record.path}
        for write in record.writes:
            if isinstance(write, SkillWrite):
                subjects.add(write.skill.rpartition("/")[2])
                continue
            meant = [text for text in texts[write.target] if write.old in text] if write.old else []
            subjects.update((write.target, text) for text in (*meant, write.old, write.text) if text)
            texts[write.target] += [write.text] if write.text else []
        joined = [group for group in linked if not subjects.isdisjoint(group[0])]
        linked = [group for group in linked if subjects.isdisjoint(group[0])]
        linked.append(
            (subjects.union(*(group[0] for group in joined)), sorted([n, *(m for group in joined for m in group[1])]))
        )
    return [
        [tuple(run) for _, run in groupby((records[n] for n in members), lambda write: write.writes or write.path)]
        for _, members in sorted(linked, key=lambda group: group[1])
    ]
