"""Take one change back, leaving later ones in place."""

import os
from collections.abc import Sequence

from trimtab.core.actions.gate.subjects import ARCHIVING, EDITING, unchanged
from trimtab.core.actions.inbox import new_proposal
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.change import Change, FileState, MoveFolder, Outcome, PutFile
from trimtab.core.domain.errors import Conflict, Outdated, Refused, TrimtabError
from trimtab.core.domain.intents import MergeSkills, UndoChange, WriteSkill
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.skills import SKILL_FILE, Guard, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.journal.draft import Content, Draft
from trimtab.core.journal.log import Log
from trimtab.core.journal.steps import Progress, progress
from trimtab.core.journal.transaction import steps_reached
from trimtab.core.text.three_way import revert_lines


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
    moved = set()
    for step in (step.inverse() for step in reversed(steps)):
        if isinstance(step, PutFile):
            _revert_file(workspace, step, draft)
        elif not isinstance(step, MoveFolder):
            draft.folder(step)
        elif (state := progress(workspace.state.disk, step)) is Progress.PENDING:
            draft.folder(step)
            moved.add(workspace.state.disk.locate(step.path))
        elif state is Progress.DIVERGED:
            taken = os.path.lexists(workspace.state.disk.locate(step.to))
            raise Conflict(step.to, "another folder" if taken else "", step.path + ("" if taken else ", which is gone"))
    edit = all(isinstance(item.intent, WriteSkill) for item in _origin(changes, change)[0].items)
    going = _check_protections(workspace, snapshot, draft, EDITING if edit else (Guard.SCHEDULED,))
    returning = [skill for skill in snapshot.skills if not skill.live and skill.folder in moved]
    twins = [
        f"Another live skill is called {skill.name} now, so the agent can load neither by name."
        for skill in returning
        if snapshot.named(skill.name) and not _merges_in(changes, change)[0]
    ]
    return [*twins, *workspace.host.after_undo(returning, going, snapshot, draft)]


def dismiss(workspace: Workspace, change_id: str) -> None:
    """Stop asking for attention to an interrupted change. No file changes, and it can still be undone."""
    with workspace.writing():
        change = find_change(workspace.history().changes, change_id)
        if change.outcome is not Outcome.NEEDS_ATTENTION:
            raise Refused(f"Change {change.id} is {change.outcome}. Only one that needs attention can be dismissed.")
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
    while undone := next((other for other in changes if other.id == change.undoes), None):
        change, forward = undone, not forward
    return change, forward


def _merges_in(changes: Sequence[Change], change: Change) -> tuple[list[MergeSkills], bool]:
    origin, forward = _origin(changes, change)
    return [item.intent for item in origin.items if isinstance(item.intent, MergeSkills)], forward


def _check_protections(workspace: Workspace, snapshot: Snapshot, draft: Draft, passing: Sequence[Guard]) -> list[Skill]:
    """A skill may have been pinned or shared since the change. Returns the live skills that the undo takes away."""
    locate = workspace.state.disk.locate
    steps = [step for step in draft.plan().steps if isinstance(step, PutFile | MoveFolder)]
    removed = {locate(step.path) for step in steps if isinstance(step, MoveFolder) or step.after is None}
    written = {above for step in steps if isinstance(step, PutFile) for above in locate(step.path).parents}
    going = []
    for skill in (skill for skill in snapshot.skills if skill.live):
        if skill.folder in removed or skill.folder / SKILL_FILE in removed:
            going.append(skill)
            reason = skill.barred(*ARCHIVING) or skill.anchored
        else:
            reason = skill.barred(*passing) if skill.folder in written else None
        if reason:
            raise Refused(f"This would change {skill.name}, which cannot be changed now: {reason}.")
    return going


def _in_effect(workspace: Workspace, change_id: str) -> Change:
    change = find_change(workspace.history().changes, change_id)
    if change.outcome is Outcome.UNDONE:
        raise Outdated(
            f"Change {change.id} has been undone already. To do it again, undo its undo: see `trimtab history`."
        )
    if not change.in_effect:
        raise Refused(f"Change {change.id} is {change.outcome}, so there is nothing to undo.")
    return change


def _revert_file(workspace: Workspace, step: PutFile, draft: Draft) -> None:
    """`step` leads from what the change wrote back to what it found."""

    def content(state: FileState | None) -> Content | None:
        return Content(workspace.state.blob(state.blob), state.mode, state.link) if state else None

    written, wanted, found = content(step.before), content(step.after), draft.original(step.path, step.link)
    data = [None if version is None else version.data for version in (wanted, written, found)]
    if data[2] in data[:2]:
        draft.put(step.path, wanted, step.link)
        return
    try:
        before, after, current = ((version or b"").decode() for version in data)
    except UnicodeDecodeError as error:
        raise Conflict(
            step.path, "other contents, which are not text", "the earlier contents" if wanted else ""
        ) from error
    merged = workspace.host.revert(step.path, before, after, current)
    if merged is None:
        if None in data or step.link:  # half of a file that is being created or deleted is no use
            raise Conflict(step.path, current, before)
        merged = revert_lines(step.path, before, after, current)
    draft.write(step.path, merged, (found or wanted or written or Content(b"")).mode)
