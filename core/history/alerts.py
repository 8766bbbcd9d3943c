"""The agent's changes that the operator should hear of: a mass loss, and a change to a pinned skill."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from msgspec import Struct

from trimtab.core.domain.change import Change
from trimtab.core.domain.findings import Finding, Severity
from trimtab.core.domain.intents import PinSkill, RevertFiles
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.events import Event, EventKind
from trimtab.core.history.revert import archived_copy, stands
from trimtab.core.safety.scanner import new_finding
from trimtab.core.workspace import Workspace

_AT_LEAST, _SHARE, _ALWAYS = 3, 0.3, 10  # a loss is this many and this share of what there was, or the last figure
_TOGETHER = timedelta(hours=1)


class Alert(Struct, frozen=True):
    """What mends it is `items`, or taking back the `events`."""

    finding: Finding
    items: tuple[Item, ...] = ()
    events: tuple[Event, ...] = ()


def watch(workspace: Workspace, snapshot: Snapshot, events: Sequence[Event], changes: Sequence[Change]) -> list[Alert]:
    return [*_losses(workspace, snapshot, events), *_pinned(workspace, snapshot, events, changes)]


def headline(finding: Finding) -> str:
    place = finding.path.removesuffix(f"/{SKILL_FILE}").rpartition("/")[2]
    lost = finding.rule == "mass-loss"
    return f"{place}: {finding.message.partition(',')[0]}" if lost else f"Pinned {place} has changed"


def _losses(workspace: Workspace, snapshot: Snapshot, events: Sequence[Event]) -> Iterator[Alert]:
    """A loss counts for as long as enough of it is missing. Skills that went to the archive are not lost."""
    for target in (*(file.target for file in snapshot.memory if not file.problem), None):
        bursts: list[list[Event]] = []
        for event in (
            event for event in events if event.target is target and event.what in (EventKind.REMOVED, EventKind.GONE)
        ):
            if not bursts or event.seen - bursts[-1][-1].seen > _TOGETHER:
                bursts.append([])
            bursts[-1].append(event)
        for burst in (burst for burst in bursts if len(burst) >= min(max(_AT_LEAST, burst[0].among * _SHARE), _ALWAYS)):
            lost = {(event.path, event.before): event for event in burst if not archived_copy(snapshot, event)}
            missing = [event for event in lost.values() if stands(workspace, snapshot, event)]
            if len(missing) >= _AT_LEAST:
                first, noun = burst[0], "entries" if target else "skills"
                path = first.path if target else workspace.host.layout.skills_folder
                message = (
                    f"{len(missing):,} of {max(first.among, len(lost)):,} {noun} went at once, and not through Trimtab."
                )
                yield Alert(new_finding("mass-loss", Severity.HIGH, path, message, first.id), events=tuple(missing))


def _pinned(
    workspace: Workspace, snapshot: Snapshot, events: Sequence[Event], changes: Sequence[Change]
) -> Iterator[Alert]:
    """Pinning a skill counts as having reviewed it."""
    done = [(change.at, item.intent) for change in changes if change.in_effect for item in change.items]
    pinned_at = {intent.path: at for at, intent in done if isinstance(intent, PinSkill)}
    reverted = {step for _, intent in done if isinstance(intent, RevertFiles) for step in intent.steps}
    for skill in (skill for skill in snapshot.skills if skill.live and skill.pinned):
        folder, since = workspace.host.places.stored(skill.key), pinned_at.get(skill.path)
        own = (event for event in events if event.path == folder and event.what is EventKind.CHANGED)
        later = (event for event in own if not since or event.at > since)
        if edits := [
            event for event in later if not reverted.issuperset(event.steps) and stands(workspace, snapshot, event)
        ]:
            unguarded = " A pin does not stop the agent's edits until `trimtab hook` is set up."
            lock = unguarded if snapshot.edit_lock is False else ""
            message = f"The pinned skill {skill.name} has changed since you reviewed it.{lock}"
            finding = new_finding("pinned-changed", Severity.HIGH, f"{folder}/{SKILL_FILE}", message, edits[-1].id)
            yield Alert(finding, events=tuple(edits))
