"""Everything that the dashboard shows of a home."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from trimtab.core.attention import Glance, Need, Topic, needs, take_glance
from trimtab.core.audit.causes import causes
from trimtab.core.audit.daily import CAPACITY, in_time
from trimtab.core.audit.disk_scan import DiskScanner
from trimtab.core.audit.rules import alerts_in
from trimtab.core.changes.forecast import forecast_sizes
from trimtab.core.curator.last_uses import with_last_uses
from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.findings import Severity
from trimtab.core.domain.intents import EntryIntent
from trimtab.core.domain.memory import Kind, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.alerts import Alert, watch
from trimtab.core.history.events import Event, timeline
from trimtab.core.history.last_look import LastLook, last_look
from trimtab.core.history.recorder import record_versions
from trimtab.core.inbox.queue import InboxEntry, waiting
from trimtab.core.merges.groups import Group
from trimtab.core.safety.occurrences import values_in
from trimtab.core.safety.scanner import SECRET
from trimtab.core.text.words import count
from trimtab.core.trim.planner import TrimPlan
from trimtab.core.trim.proposal import items_of, plan_for
from trimtab.core.workspace import Workspace


class Survey(Glance, frozen=True):
    plan: TrimPlan
    trim: list[Item]
    after_trim: dict[Target, int]
    waiting: list[InboxEntry]
    look: LastLook

    @property
    def timeline(self) -> list[Change | Event]:
        return timeline(self.record.events, self.changes)


def take_survey(workspace: Workspace, snapshot: Snapshot | None = None) -> Survey:
    """`snapshot` is one that was taken a moment ago."""
    unrecorded = record_versions(workspace)
    snapshot = with_last_uses(workspace, snapshot or workspace.snapshot())
    glance, entries = take_glance(workspace, snapshot), waiting(workspace, snapshot)
    glance.record.events  # noqa: B018  it may run git, which the interface thread must not wait for
    oldest = entries[0].created if entries else None  # here, Trimtab's own proposals have been read too
    glance = replace(glance, problems=[*glance.problems, *unrecorded], oldest_waiting=oldest)
    return Survey(**asdict(glance), **_trim_of(workspace, snapshot), waiting=entries, look=last_look(workspace))


def _trim_of(workspace: Workspace, snapshot: Snapshot) -> dict[str, Any]:
    items = items_of(plan := plan_for(workspace, snapshot), snapshot)
    return {"plan": plan, "trim": items, "after_trim": forecast_sizes(workspace.host, snapshot, items).after}


def with_snapshot(workspace: Workspace, survey: Survey, snapshot: Snapshot) -> Survey:
    """The survey with a newer snapshot, to show at once while the next whole survey is taken."""
    snapshot = with_last_uses(workspace, snapshot)
    trim = {} if snapshot.memory == survey.snapshot.memory else _trim_of(workspace, snapshot)
    return replace(survey, snapshot=snapshot, **trim)


def audit_of(workspace: Workspace, survey: Survey, scanner: DiskScanner, dismissed: bool = False) -> list[Alert]:
    """Reads every skill's files. With `dismissed`, those alerts are listed too, and those that are set aside."""
    snapshot = survey.snapshot
    watched = watch(workspace, snapshot, survey.record.recorded, survey.changes) if dismissed else survey.watched
    alerts = in_time(
        workspace, snapshot, [*watched, *alerts_in(workspace, snapshot, survey.trim, scanner.home(workspace, snapshot))]
    )
    return [alert for alert in alerts if dismissed or alert.finding.stands(survey.decisions.dismissed)]


def all_needs(survey: Survey, groups: Sequence[Group], alerts: Sequence[Alert]) -> list[Need]:
    """Those of a glance, and what the trim, the audit and the search for overlaps add to them."""
    found = needs(survey, *_from_the_trim(survey), *_from_the_checks(survey, alerts))
    if mergeable := sum(group.mergeable for group in groups):
        ready = f", {mergeable:,} can be merged" if mergeable < len(groups) else ""
        found.append(Need(False, f"{count(len(groups), 'group')} of overlapping skills{ready}", Topic.MERGES))
    items = {item.intent.entry.text: item for item in survey.trim if isinstance(item.intent, EntryIntent)}
    return [
        replace(need, focus=items.get(need.focus)) if isinstance(need.focus, str) and need.topic is Topic.TRIM else need
        for need in found
    ]


def high_findings(survey: Survey, alerts: Sequence[Alert]) -> int:
    """One for each cause, as the audit lists them."""
    found = (cause.finding for cause in causes(alerts))
    return sum(finding.severity is Severity.HIGH and finding.stands(survey.decisions.dismissed) for finding in found)


def _from_the_trim(survey: Survey) -> Iterator[Need]:
    if secrets := [item for item in survey.trim if item.kind == Kind.SECRET and item.acts]:
        values = values_in(item.intent.entry.text for item in secrets if isinstance(item.intent, EntryIntent))
        yield Need(True, f"{count(len(values), 'credential')} in memory", Topic.TRIM, secrets[0], grave=True)
    cuts = {i.intent.entry.target: i for i in reversed(survey.trim) if i.acts and isinstance(i.intent, EntryIntent)}
    for file in survey.snapshot.memory:
        if file.chars and file.target in cuts and (freed := file.chars - survey.after_trim[file.target]) > 0:
            yield Need(False, f"A trim frees {freed:,} characters of {file.name}", Topic.TRIM, cuts[file.target])
    for item in survey.trim:
        if not isinstance(item.intent, EntryIntent):
            yield Need(True, "A memory file is misread by the agent: repair it", Topic.TRIM, item)
    if conflicts := [item for item in survey.trim if item.kind == Kind.CONFLICT]:
        yield Need(False, f"{len(conflicts)} memory entries disagree", Topic.TRIM, conflicts[0])


def _from_the_checks(survey: Survey, alerts: Sequence[Alert]) -> Iterator[Need]:
    memory = {file.where for file in survey.snapshot.memory}  # its secrets and its size are listed already
    dismissed = survey.decisions.dismissed
    rest = (alert for alert in alerts if not alert.events and alert.finding.rule not in CAPACITY)
    unlisted = causes(alert for alert in rest if alert.finding.rule != SECRET or alert.finding.path not in memory)
    if high := [c.finding for c in unlisted if c.finding.severity is Severity.HIGH and c.finding.stands(dismissed)]:
        yield Need(
            True, f"{count(high_findings(survey, alerts), 'serious finding')} to review", Topic.AUDIT, high[0].id
        )
    if any(change.outcome in (Outcome.UNFINISHED, Outcome.NEEDS_ATTENTION) for change in survey.changes):
        yield Need(True, "An interrupted change needs attention", Topic.HISTORY)
    if problems := survey.problems:
        yield Need(True, f"{count(len(problems), 'problem')} with files, first {problems[0].path}", Topic.PROBLEMS)
