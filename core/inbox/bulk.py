"""Several waiting proposals at once. Each becomes a change of its own, so that each can be undone alone."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from trimtab.core.changes.approval import approve
from trimtab.core.changes.deferred_store import Deferred
from trimtab.core.changes.gate.objections import Objection
from trimtab.core.changes.preview import Preview
from trimtab.core.domain.change import Change
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.memory import Resize
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.inbox.queue import InboxEntry, proposal_of, resolved
from trimtab.core.inbox.staged_writes import touches_pinned
from trimtab.core.memory.edits import MemoryEdits
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace


def combined(workspace: Workspace, chosen: Sequence[InboxEntry], snapshot: Snapshot) -> list[InboxEntry]:
    """Staged writes that bear on each other become one, in the order that they were staged."""
    groups: dict[str, list[InboxEntry]] = {}
    for entry in sorted(chosen, key=lambda entry: entry.created):
        groups.setdefault(entry.chain or entry.id, []).append(entry)
    found = []
    for *earlier, last in groups.values():
        needed = {records for entry in earlier for records in (*entry.after, entry.records)}.union(last.after)
        in_order = sorted(needed, key=lambda writes: writes[0].created)
        found.append(resolved(workspace, snapshot, last, in_order) if earlier else last)
    return found


def needing_a_closer_look(ready: Sequence[InboxEntry], snapshot: Snapshot) -> dict[str, str]:
    """The agent's writes that are never approved along with everything else: the reason for each, by its id."""
    reasons = {}
    for entry in (entry for entry in ready if entry.records):
        if touches_pinned((item.intent for item in proposal_of(entry).items), snapshot):
            reasons[entry.id] = "its skill is pinned"
        elif entry.wipes_clauses:
            reasons[entry.id] = "it would wipe the rest of its entry"
    return reasons


def sizes_together(workspace: Workspace, chosen: Sequence[InboxEntry], snapshot: Snapshot) -> list[Resize]:
    intents = [item.intent for entry in chosen if entry.proposal for item in entry.proposal.acting]
    edits = MemoryEdits(snapshot, workspace.host.document)
    touched = {target for deltas in edits.apply_all(intents) for target in deltas}
    return [size for size in edits.sizes if size.file.target in touched]


def misfit(chosen: Sequence[InboxEntry], sizes: Sequence[Resize]) -> str | None:
    """Why these do not fit their caps together."""
    for size in sizes:
        if size.after > max(size.file.budget.limit, size.file.chars or 0):
            each_fits = not any(entry.preview and entry.preview.overflow for entry in chosen)
            alone = "Each fits, but together" if each_fits else "Together"
            over = count(size.after - size.file.budget.limit, "char")
            return f"{alone} they put {size.file.name} {over} over its cap."
    return None


def preview_together(workspace: Workspace, chosen: Sequence[InboxEntry], snapshot: Snapshot) -> Preview:
    """The whole of each preview, one after another."""
    sizes = sizes_together(workspace, chosen, snapshot)
    previews = [entry.preview for entry in chosen if entry.preview]
    objections = []
    for entry in chosen:
        if entry.status not in ("ready", "deferred") and not (entry.preview and entry.preview.lacks_only_room):
            cause = entry.preview.objections[0] if entry.preview else entry.summary
            objections.append(Objection(None, f"{entry.id} is {entry.status}: {cause}"))
    objections += [Objection(None, why)] if (why := misfit(chosen, sizes)) else []
    shown = Preview(count(len(chosen), "proposal"), tuple(objections), sizes=tuple(sizes), parts=tuple(previews))
    return replace(shown, waits_until=max(filter(None, (part.waits_until for part in previews)), default=None))


def apply_each(
    workspace: Workspace, chosen: Sequence[InboxEntry], now: bool = False
) -> Iterator[tuple[InboxEntry, Change | Deferred | TrimtabError]]:
    """For what `combined` gave. Those that free room go first, and one that fails does not stop the rest."""

    def grows(entry: InboxEntry) -> bool:
        return any(size.after > (size.file.chars or 0) for size in (entry.preview.sizes if entry.preview else ()))

    for entry in sorted(chosen, key=grows):
        try:
            yield entry, approve(workspace, proposal_of(entry), now)
        except TrimtabError as error:
            yield entry, error
