"""What follows the operator's approval: the change is applied, or deferred and applied in its turn."""

from collections.abc import Iterator

from msgspec.structs import replace

from trimtab.core.changes import proposal_store
from trimtab.core.changes.apply import apply, preview
from trimtab.core.changes.deferred_store import Deferred, load_deferred, save_deferred
from trimtab.core.changes.gate.objections import Objection
from trimtab.core.changes.loaded_skills import altered_skills, loaded_in, versions_of
from trimtab.core.changes.preview import Preview
from trimtab.core.changes.version_policy import standing_approvals
from trimtab.core.domain.change import Change
from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Outdated, Refused, Unreadable
from trimtab.core.domain.intents import ClearRecord
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.workspace import Workspace

PRE_APPROVED = "the config (pre-approved)"  # the approver of what `watch` applies by itself


def approve(workspace: Workspace, proposal: Proposal, now: bool = False) -> Change | Deferred:
    """With `now`, it waits for no conversation."""
    if now or not workspace.settings().policies.keep_skill_versions:
        return apply(workspace, proposal)
    shown = preview(workspace, proposal, snapshot := workspace.snapshot())
    if not shown.waits_until or proposal.id in workspace.history().spent_ids:
        return apply(workspace, proposal)
    if not any(isinstance(item.intent, ClearRecord) for item in proposal.items):  # else the host has a record of it
        proposal_store.save(workspace, replace(proposal, skipped=()))
    versions = versions_of(workspace, altered_skills(workspace, snapshot, shown))
    with workspace.writing():
        earlier = standing_approvals(workspace).get(proposal.id)
        at = earlier.at if earlier else snapshot.taken
        save_deferred(workspace, deferred := Deferred(replace(proposal, skipped=()), workspace.approver, at, versions))
    return deferred


def preview_deferred(workspace: Workspace, snapshot: Snapshot, deferred: Deferred) -> Preview:
    """As `preview`, but outdated too if it is no longer the change that was approved."""
    shown = preview(workspace, deferred.proposal, snapshot)
    if not shown.objections and (cause := deferred.lapsed or _drift(workspace, snapshot, deferred, shown)):
        return replace(shown, objections=(Objection(None, cause, outdated=True),), waits_until=None)
    return shown


def due_changes(workspace: Workspace, snapshot: Snapshot) -> Iterator[Deferred]:
    """Those that wait no longer, oldest first. Settings that cannot be read do not switch the policy off."""
    standing = sorted(standing_approvals(workspace).values(), key=lambda deferred: deferred.at)
    if standing and not workspace.read_settings()[1]:
        current = replace(snapshot, taken=workspace.clock())
        yield from (deferred for deferred in standing if not _still_waits(workspace, current, deferred))


def apply_deferred(workspace: Workspace, deferred: Deferred) -> Change | Deferred:
    """Apply it under its approver's name. If it is no longer what was approved, it lapses, and is returned so."""
    proposal = deferred.proposal

    def check(snapshot: Snapshot, shown: Preview) -> None:
        if load_deferred(workspace, proposal.id) != deferred:
            raise Refused(f"{proposal.id} has been cancelled or approved again meanwhile.")
        if cause := _drift(workspace, snapshot, deferred, replace(shown, items=proposal.acting)):
            raise Outdated(cause)

    try:
        return apply(on_behalf_of(workspace, deferred.approver), proposal, check)
    except Refused:
        if not (objections := preview_deferred(workspace, workspace.snapshot(), deferred).objections):
            raise  # a lock was busy, say, and the next try may succeed
    with workspace.writing():
        lapsed = replace(deferred, lapsed=str(objections[0]))
        if standing_approvals(workspace).get(proposal.id) == deferred:
            save_deferred(workspace, lapsed)
    return lapsed


def on_behalf_of(own: Workspace, approver: str) -> Workspace:
    return Workspace(own.host, own.read_only, own.clock, own.lock_timeout, approver, own.neighbours)


def _still_waits(workspace: Workspace, snapshot: Snapshot, deferred: Deferred) -> bool:
    """It is asked every few seconds, so it makes no preview."""
    policies = snapshot.settings.policies
    if not policies.keep_skill_versions or snapshot.taken >= policies.deadline(deferred.at):
        return False
    skills = [skill for skill in snapshot.skills if workspace.host.places.stored(skill.key) in deferred.versions]
    try:
        return any(loaded_in(workspace, snapshot, skills))
    except Unreadable:
        return True


def _withdrawn(snapshot: Snapshot, proposal: Proposal) -> str:
    if not {item.kind for item in proposal.acting} <= snapshot.settings.watch.kinds:
        return "The config no longer pre-approves it."
    return (
        "The curator has been paused." if proposal.source == "curator" and snapshot.curator.pause is Pause.ALL else ""
    )


def _drift(workspace: Workspace, snapshot: Snapshot, deferred: Deferred, shown: Preview) -> str:
    """Some intents, such as a move into a skill, hold whatever the skill's text is. An approval does not."""
    if deferred.approver == PRE_APPROVED and (cause := _withdrawn(snapshot, deferred.proposal)):
        return cause
    try:
        versions = versions_of(workspace, altered_skills(workspace, snapshot, shown))
    except Unreadable as error:
        return f"{error}."
    changed = sorted({path for path, _ in versions.items() ^ deferred.versions.items()})
    return f"{changed[0]} has changed since this was approved." if changed else ""
