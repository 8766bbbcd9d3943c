"""Show one of the agent's changes, trace it to its conversation, and take it back."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice
from pathlib import PurePosixPath

from trimtab.core.changes.differences import Difference, differences
from trimtab.core.changes.proposal_store import numbered
from trimtab.core.curator.archive import Archive
from trimtab.core.domain.change import Change
from trimtab.core.domain.conversations import Call
from trimtab.core.domain.errors import Outdated, Refused, Unreadable
from trimtab.core.domain.intents import Intent, RemoveEntry, RestoreEntry, RevertFiles
from trimtab.core.domain.memory import Entry
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.staged import Act, EntryWrite, SkillWrite
from trimtab.core.domain.steps import MakeFolder
from trimtab.core.history.events import Event, EventKind
from trimtab.core.journal.steps import StepStatus, step_status
from trimtab.core.skills.package import text_hash
from trimtab.core.workspace import Workspace

_SOURCE = "revert"
_SLACK = timedelta(minutes=10)  # Hermes can store a turn's messages well after its tools have run


def files_of(workspace: Workspace, event: Event) -> tuple[Difference, ...]:
    if event.target:
        return (Difference(event.path, f"entry {event.what}", event.before, event.after),)
    return differences(event.steps, workspace.blob)


def source_of(workspace: Workspace, event: Event) -> Call | None:
    """The latest tool call in the event's time that asked for it. A background review leaves none."""
    try:
        calls = workspace.host.transcripts.calls(event.since - _SLACK, event.seen + _SLACK)
    except Unreadable:
        return None
    matching = (call for call in calls if any(_asked_for(write, event) for write in call.writes))
    return min(matching, key=lambda call: abs(call.at - event.at), default=None)


def stands(workspace: Workspace, snapshot: Snapshot, event: Event) -> bool:
    """Whether there is still something to take back."""
    if event.target:
        entries = snapshot.file(event.target).entries
        return event.before not in entries if event.before else event.after in entries
    if event.what is EventKind.GONE:
        return not any(skill.live and skill.folder.name == event.name for skill in snapshot.skills)
    return any(step_status(workspace.state.disk, step) is not StepStatus.PENDING for step in event.steps)


def undone_ids(events: Sequence[Event], changes: Sequence[Change]) -> set[str]:
    """Each revert that is in effect took back the latest event before it of which it is the inverse."""
    found = set[str]()
    for change in (change for change in changes if change.in_effect and change.source == _SOURCE):
        for item in change.items:
            earlier = (event for event in reversed(events) if event.seen <= change.at and event.id not in found)
            found.update(islice((event.id for event in earlier if _inverse(event) == item.intent), 1))
    return found


def archived_copy(snapshot: Snapshot, event: Event) -> Skill | None:
    """The skill that was taken away, if it went to the archive."""
    was = next((step.before for step in event.steps if step.path == f"{event.path}/{SKILL_FILE}"), None)
    if event.what is not EventKind.GONE or was is None:
        return None
    copies = [skill for skill in snapshot.skills if not skill.live and skill.folder.name.startswith(event.name)]
    return next(
        (skill for skill in copies if text_hash(skill) == was.blob),
        next((skill for skill in copies if skill.folder.name == event.name), None),
    )


def propose_revert(workspace: Workspace, snapshot: Snapshot, events: Sequence[Event]) -> Proposal:
    """The events are all of entries, or all of skills, and come oldest first."""
    if not any(event.target or event.steps for event in events):
        raise Refused("The agent's own log has no files for this change, so it cannot be undone.")
    if not (standing := [event for event in events if stands(workspace, snapshot, event)]):
        raise Outdated("That has been undone already, or has changed again since.")
    if len(standing) == 1 and (copy := archived_copy(snapshot, standing[0])):
        above = workspace.host.places.locate(standing[0].path).parent
        category = str(above.relative_to(copy.base)) if above.is_relative_to(copy.base) else None
        return Archive(workspace, snapshot).propose_restore([copy], category)
    asked = [(_inverse(event), "revert", f"Revert: {event.summary}") for event in standing]
    return numbered(workspace, _SOURCE, asked)


def _inverse(event: Event) -> Intent:
    if event.target:
        entry = Entry(event.target, event.before or event.after)
        setting = event.earlier.setting(event.before) if event.earlier else ""
        return RestoreEntry(entry, event.after or None, setting) if event.before else RemoveEntry(entry)
    return RevertFiles((*map(MakeFolder, sorted(set(_new_folders(event)))), *event.steps))


def _new_folders(event: Event) -> Iterator[str]:
    """Those that would be left empty."""
    for step in event.steps:
        above = PurePosixPath(step.path).parents if step.before is None else ()
        yield from (str(folder) for folder in above if folder.is_relative_to(event.path))


def _asked_for(write: EntryWrite | SkillWrite, event: Event) -> bool:
    if isinstance(write, SkillWrite):
        removes = write.act in (Act.DELETE, Act.ARCHIVE)
        is_about_it = event.target is None and write.skill.rpartition("/")[2] == event.name
        return is_about_it and removes == (event.what is EventKind.GONE)
    if write.target is not event.target:
        return False
    if write.act is Act.PATCH and (whole := event.after or event.before) in (write.text if event.after else write.old):
        return whole not in (write.old if event.after else write.text)  # a file tool quotes more than the entry
    return (
        bool(write.text) and write.text in event.after if event.after else bool(write.old) and write.old in event.before
    )
