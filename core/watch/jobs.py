"""The scheduled jobs. Each reports what it did, and is harmless to do twice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from threading import Event

from msgspec import Struct

from trimtab.core.audit.daily import conclude
from trimtab.core.audit.disk_scan import DiskScanner
from trimtab.core.changes import proposal_store
from trimtab.core.changes.approval import PRE_APPROVED, apply_deferred, approve, on_behalf_of
from trimtab.core.changes.deferred_store import Deferred
from trimtab.core.changes.summary import summarise
from trimtab.core.curator import consolidation
from trimtab.core.curator.passes import due, propose_pass
from trimtab.core.domain.change import Outcome
from trimtab.core.domain.endpoint import Purpose
from trimtab.core.domain.errors import ModelFailure, Refused
from trimtab.core.domain.findings import by_severity
from trimtab.core.domain.intents import AgeSkill, RemoveEntry
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.llm.model import Model
from trimtab.core.model_setup.choice import choose_model, open_model
from trimtab.core.model_setup.consent import agree_unasked, disclosure, is_new
from trimtab.core.review import run
from trimtab.core.state_record import Notebook
from trimtab.core.survey import audit_of, take_survey
from trimtab.core.text.words import count
from trimtab.core.trim.proposal import trim_items
from trimtab.core.watch.outbox import announce_alerts, announce_review
from trimtab.core.workspace import Workspace


class LastPass(Struct, frozen=True):
    """The last pass that was proposed. It is stored, so part of the state format."""

    at: datetime | None = None
    proposal: str = ""


def passes_of(workspace: Workspace) -> Notebook[LastPass]:
    return Notebook(workspace, "watch.json", LastPass)


class Jobs:
    def __init__(self, workspace: Workspace, report: Callable[[str], None], stop: Event) -> None:
        self._workspace, self._report, self._stop = workspace, report, stop

    def review(self, conversation: str | None = None) -> None:
        workspace, snapshot = self._workspace, self._workspace.snapshot()
        with self._model(snapshot, Purpose.REVIEWING, run.SENT) as model:
            done = run.review(workspace, snapshot, model, conversation)
        self._report(f"Review of {count(done.turns, 'turn')}: {done.summary}")
        announce_review(workspace, done)

    def curate(self) -> None:
        """The proposal takes the place of the last one, if that still waits."""
        workspace, snapshot = self._workspace, self._workspace.snapshot()
        proposal = propose_pass(workspace, snapshot)
        items = [item for item in proposal.items if isinstance(item.intent, AgeSkill)]
        if self._apply_pre_approved("curator", items, snapshot):
            snapshot = workspace.snapshot()
            proposal = propose_pass(workspace, snapshot)
        proposals = [proposal] if due(snapshot) else []
        if snapshot.settings.watch.consolidate:
            with self._model(snapshot, Purpose.CURATING, consolidation.SENT) as model:
                found = consolidation.consolidate(workspace, snapshot, model)
            proposals += [*found.merges, *found.patches]
        for waiting in proposals:
            proposal_store.save(workspace, waiting)
            self._report(f"Left in the inbox: {waiting.id}  {summarise(waiting.acting, snapshot)}")
        if not proposals:
            self._report("Curator pass: nothing to propose")
        if not self._stop.is_set():
            with workspace.writing():
                last = passes_of(workspace).read().proposal
                if last != proposal.id and last in proposal_store.waiting_ids(workspace):
                    proposal_store.discard(workspace, last)
                passes_of(workspace).write(LastPass(snapshot.taken, proposal.id))

    def audit(self) -> None:
        workspace = self._workspace
        if workspace.settings().watch.pre_approved:
            snapshot = workspace.snapshot()
            removals = [item for item in trim_items(workspace, snapshot) if isinstance(item.intent, RemoveEntry)]
            self._apply_pre_approved("trim", removals, snapshot)
        survey = take_survey(workspace)
        alerts = audit_of(workspace, survey, DiskScanner(lambda _: self._check_running()))
        findings = [alert.finding for alert in alerts if alert.finding.rule != "audit-overdue"]
        announce_alerts(workspace, findings)
        remedies = set(conclude(workspace, survey.snapshot, alerts, survey.trim).values())
        waiting = f"; {count(len(remedies), 'remedy', 'remedies')} in the inbox" if remedies else ""
        self._report(f"Audit: {by_severity(findings) or 'nothing found'}{waiting}")

    def finish(self, deferred: Deferred) -> None:
        change = apply_deferred(self._workspace, deferred)
        if isinstance(change, Deferred):
            self._report(
                f"Not applied: {deferred.proposal.id}, which was deferred. {change.lapsed} It is in the inbox."
            )
        else:
            self._report(f"Applied {change.id}, which was deferred: {change.summary}")

    def _apply_pre_approved(self, source: str, items: Sequence[Item], snapshot: Snapshot) -> bool:
        """What the operator has undone goes to the inbox instead."""
        chosen = [item for item in items if item.acts and item.kind in snapshot.settings.watch.kinds]
        undone = (change for change in self._workspace.history().changes if change.outcome is Outcome.UNDONE)
        overruled = [item.intent for change in undone for item in change.items] if chosen else []
        if not (chosen := [item for item in chosen if item.intent not in overruled]):
            return False
        workspace = on_behalf_of(self._workspace, PRE_APPROVED)
        try:
            change = approve(workspace, proposal_store.new_proposal(workspace, source, chosen))
        except Refused as error:
            self._report(f"Pre-approved, but not applied: {error}")
            return False
        if isinstance(change, Deferred):
            self._report(f"Deferred {change.proposal.id}, pre-approved: a live conversation has its skill loaded")
            return False
        self._report(f"Applied {change.id}, pre-approved: {change.summary}")
        return True

    @contextmanager
    def _model(self, snapshot: Snapshot, purpose: Purpose, sent: str) -> Iterator[Model | None]:
        try:
            endpoint = choose_model(self._workspace, purpose) if snapshot.settings.model.enabled else None
            if endpoint and is_new(self._workspace, endpoint):
                self._report(disclosure(endpoint, sent))
                agree_unasked(self._workspace, endpoint)
        except ModelFailure as error:
            self._report(f"Going on without the model. {error}")
            endpoint = None
        if endpoint is None:
            yield None
            return
        with open_model(self._workspace, snapshot, endpoint, cancel=self._stop) as model:
            yield model
        for line in (*model.failures, f"{endpoint.name}: {model.spent}"):
            self._report(line)

    def _check_running(self) -> None:
        if self._stop.is_set():
            raise Refused("Stopped.")
