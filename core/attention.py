"""Everything that the dashboard shows of a home, and what in it needs the operator first."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.audit.daily import CAPACITY, in_time
from trimtab.core.audit.disk_scan import DiskScanner
from trimtab.core.audit.rules import alerts_in
from trimtab.core.changes.decisions import Decisions, load_decisions
from trimtab.core.changes.forecast import forecast_sizes
from trimtab.core.curator.last_uses import with_last_uses
from trimtab.core.curator.passes import due
from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.curator import Fix, Pause
from trimtab.core.domain.findings import Severity
from trimtab.core.domain.intents import EntryIntent
from trimtab.core.domain.memory import Kind, Pressure, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.skills import State
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.history.alerts import Alert, headline, watch
from trimtab.core.history.events import AgentHistory, Event, timeline
from trimtab.core.history.recorder import record_versions
from trimtab.core.inbox.queue import InboxEntry, waiting
from trimtab.core.merges.groups import Group
from trimtab.core.safety.scanner import SECRET
from trimtab.core.text.words import count
from trimtab.core.trim.planner import TrimPlan
from trimtab.core.trim.proposal import items_of, plan_for
from trimtab.core.workspace import Workspace

_NEGLECTED = 7  # days


class Survey(Struct, frozen=True):
    snapshot: Snapshot
    changes: tuple[Change, ...]
    decisions: Decisions
    plan: TrimPlan
    trim: list[Item]
    after_trim: dict[Target, int]
    waiting: list[InboxEntry]
    problems: list[Problem]
    record: AgentHistory
    watched: list[Alert]  # about the agent's changes

    @property
    def held(self) -> int:
        """How many proposals and staged writes wait, repeats included."""
        return sum(max(len(entry.records), 1) for entry in self.waiting)

    @property
    def timeline(self) -> list[Change | Event]:
        return timeline(self.record.events, self.changes)


class Topic(StrEnum):
    """Where a need is dealt with."""

    TRIM = "trim"
    SKILLS = "skills"
    MERGES = "merges"
    INBOX = "inbox"
    HISTORY = "history"
    AUDIT = "audit"
    CURATOR = "curator"
    PROBLEMS = "problems"


class Need(Struct, frozen=True):
    urgent: bool
    text: str
    topic: Topic
    focus: Item | str | None = None  # the item to go to, or a filter to apply


def take_survey(workspace: Workspace, snapshot: Snapshot | None = None) -> Survey:
    """`snapshot` is one that was taken a moment ago."""
    unrecorded = record_versions(workspace)
    snapshot, history = with_last_uses(workspace, snapshot or workspace.snapshot()), workspace.history()
    decisions, faults = load_decisions(workspace)
    items = items_of(plan := plan_for(workspace, snapshot), snapshot)
    after = forecast_sizes(workspace.host, snapshot, items).after
    problems = [*workspace.problems(snapshot, history), *faults, *unrecorded]
    record = AgentHistory(workspace)
    watched = [
        alert
        for alert in watch(workspace, snapshot, record.events, history.changes)
        if alert.finding.id not in decisions.dismissed
    ]
    return Survey(
        snapshot,
        history.changes,
        decisions,
        plan,
        items,
        after,
        waiting(workspace, snapshot),
        problems,
        record,
        watched,
    )


def with_snapshot(workspace: Workspace, survey: Survey, snapshot: Snapshot) -> Survey:
    """The survey with a newer snapshot, to show at once while the next whole survey is taken."""
    snapshot = with_last_uses(workspace, snapshot)
    if snapshot.memory == survey.snapshot.memory:
        return replace(survey, snapshot=snapshot)
    items = items_of(plan := plan_for(workspace, snapshot), snapshot)
    after = forecast_sizes(workspace.host, snapshot, items).after
    return replace(survey, snapshot=snapshot, plan=plan, trim=items, after_trim=after)


def audit_of(workspace: Workspace, survey: Survey, scanner: DiskScanner, dismissed: bool = False) -> list[Alert]:
    """Reads every skill's files. With `dismissed`, those alerts are listed too."""
    snapshot = survey.snapshot
    watched = watch(workspace, snapshot, survey.record.events, survey.changes) if dismissed else survey.watched
    alerts = in_time(
        workspace, snapshot, [*watched, *alerts_in(workspace, snapshot, survey.trim, scanner.home(workspace, snapshot))]
    )
    return [alert for alert in alerts if dismissed or alert.finding.id not in survey.decisions.dismissed]


def needs(survey: Survey, groups: Sequence[Group], alerts: Sequence[Alert]) -> list[Need]:
    """Most pressing first. Only things that the operator can act on: a full file of needed rules is not one."""
    return sorted(
        [*_in_memory(survey), *_alarms(survey, alerts), *_elsewhere(survey, groups)], key=lambda need: not need.urgent
    )


