"""Take one change back, leaving later ones in place."""

from collections.abc import Sequence

from trimtab.core.changes.gate.preconditions import unchanged
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.changes.reversal import Reversal
from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.errors import Outdated, Refused, TrimtabError
from trimtab.core.domain.intents import MergeSkills, UndoChange
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.journal.draft import Draft
from trimtab.core.journal.log import Log
from trimtab.core.journal.transaction import steps_reached
from trimtab.core.workspace import Workspace


def find_change(changes: Sequence[Change], wanted: str) -> Change:
    change = next((change for change in changes if change.id == wanted.strip().lower()), None)
    if change is None:
        raise TrimtabError(f"There is no change {wanted!r}. See `trimtab history`.")
    return change


def latest_undoable(changes: Sequence[Change]) -> Change | None:
    """The newest change in effect. Undos are passed over, so that undoing again goes further back."""
    undoing = {change.id: change.undoes for change in changes}

    def is_undo(identity: str) -> bool:
        undone = undoing.get(identity)
        return undone is not None and not is_undo(undone)  # undoing an undo does the change again

    return next((change for change in reversed(changes) if change.in_effect and not is_undo(change.id)), None)


def propose_undo(workspace: Workspace, change_id: str) -> Proposal:
    change = _in_effect(workspace, change_id)
    summary = change.summary.removeprefix("Undo: ") if change.summary.startswith("Undo: ") else ""
    reason = f"Redo: {summary}" if summary else f"Undo: {change.summary.removeprefix('Redo: ')}"
    return new_proposal(workspace, "undo", [Item(1, UndoChange(change.id), "undo", reason)])


def stage_undo(workspace: Workspace, intent: UndoChange, snapshot: Snapshot, draft: Draft) -> list[str]:
    change = _in_effect(workspace, intent.change)
    steps = change.steps if change.outcome is Outcome.APPLIED else steps_reached(workspace.state, change)
    changes = workspace.history().changes
    _check_dependants(changes, change, snapshot)
    origin, forward = _origin(changes, change)
    return Reversal(workspace, snapshot, draft, [item.intent for item in origin.items], forward).stage(steps)


def dismiss(workspace: Workspace, change_id: str) -> None:
    """Stop asking for attention to an interrupted change. No file changes, and it can still be undone."""
    with workspace.writing():
        change = find_change(workspace.history().changes, change_id)
        if change.outcome not in (Outcome.NEEDS_ATTENTION, Outcome.UNFINISHED):
            raise Refused(f"Change {change.id} is {change.outcome}. Only an interrupted change can be dismissed.")
        Log(workspace.state).end(change, Outcome.DISMISSED)


def _check_dependants(changes: Sequence[Change], change: Change, snapshot: Snapshot) -> None:
    """A merge leaves out what its survivor has already, so it rests on the merges and the text before it."""
    merges, forward = _merges_in(changes, change)
    for merge in merges if not forward else ():
        for ref in merge.absorbed:
            if skill := snapshot.own_skill(ref.path):
                unchanged(skill, ref)
    survivors = {merge.survivor.path for merge in merges} if forward else set()
    for later in changes[changes.index(change) + 1 :]:
        others, standing = _merges_in(changes, later)
        if later.in_effect and standing and any(other.survivor.path in survivors for other in others):
            raise Refused(f"Change {later.id} merged more into the same skill, and relies on this. Undo that first.")


def _origin(changes: Sequence[Change], change: Change) -> tuple[Change, bool]:
    """The change at the start of a chain of undos, and whether this one does it or takes it back."""
    forward = True
    while (wanted := change.undoes) and (undone := next((other for other in changes if other.id == wanted), None)):
        change, forward = undone, not forward
    return change, forward


def _merges_in(changes: Sequence[Change], change: Change) -> tuple[list[MergeSkills], bool]:
    origin, forward = _origin(changes, change)
    return [item.intent for item in origin.items if isinstance(item.intent, MergeSkills)], forward


def _in_effect(workspace: Workspace, change_id: str) -> Change:
    change = find_change(workspace.history().changes, change_id)
    if change.outcome is Outcome.UNDONE:
        raise Outdated(
            f"Change {change.id} has been undone already. To do it again, undo its undo: see `trimtab history`."
        )
    if not change.in_effect:
        raise Refused(f"Change {change.id} is {change.outcome}, so there is nothing to undo.")
    return change
