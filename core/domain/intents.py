"""What a proposal asks for. An intent is bound to content and carries its preconditions.

These records are stored, so a tag or a field name is part of the state format.
"""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from trimtab.core.domain.curator import Fix, Pause
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.skills import State
from trimtab.core.domain.steps import Step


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
    """`pointer` takes the entry's place: what leads to it, and any rule of it that stays.

    The entry arrives whole, so that it reads as it did. `carried` goes in its stead if a secret had to be cut out.
    `about` says what it is and when to read it, for an index line or a new skill's description.
    """

    entry: Entry
    destination: Destination
    pointer: str | None = None
    about: str = ""
    carried: str | None = None


class Passage(Struct, frozen=True):
    """Some words of a file that the agent loads on every turn."""

    path: str
    text: str


class RemoveEntry(Struct, frozen=True, tag="remove"):
    """Holds only while the `survivor` stays, the `covered_by` skill is the same, and the `said_in` passage is loaded.

    If it is `combined`, the survivor's new wording takes in its facts.
    """

    entry: Entry
    survivor: Entry | None = None
    covered_by: SkillRef | None = None
    said_in: Passage | None = None
    combined: bool = False


class RestoreEntry(Struct, frozen=True, tag="restore"):
    """Bring an entry back, in place of `stand_in` if that is still there. Its `setting` has its headings.

    The `section` that holds it is taken out of the `note`.
    """

    entry: Entry
    stand_in: str | None = None
    setting: str = ""
    note: Destination | None = None
    section: str = ""


class AddEntry(Struct, frozen=True, tag="add"):
    """With a `destination`, the text goes there, and memory gets only the `pointer`."""

    entry: Entry
    destination: Destination | None = None
    pointer: str | None = None


class ReplaceEntry(Struct, frozen=True, tag="replace"):
    entry: Entry
    new_text: str


class RepairMemory(Struct, frozen=True, tag="repair"):
    """Rewrite a file's layout so that the host reads the entries that we do."""

    target: Target


class SetLimit(Struct, frozen=True, tag="limit"):
    """Change a memory file's cap in the host's config. Holds only while the cap is still `was`."""

    target: Target
    was: int
    chars: int


class TextFile(Struct, frozen=True, tag="text"):
    """Paths in these five records are relative to the folder of the skill that is written."""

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


class DataFile(Struct, frozen=True, tag="data"):
    path: str
    data: bytes
    mode: int = 0o644


class RemovedFile(Struct, frozen=True, tag="removed"):
    path: str


SkillFile = TextFile | CopiedFile | LinkedFile | DataFile | RemovedFile


class Holder(StrEnum):
    JOB = "cron job"
    SKILL = "skill"
    MEMORY = "memory"


class Reference(Struct, frozen=True):
    """Something that points at a skill which is leaving. It is rewritten unless `left` says why not.

    `where` is a job's name, a skill's path or a memory target; `part` the job's id, the skill's file or the entry.
    """

    skill: str
    holder: Holder
    where: str
    part: str = ""
    left: str | None = None
    new_text: str | None = None  # the entry's


class MergeSkills(Struct, frozen=True, tag="merge"):
    """Write `files` into the survivor, hand it the usage history, and archive the absorbed."""

    survivor: SkillRef
    absorbed: tuple[SkillRef, ...]
    files: tuple[SkillFile, ...]
    lost_lines: tuple[str, ...] = ()
    renamed: dict[str, dict[str, str]] = {}  # by absorbed skill, the files that have another name in the survivor
    references: tuple[Reference, ...] = ()
    umbrella: bool = False  # the survivor is a new skill, so it has no digest
    rewritten: bool = False  # the survivor's own text is reworded, so a copy of it goes to the archive too


class WriteSkill(Struct, frozen=True, tag="write"):
    """Create a skill or, with the `digest` that its folder has now, change one."""

    path: str
    digest: str | None
    files: tuple[SkillFile, ...]
    by_agent: bool = False  # a new skill that the host's curator is to manage


class ArchiveSkill(Struct, frozen=True, tag="archive"):
    skill: SkillRef
    references: tuple[Reference, ...] = ()


class DeleteSkill(Struct, frozen=True, tag="delete"):
    skill: SkillRef
    references: tuple[Reference, ...] = ()


class RestoreSkill(Struct, frozen=True, tag="unarchive"):
    skill: SkillRef
    to: str


class AgeSkill(Struct, frozen=True, tag="age"):
    """One transition of a curator pass. Holds only while it is still due."""

    skill: SkillRef
    name: str
    was: State
    to: State


class RecordPass(Struct, frozen=True, tag="pass"):
    """Stamp the host's last run, and start the clocks of these skills. It goes with any choice of a pass's items."""

    unrecorded: tuple[str, ...] = ()


class PinSkill(Struct, frozen=True, tag="pin"):
    path: str
    pinned: bool


class SwitchSkill(Struct, frozen=True, tag="switch"):
    """Disable a skill, or enable it again, in the host's config. Its files stay where they are."""

    path: str
    enabled: bool


class AdoptSkill(Struct, frozen=True, tag="adopt"):
    path: str


class PauseCurator(Struct, frozen=True, tag="pause"):
    pause: Pause


class MendRecord(Struct, frozen=True, tag="mend"):
    """Holds only while the record still disagrees with the disk in this way."""

    key: str
    fix: Fix
    into: str = ""
    doubtful: bool = False


class RebuildRecords(Struct, frozen=True, tag="rebuild"):
    """Replace the damaged usage file that has this digest."""

    digest: str
    text: str


class RedactSecret(Struct, frozen=True, tag="redact"):
    """Put a variable's name in place of the secret with this id. `digest` is that of its lines in the `files`."""

    secret: str
    variable: str
    files: tuple[str, ...]
    digest: str
    notes: tuple[str, ...] = ()  # what the operator has still to do


class ClearRecord(Struct, frozen=True, tag="clear"):
    """Delete the host's record of a staged write. With a `fault`, the write cannot be carried out."""

    path: str
    digest: str
    fault: str = ""
    outdated: bool = False


class RevertFiles(Struct, frozen=True, tag="revert"):
    """Take back these steps, which somebody else made."""

    steps: tuple[Step, ...]


class UndoChange(Struct, frozen=True, tag="undo"):
    change: str


EntryIntent = KeepEntry | TrimEntry | MoveEntry | RemoveEntry
Departure = MergeSkills | ArchiveSkill | DeleteSkill  # these take a skill away from what refers to it
Lifecycle = RestoreSkill | AgeSkill | RecordPass | PinSkill | AdoptSkill | PauseCurator | MendRecord | RebuildRecords
SkillIntent = Departure | WriteSkill | SwitchSkill | Lifecycle
Intent = (
    EntryIntent
    | AddEntry
    | ReplaceEntry
    | RestoreEntry
    | RepairMemory
    | SetLimit
    | SkillIntent
    | RedactSecret
    | ClearRecord
    | RevertFiles
    | UndoChange
)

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


def leaving(intent: Departure) -> tuple[SkillRef, ...]:
    return intent.absorbed if isinstance(intent, MergeSkills) else (intent.skill,)
