"""What needs the operator: the one source for `status`, `homes` and the Overview. It is quick to load and to run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from trimtab.core.changes.decisions import Decisions, load_decisions
from trimtab.core.changes.proposal_store import waiting_ids
from trimtab.core.curator.passes import due
from trimtab.core.domain.change import Change
from trimtab.core.domain.conversations import RefusedSave
from trimtab.core.domain.curator import Fix, Pause
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.memory import Pressure
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.skills import State
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.history.alerts import Alert, headline, watch
from trimtab.core.history.events import AgentHistory
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace

_NEGLECTED = 7  # days
_CLASHES = {
    "same name": "share a name",
    "shadowed": "hidden by another of the same name",
    "look-alike": "look alike to the model",
}


class Topic(StrEnum):
    """Where a need is dealt with."""

    TRIM = "trim"
    SKILLS = "skills"
    MERGES = "merges"
    INBOX = "inbox"
    HISTORY = "history"
    AUDIT = "audit"
    NEXT_PASS = "next pass"
    RECORDS = "records"
    REFUSED_SAVE = "refused save"
    PROBLEMS = "problems"


class Need(Struct, frozen=True):
    urgent: bool
    text: str
    topic: Topic
    focus: Item | RefusedSave | str | None = None  # what to go to, or a filter to apply
    grave: bool = False  # the agent is losing what it learns, or a credential is exposed


class Glance(Struct, frozen=True):
    """What can be known of a home without planning a trim or reading inside its skills."""

    snapshot: Snapshot
    changes: tuple[Change, ...]
    decisions: Decisions
    problems: list[Problem]
    record: AgentHistory
    watched: list[Alert]  # about the agent's changes, and not dismissed
    held: int  # how many proposals and staged writes wait, repeats included
    oldest_waiting: datetime | None  # of the staged writes
    refused: list[RefusedSave]  # not saved since, and not dismissed


def take_glance(workspace: Workspace, snapshot: Snapshot) -> Glance:
    history, record, staged = workspace.history(), AgentHistory(workspace), workspace.staged()
    decisions, faults = load_decisions(workspace)
    problems = [*workspace.problems(snapshot, history), *faults]
    alerts = watch(workspace, snapshot, record.recorded, history.changes)
    watched = [alert for alert in alerts if alert.finding.id not in decisions.dismissed]
    held, oldest = len(waiting_ids(workspace)) + len(staged), staged[0].created if staged else None
    refused = standing_refusals(workspace, snapshot, history.changes, decisions)
    return Glance(snapshot, history.changes, decisions, problems, record, watched, held, oldest, refused)


def standing_refusals(
    workspace: Workspace, snapshot: Snapshot, changes: Sequence[Change], decisions: Decisions
) -> list[RefusedSave]:
    try:
        attempts = workspace.host.transcripts.save_attempts()
    except Unreadable:
        return []  # whatever lists the conversations reports it
    if not any(attempt.refused for attempt in attempts):
        return []
    from trimtab.core.inbox.refused_saves import refused_saves  # its word lists are slow to load

    return [refused for refused in refused_saves(attempts, snapshot, changes) if refused.id not in decisions.dismissed]


def needs(glance: Glance, *first: Need) -> list[Need]:
    """Most pressing first. Only things that the operator can act on: a full file of needed rules is not one."""
    refusals = (
        Need(
            True, f"Memory was too full to save “{excerpt(save.write.text, 200)}”", Topic.REFUSED_SAVE, save, grave=True
        )
        for save in glance.refused
    )
    found = (*refusals, *first, *_in_memory(glance.snapshot), *_elsewhere(glance), *_for_the_curator(glance.snapshot))
    return sorted(found, key=lambda need: (not need.grave, not need.urgent))


def _in_memory(snapshot: Snapshot) -> Iterator[Need]:
    for file in (file for file in snapshot.memory if file.chars is not None):
        if file.pressure is Pressure.HARD and not file.unseen:
            over = f"{file.name} is {(file.chars or 0) - file.budget.limit:,} over its cap: the agent cannot add to it"
            yield Need(True, over, Topic.TRIM, grave=True)
        if file.unloaded and file.entries:
            unmeant, text = not file.unloaded.chosen, f"{file.name} is not loaded: {file.unloaded.reason}"
            yield Need(unmeant, text, Topic.TRIM, grave=unmeant)
        if file.withheld and file.enabled:
            entries = count(len(file.withheld), "entry", "entries")
            yield Need(True, f"The agent's safety filter keeps {entries} of {file.name} from the model", Topic.AUDIT)
        for path, reason in file.passed_over.items():
            yield Need(False, f"The agent does not read {path}: {reason}", Topic.TRIM)
        if file.unseen and file.enabled:
            first = next(filter(file.hides, file.entries), None)
            yield Need(True, f"The model never sees {file.unseen_words} of {file.name}", Topic.TRIM, first, grave=True)
        if file.strays:
            yield Need(False, f"{file.name}: {file.strays}", Topic.AUDIT)


def _elsewhere(glance: Glance) -> Iterator[Need]:
    snapshot = glance.snapshot
    for finding in (alert.finding for alert in glance.watched):
        yield Need(True, headline(finding), Topic.AUDIT, finding.id, grave=True)
    if glance.held:
        days = max((snapshot.taken - (glance.oldest_waiting or snapshot.taken)).days, 0)
        oldest = f", the oldest for {count(days, 'day')}" if days else ""
        yield Need(days >= _NEGLECTED, f"{count(glance.held, 'change')} waiting for you{oldest}", Topic.INBOX)
    if snapshot.index_remark:
        yield Need(False, f"The skills index is over its budget: {snapshot.index_remark}", Topic.SKILLS)
    labels = Counter(remark.label for skill in snapshot.skills for remark in skill.remarks)
    for label, trouble in _CLASHES.items():
        if labels[label]:
            yield Need(False, f"{count(labels[label], 'skill')} {trouble}", Topic.SKILLS, label)


def _for_the_curator(snapshot: Snapshot) -> Iterator[Need]:
    curator = snapshot.curator
    if any(mismatch.fix is Fix.REBUILD and not mismatch.doubtful for mismatch in snapshot.mismatches):
        yield Need(True, "The usage file is damaged: recover its pins", Topic.RECORDS)
    exposed = [skill.ageing.by_host for skill in snapshot.skills if skill.ageing.by_host]
    if exposed and curator.pause is Pause.NONE:
        soon = any(
            transition.state is State.ARCHIVED and transition.at <= max(curator.due or transition.at, snapshot.taken)
            for transition in exposed
        )
        text = f"The agent may archive {count(len(exposed), 'skill')} still in use"
        yield Need(soon, text, Topic.NEXT_PASS, "at risk")
    if curator.pause is not Pause.ALL and not curator.obstacle and (changes := due(snapshot)):
        archived = sum(transition.state is State.ARCHIVED for _, transition in changes)
        if archived:  # to be marked stale changes nothing for the agent
            yield Need(False, f"{count(archived, 'idle skill')} due to be archived", Topic.NEXT_PASS)
