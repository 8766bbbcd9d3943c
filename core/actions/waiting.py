"""The inbox as it stands against the home now: Trimtab's proposals, and the writes that the host holds."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from trimtab.core.actions import inbox
from trimtab.core.actions.applying import apply, preview
from trimtab.core.actions.preview import Preview
from trimtab.core.actions.staged import propose_rejection, propose_staged
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.staged import Staged


class Waiting(Struct, frozen=True):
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

    @property
    def repeats(self) -> list[str]:
        return [record.id for record in self.records[1:]]


def waiting(workspace: Workspace, snapshot: Snapshot, only: str | None = None) -> list[Waiting]:
    """Oldest first. With `only`, just the one with that id, or whose repeat has it."""
    own = inbox.waiting_ids(workspace)
    found = [_own(workspace, snapshot, identity) for identity in own if only in (None, identity)]
    taken = {*own, *workspace.history().spent_ids}
    for records in staged_groups(workspace):
        taken.add(
            identity := records[0].id if records[0].id not in taken else inbox.free_id(records[0].path.encode(), taken)
        )
        if only in (None, identity) or (only not in own and any(record.id == only for record in records)):
            found.append(_staged(workspace, snapshot, identity, records))
    return sorted(found, key=lambda one: (one.id != only, one.created))


def staged_groups(workspace: Workspace) -> list[tuple[Staged, ...]]:
    groups: dict[object, tuple[Staged, ...]] = {}
    for record in workspace.host.staged():
        key = record.writes or record.path
        groups[key] = (*groups.get(key, ()), record)
    return list(groups.values())


def find_waiting(workspace: Workspace, snapshot: Snapshot, wanted: str) -> Waiting:
    if found := waiting(workspace, snapshot, identity := wanted.strip().lower()):
        return found[0]
    if identity in workspace.history().spent_ids:
        raise TrimtabError(f"{identity} has been applied already. See `trimtab history`.")
    raise TrimtabError(
        f"There is no proposal {wanted!r}. If it was the agent's, it was handled elsewhere. See `trimtab inbox`."
    )


def proposal_of(one: Waiting) -> Proposal:
    if one.proposal is None:
        raise Refused(f"{one.id} cannot be read, so it is left alone. {one.summary}")
    return one.proposal


def suggestion(workspace: Workspace, snapshot: Snapshot, one: Waiting) -> Proposal:
    """What to start an edit from. For a write that is outdated, the nearest that would apply."""
    proposal = proposal_of(one)
    return propose_staged(workspace, snapshot, one.id, one.records, lenient=True) if one.records else proposal


def reject(workspace: Workspace, snapshot: Snapshot, one: Waiting) -> None:
    if not one.records:
        inbox.reject(workspace, one.id)
        return
    proposal_of(one)
    apply(workspace, propose_rejection(workspace, snapshot, one.id, one.records))


def _own(workspace: Workspace, snapshot: Snapshot, identity: str) -> Waiting:
    try:
        proposal = inbox.load(workspace, identity)
    except TrimtabError as error:
        return Waiting(identity, "unknown", "Trimtab", snapshot.taken, str(error), "unreadable")
    shown = preview(workspace, proposal, snapshot)
    return Waiting(identity, proposal.source, "Trimtab", proposal.created, shown.summary, shown.status, proposal, shown)


def _staged(workspace: Workspace, snapshot: Snapshot, identity: str, records: Sequence[Staged]) -> Waiting:
    first, source = records[0], workspace.host.name
    if first.problem:
        return Waiting(
            identity,
            source,
            first.origin,
            first.created,
            f"{first.path}: {first.problem}",
            "unreadable",
            records=(first,),
        )
    proposal = propose_staged(workspace, snapshot, identity, records)
    shown = preview(workspace, proposal, snapshot)
    return Waiting(
        identity, source, first.origin, first.created, shown.summary, shown.status, proposal, shown, tuple(records)
    )
