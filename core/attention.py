"""What needs the operator: the one source for `status`, `homes` and the Overview. It is quick to load and to run."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from trimtab.core.changes.decisions import Decisions, load_decisions
from trimtab.core.changes.proposal_store import waiting_ids
from trimtab.core.curator.passes import due
from trimtab.core.domain.change import Change
from trimtab.core.domain.curator import Fix, Pause
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.skills import State
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.history.alerts import Alert, headline, watch
from trimtab.core.history.events import AgentHistory
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace

_NEGLECTED = 7  # days
_CLASHES = {
    "same name": "share a name",
    "shadowed": "shadowed by a namesake",
    "look-alike": "read the same in the index",
}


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
    focus: Item | str | None = None  # the item or entry to go to, or a filter to apply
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


def take_glance(workspace: Workspace, snapshot: Snapshot) -> Glance:
    history, record, staged = workspace.history(), AgentHistory(workspace), workspace.staged()
    decisions, faults = load_decisions(workspace)
    problems = [*workspace.problems(snapshot, history), *faults]
    alerts = watch(workspace, snapshot, record.events, history.changes)
    watched = [alert for alert in alerts if alert.finding.id not in decisions.dismissed]
    held, oldest = len(waiting_ids(workspace)) + len(staged), staged[0].created if staged else None
    return Glance(snapshot, history.changes, decisions, problems, record, watched, held, oldest)


def needs(glance: Glance, *first: Need) -> list[Need]:
    """Most pressing first. Only things that the operator can act on: a full file of needed rules is not one."""
    found = (*first, *_in_memory(glance.snapshot), *_elsewhere(glance), *_for_the_curator(glance.snapshot))
    return sorted(found, key=lambda need: (not need.grave, not need.urgent))


def _in_memory(snapshot: Snapshot) -> Iterator[Need]:
    for file in (file for file in snapshot.memory if file.chars is not None):
        if file.unloaded and file.entries:
            unmeant, text = not file.unloaded.chosen, f"{file.name} is not loaded: {file.unloaded.reason}"
            yield Need(unmeant, text, Topic.TRIM, grave=unmeant)
        if file.withheld and file.enabled:
            entries = count(len(file.withheld), "entry", "entries")
            yield Need(True, f"The host's filter keeps {entries} of {file.name} from the model", Topic.AUDIT)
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
        oldest = f", oldest {count(days, 'day')}" if days else ""
        yield Need(days >= _NEGLECTED, f"{glance.held:,} waiting{oldest}", Topic.INBOX)
    if snapshot.index_remark:
        yield Need(False, f"The skills index is over its budget: {snapshot.index_remark}", Topic.SKILLS)
    labels = Counter(remark.label for skill in snapshot.skills for remark in skill.remarks)
    for label, trouble in _CLASHES.items():
        if labels[label]:
            yield Need(False, f"{count(labels[label], 'skill')} {trouble}", Topic.SKILLS, label)


def _for_the_curator(snapshot: Snapshot) -> Iterator[Need]:
    curator = snapshot.curator
    wrong = [mismatch for mismatch in snapshot.mismatches if not mismatch.doubtful]
    if any(mismatch.fix is Fix.REBUILD for mismatch in wrong):
        yield Need(True, "The usage file is damaged: recover its pins", Topic.CURATOR, "records")
    elif wrong:
        yield Need(False, f"{count(len(wrong), 'usage record')} to repair", Topic.CURATOR, "records")
    exposed = [skill.ageing.by_host for skill in snapshot.skills if skill.ageing.by_host]
    if exposed and curator.pause is Pause.NONE:
        soon = any(
            transition.state is State.ARCHIVED and transition.at <= max(curator.due or transition.at, snapshot.taken)
            for transition in exposed
        )
        yield Need(soon, f"{count(len(exposed), 'skill')} at risk without a pin", Topic.CURATOR, "at risk")
    if curator.pause is not Pause.ALL and not curator.obstacle and (changes := due(snapshot)):
        yield Need(False, f"{count(len(changes), 'skill')} due for a curator pass", Topic.CURATOR, "pass")
