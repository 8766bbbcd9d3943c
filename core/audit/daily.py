"""The daily audit: what is wrong, and the proposal that mends it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.changes import proposal_store
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.findings import Severity
from trimtab.core.domain.memory import Pressure
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.alerts import Alert
from trimtab.core.history.revert import propose_revert
from trimtab.core.safety.scanner import finding_id, new_finding
from trimtab.core.state_record import Notebook
from trimtab.core.workspace import Workspace

_FILE = "audit.json"
_OVERDUE = timedelta(hours=36)
_PATIENCE = timedelta(days=3)
CAPACITY = ("over-hard-cap", "over-soft-cap", "past-trigger")


class RaisedAlert(Struct, frozen=True):
    since: datetime
    chars: int


class AuditRecord(Struct, frozen=True):
    at: datetime | None = None
    firing: dict[str, RaisedAlert] = {}  # by memory file, while it is past its trigger and has not shrunk
    proposals: tuple[str, ...] = ()  # those that the last audit left in the inbox


def last_audit(workspace: Workspace) -> AuditRecord:
    return Notebook(workspace, _FILE, AuditRecord).read()


def in_time(workspace: Workspace, snapshot: Snapshot, alerts: Sequence[Alert]) -> list[Alert]:
    """The alerts as the earlier audits bear on them, the worst first."""
    last, now = last_audit(workspace), snapshot.taken
    sizes, found = {file.where: file.chars or 0 for file in snapshot.memory}, []
    for alert in alerts:
        finding, firing = alert.finding, last.firing.get(alert.finding.path)
        stuck = firing and now - firing.since >= _PATIENCE and sizes.get(finding.path, 0) >= firing.chars
        if firing and stuck and finding.rule in CAPACITY and alert.items:
            worse = list(Severity)[max(finding.severity.rank - 1, 0)]
            message = f"{finding.message} It has not shrunk in {(now - firing.since).days:,} days."
            alert = replace(
                alert, finding=replace(finding, severity=worse, message=message, id=finding_id("escalated", finding.id))
            )
        found.append(alert)
    if last.at and now - last.at > _OVERDUE:
        hours = (now - last.at) // timedelta(hours=1)
        message = f"The last audit was {hours:,} hours ago. Is `trimtab audit` still scheduled?"
        overdue = new_finding("audit-overdue", Severity.MEDIUM, workspace.state_label, message, str(last.at))
        found.append(Alert(overdue))
    return sorted(found, key=lambda alert: alert.finding.severity.rank)


def remedy(workspace: Workspace, snapshot: Snapshot, alert: Alert) -> Proposal:
    if alert.events:
        return propose_revert(workspace, snapshot, alert.events)
    if not alert.items:
        raise Refused("Trimtab has no change to propose for this. Fix it by hand, or dismiss it.")
    return proposal_store.new_proposal(workspace, "audit", alert.items)


def conclude(workspace: Workspace, snapshot: Snapshot, alerts: Sequence[Alert], trim: Sequence[Item]) -> dict[str, str]:
    """Leave the remedies in the inbox, in place of the last audit's, and note the time.

    Returns each proposal's id by its finding's. Findings that the trim mends share that one proposal.
    """
    last, proposals, ids = last_audit(workspace), dict[str, Proposal](), {}
    for alert in (alert for alert in alerts if alert.items or alert.events):
        shared = alert.items and all(item in trim for item in alert.items)
        proposal = (
            proposal_store.new_proposal(workspace, "trim", trim) if shared else remedy(workspace, snapshot, alert)
        )
        proposals[proposal.id], ids[alert.finding.id] = proposal, proposal.id
    theirs = set(proposal_store.waiting_ids(workspace)) - set(last.proposals)
    for proposal in proposals.values():
        proposal_store.save(workspace, proposal)
    firing = {}
    for file in (file for file in snapshot.memory if file.chars and file.pressure is not Pressure.FINE):
        earlier, chars = last.firing.get(file.where), file.chars or 0
        firing[file.where] = RaisedAlert(earlier.since if earlier and chars >= earlier.chars else snapshot.taken, chars)
    with workspace.writing():
        for superseded in set(last.proposals) & set(proposal_store.waiting_ids(workspace)) - proposals.keys():
            proposal_store.discard(workspace, superseded)
        audited = AuditRecord(snapshot.taken, firing, tuple(sorted(proposals.keys() - theirs)))
        Notebook(workspace, _FILE, AuditRecord).write(audited)
    return ids
