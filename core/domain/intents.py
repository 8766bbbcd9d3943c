"""What a proposal asks for. An intent is bound to content and carries its preconditions.

These records are stored, so a tag or a field name is part of the state format.
"""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from trimtab.core.domain.memory import Entry, Target


class Verdict(StrEnum):
    KEEP = "KEEP"
    TRIM = "TRIM"
    MOVE = "MOVE"
    REMOVE = "REMOVE"


class Place(StrEnum):
    """The tiers below a memory file."""

    NEW_SKILL = "new-skill"
    SKILL = "skill"
    TOPIC = "topic"
    HANDOFF = "handoff"
    USER = "user"


class Destination(Struct, frozen=True):
    """`name` is a new skill's name, an existing skill's path, or a topic."""

    place: Place
    name: str = ""

    def __str__(self) -> str:
        return f"{self.place}:{self.name}" if self.name else self.place.value


class SkillRef(Struct, frozen=True):
    """A skill as it was when the proposal was made."""

    path: str
    digest: str
    last_activity: datetime | None = None


class KeepEntry(Struct, frozen=True, tag="keep"):
    entry: Entry


class TrimEntry(Struct, frozen=True, tag="trim"):
    entry: Entry
    new_text: str


class MoveEntry(Struct, frozen=True, tag="move"):
    """`pointer` takes the entry's place."""

    entry: Entry
    destination: Destination
    pointer: str | None = None


class RemoveEntry(Struct, frozen=True, tag="remove"):
    """Holds only while the `survivor` stays, and the `covered_by` skill still says the same."""

    entry: Entry
    survivor: Entry | None = None
    covered_by: SkillRef | None = None


class RestoreEntry(Struct, frozen=True, tag="restore"):
    """Bring an entry back, in place of `stand_in` if that is still there."""

    entry: Entry
    stand_in: str | None = None


class RepairMemory(Struct, frozen=True, tag="repair"):
    """Rewrite a file's layout so that the host reads the entries that we do."""

    target: Target


class TextFile(Struct, frozen=True, tag="text"):
    """Paths in these three records are relative to the survivor's folder."""

    path: str
    text: str
    mode: int = 0o644


class CopiedFile(Struct, frozen=True, tag="copy"):
    path: str
    skill: str
    source: str


class LinkedFile(Struct, frozen=True, tag="link"):
    path: str
    target: str


MergedFile = TextFile | CopiedFile | LinkedFile


class MergeSkills(Struct, frozen=True, tag="merge"):
    """Write `files` into the survivor, hand it the usage history, and archive the absorbed."""

    survivor: SkillRef
    absorbed: tuple[SkillRef, ...]
    files: tuple[MergedFile, ...]
    lost_lines: tuple[str, ...] = ()


class UndoChange(Struct, frozen=True, tag="undo"):
    change: str


EntryIntent = KeepEntry | TrimEntry | MoveEntry | RemoveEntry
Intent = EntryIntent | RestoreEntry | RepairMemory | MergeSkills | UndoChange

_VERDICTS = {
    KeepEntry: Verdict.KEEP,
    TrimEntry: Verdict.TRIM,
    MoveEntry: Verdict.MOVE,
    RemoveEntry: Verdict.REMOVE,
}


def verdict_of(intent: EntryIntent) -> Verdict:
    return _VERDICTS[type(intent)]


def left_behind(intent: EntryIntent) -> str | None:
    """The text that takes the entry's place, if any does."""
    if isinstance(intent, TrimEntry):
        return intent.new_text
    return intent.pointer if isinstance(intent, MoveEntry) else None
