"""Which of Trimtab's changes the journal may let go: those that took nothing away, and that nothing is read from."""

from collections.abc import Iterator, Sequence

from trimtab.core.changes.summary import EDITED
from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.intents import (
    AddEntry,
    AdoptSkill,
    AgeSkill,
    ClearRecord,
    Intent,
    PauseCurator,
    PinSkill,
    Place,
    RecordPass,
    SetLimit,
    SwitchSkill,
)
from trimtab.core.domain.skills import State
from trimtab.core.domain.steps import PutFile


def routine_changes(changes: Sequence[Change]) -> list[Change]:
    """An undo stays with what it undid. So does the latest write to each file, and each skill's latest pin."""
    latest = {subject: change.id for change in changes if change.in_effect for subject in _subjects(change)}
    needed = {*latest.values(), *(change.undoes for change in changes)}
    return [change for change in changes if change.id not in needed and _took_nothing(change)]


def _took_nothing(change: Change) -> bool:
    """A staged write that was rejected or edited has the last copy of what it said in its record."""
    kept = (item for item in change.items if not isinstance(item.intent, ClearRecord) or item.reason.startswith(EDITED))
    intents = [item.intent for item in kept]
    is_harmless = change.outcome is Outcome.APPLIED and bool(intents) and all(map(_is_routine, intents))
    return is_harmless or change.outcome is Outcome.ROLLED_BACK


def _is_routine(intent: Intent) -> bool:
    """The journal is what tells who made a skill, and where an archived one came from."""
    if isinstance(intent, AddEntry):
        return not intent.destination or intent.destination.place is not Place.NEW_SKILL
    if isinstance(intent, AgeSkill):
        return intent.to is not State.ARCHIVED
    return isinstance(intent, RecordPass | PinSkill | AdoptSkill | PauseCurator | SetLimit | SwitchSkill)


def _subjects(change: Change) -> Iterator[tuple[str, str]]:
    yield from (("file", step.path) for step in change.steps if isinstance(step, PutFile) and step.after)
    yield from (("pin", item.intent.path) for item in change.items if isinstance(item.intent, PinSkill))