def _in_memory(survey: Survey) -> Iterator[Need]:
    if secrets := [item for item in survey.trim if item.kind == Kind.SECRET and item.acts]:
        yield Need(True, f"{count(len(secrets), 'credential')} in memory", Topic.TRIM, secrets[0])
    for file in survey.snapshot.memory:
        if file.chars is None:
            continue
        cuts = [
            i
            for i in survey.trim
            if i.acts and isinstance(i.intent, EntryIntent) and i.intent.entry.target is file.target
        ]
        if file.unseen:
            hidden = (i for i in survey.trim if isinstance(i.intent, EntryIntent) and file.hides(i.intent.entry.text))
            yield Need(True, f"The model never sees {file.unseen_words} of {file.name}", Topic.TRIM, next(hidden, None))
        if file.strays:
            yield Need(False, f"{file.name}: {file.strays}", Topic.AUDIT)
        pressure, freed = file.pressure, file.chars - survey.after_trim[file.target]
        if cuts and freed > 0:
            text = f"{file.name}: a trim frees {freed:,} chars"
            yield Need(pressure in (Pressure.SOFT, Pressure.HARD), text, Topic.TRIM, cuts[0])
        elif pressure is Pressure.HARD and not file.unseen:
            yield Need(
                True,
                f"{file.name} is {file.chars - file.budget.limit:,} over its cap: the agent cannot add to it",
                Topic.TRIM,
            )
    for item in survey.trim:
        if not isinstance(item.intent, EntryIntent):
            yield Need(True, "A memory file is misread by the agent: repair it", Topic.TRIM, item)
    if conflicts := [item for item in survey.trim if item.kind == Kind.CONFLICT]:
        yield Need(False, f"{len(conflicts)} memory entries disagree", Topic.TRIM, conflicts[0])


def _alarms(survey: Survey, alerts: Sequence[Alert]) -> Iterator[Need]:
    for finding in (alert.finding for alert in survey.watched):
        yield Need(True, headline(finding), Topic.AUDIT, finding.id)
    memory = {file.where for file in survey.snapshot.memory}  # its secrets and its size are listed already
    rest = (alert.finding for alert in alerts if not alert.events and alert.finding.rule not in CAPACITY)
    if high := [
        finding
        for finding in rest
        if finding.severity is Severity.HIGH and not (finding.rule == SECRET and finding.path in memory)
    ]:
        yield Need(True, f"{count(len(high), 'high finding')} to review", Topic.AUDIT, high[0].id)


def _elsewhere(survey: Survey, groups: Sequence[Group]) -> Iterator[Need]:
    if any(change.outcome in (Outcome.UNFINISHED, Outcome.NEEDS_ATTENTION) for change in survey.changes):
        yield Need(True, "An interrupted change needs attention", Topic.HISTORY)
    if survey.problems:
        yield Need(
            True,
            f"{count(len(survey.problems), 'problem')} with files, first {survey.problems[0].path}",
            Topic.PROBLEMS,
        )
    yield from _for_the_curator(survey.snapshot)
    if survey.waiting:
        days = max((survey.snapshot.taken - survey.waiting[0].created).days, 0)
        oldest = f"oldest {count(days, 'day')}" if days else "from today"
        yield Need(days >= _NEGLECTED, f"{survey.held:,} waiting, {oldest}", Topic.INBOX)
    if mergeable := sum(group.mergeable for group in groups):
        yield Need(False, f"{count(mergeable, 'group')} of overlapping skills", Topic.MERGES)
    if remark := survey.snapshot.index_remark:
        yield Need(False, f"The skills index is over its budget: {remark}", Topic.SKILLS)
    for label, trouble in (
        ("same name", "share a name"),
        ("shadowed", "shadowed by a namesake"),
        ("look-alike", "read the same in the index"),
    ):
        if affected := sum(any(remark.label == label for remark in skill.remarks) for skill in survey.snapshot.skills):
            yield Need(False, f"{count(affected, 'skill')} {trouble}", Topic.SKILLS, label)


def _for_the_curator(snapshot: Snapshot) -> Iterator[Need]:
    curator = snapshot.curator
    wrong = [mismatch for mismatch in snapshot.mismatches if not mismatch.doubtful]
    if any(mismatch.fix is Fix.REBUILD for mismatch in wrong):
        yield Need(True, "The usage file is damaged: recover its pins", Topic.CURATOR, "records")
    elif wrong:
        yield Need(False, f"{count(len(wrong), 'usage record')} to repair", Topic.CURATOR, "records")
    if curator.pause is Pause.NONE and (
        exposed := [skill.ageing.by_host for skill in snapshot.skills if skill.ageing.by_host]
    ):
        soon = any(
            transition.state is State.ARCHIVED and transition.at <= max(curator.due or transition.at, snapshot.taken)
            for transition in exposed
        )
        yield Need(soon, f"{count(len(exposed), 'skill')} at risk without a pin", Topic.CURATOR, "at risk")
    if curator.pause is not Pause.ALL and not curator.obstacle and (changes := due(snapshot)):
        yield Need(False, f"{count(len(changes), 'skill')} due for a curator pass", Topic.CURATOR, "pass")
