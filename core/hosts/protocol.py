"""What the rest of Trimtab may ask of a host."""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from trimtab.core.domain.conversations import Call, Conversation, Mark, Message, UserRequest
from trimtab.core.domain.curator import LedgerRow, PastMerge
from trimtab.core.domain.endpoint import Endpoint, Purpose
from trimtab.core.domain.hook import Hook
from trimtab.core.domain.intents import Intent, RebuildRecords, Reference
from trimtab.core.domain.memory import MemoryFile, Target
from trimtab.core.domain.places import Places
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.domain.staged import Staged
from trimtab.core.domain.steps import Step
from trimtab.core.hosts.shared.address import Address, Likeness
from trimtab.core.hosts.shared.cap_edit import CapEdit
from trimtab.core.hosts.shared.config_file import ConfigFile
from trimtab.core.hosts.shared.neighbours import Neighbourhood
from trimtab.core.journal.draft import Draft, Plan
from trimtab.core.memory.formats import Document
from trimtab.core.skills.package import SupportFile
from trimtab.core.skills.redirects import Redirects

Deltas = dict[Target, int]
Defaults = Mapping[str, Mapping[str, Any]]  # by section


class Copy(Struct, frozen=True):
    """A skill's files, SKILL.md among them, out of one of the host's backups."""

    where: str
    path: str
    files: tuple[SupportFile, ...]


class Past(Protocol):
    """What the host remembers of skills that are no longer live."""

    problems: list[Problem]  # the files that could not be read so far

    def merges(self) -> list[PastMerge]: ...

    def ledger(self) -> list[LedgerRow]:
        """The host's own record of changes to skills, if it keeps one."""

    def blob(self, name: str) -> bytes | None:
        """A file's bytes, out of that record."""

    def former_path(self, skill: Skill) -> str:
        """Where an archived skill should return to."""

    def archived_at(self, skill: Skill, exactly: bool = False) -> datetime | None:
        """With `exactly`, only a time that belongs to this copy, and not to all that share its name."""

    def was_called(self, skill: Skill, wanted: str) -> bool:
        """Whether this is the skill's folder, or path, as it was before it was archived."""

    def copy_of(self, name: str) -> Copy | None: ...


class Transcripts(Protocol):
    """The agent's conversations, read-only. With none, the lists are empty. Each method may raise Unreadable."""

    def conversations(self) -> list[Conversation]:
        """Newest first."""

    def requests(self) -> list[UserRequest]:
        """The latest that led to a skill."""

    def calls(self, since: datetime, until: datetime) -> list[Call]:
        """Those that wrote to memory or to a skill, newest first."""

    def revision(self) -> object:
        """Differs whenever the transcripts do, and costs next to nothing."""

    def latest(self, limit: int) -> list[Message]:
        """Oldest first, as in the next two. Here, long texts are cut."""

    def after(self, message: int, limit: int) -> list[Message]: ...

    def leading_to(self, message: Message, limit: int) -> list[Message]:
        """Those just before it in its conversation."""

    def find(self, mark: Mark) -> int:
        """Where to read on from, so as to miss nothing after the mark even if its message has gone."""

    def last_uses(self) -> Mapping[str, datetime]:
        """When each skill was last loaded, by what the agent or the user called it."""


class Host(Protocol):
    """One agent's home. A host reads files and fills drafts; it never writes."""

    name: str
    title: str
    profile: str
    choice: str | None  # what --profile takes to open it again
    guessed: bool  # whether it was picked from several, with nothing to go by
    home: Path
    places: Places
    spellings: Sequence[str]  # the ends of paths that mean the home in the agent's texts
    state_folder: str  # a stored path, outside anything that the agent scans

    memory_paths: Mapping[str, Target]
    skills_folder: str  # likewise, where a new skill goes
    instructions: str  # likewise, the file that tells the agent how to behave
    configs: Mapping[str, ConfigFile]  # by their stored paths, the files in which Trimtab may change a cap
    transcripts: Transcripts

    def read(self, settings: Settings, now: datetime, neighbours: Neighbourhood) -> Snapshot:
        """The home as it is. What cannot be read becomes a problem in the snapshot, not an exception."""

    def memory(self, settings: Settings) -> tuple[MemoryFile, ...]:
        """That part of it alone, which is quick."""

    def concerns(self, path: Path) -> bool:
        """Whether a change to this path, in a watched folder, can alter the snapshot."""

    def locks(self, steps: Sequence[Step]) -> list[Path]:
        """The agent's lock files for any change and for these steps, in the order to take them."""

    def defaults(self) -> Defaults:
        """What its config says of Trimtab's own settings."""

    def usage_to_keep(self, now: datetime) -> tuple[Path, str] | None:
        """Trimtab's file of usage and its new text, if the transcripts have more to put into it."""

    def document(self, target: Target, source: str) -> Document:
        """A memory file with this text, in its format and counted as the host counts it."""

    def check(self, plan: Plan) -> None:
        """Raises Refused if these steps would harm the agent, whichever intents or undo they come from."""

    def stage(self, intents: Sequence[Intent], snapshot: Snapshot, draft: Draft) -> list[str]:
        """Put the intents into the draft, destinations first. Returns what the operator should be told."""

    def edit_cap(self, target: Target, chars: int) -> CapEdit:
        """The edit of its config that gives a memory file this cap. Raises Refused, with the reason, if none does."""

    def revert(self, path: str, before: str, after: str, current: str) -> str | None:
        """Take a change out of a file that has changed again, if the file has a structure of the host's."""

    def after_undo(
        self, returning: Sequence[Skill], going: Sequence[Skill], snapshot: Snapshot, draft: Draft
    ) -> list[str]:
        """Mend or refuse what an exact undo would break, as it brings skills out of the archive or takes them away."""

    def job_references(self, redirects: Redirects) -> list[Reference]:
        """The scheduled jobs that point at these skills."""

    def staged(self) -> list[Staged]:
        """The writes that wait for approval, oldest first."""

    def learned_files(self) -> dict[str, os.stat_result]:
        """The files of memory and of the home's own live skills, by their path in the home."""

    def is_learned(self, path: str) -> bool:
        """Whether a file at this path would be one of those."""

    def holds_records(self, path: str) -> bool:
        """Whether the file is the host's bookkeeping, which no model reads."""

    def environment(self) -> Mapping[str, str]:
        """The variables that the agent runs with, its keys among them."""

    def model(self, purpose: Purpose, read_only: bool) -> Endpoint | None:
        """The host's cheap model, else its main one. It may take seconds. Raises ModelFailure if it is out of reach."""

    def past(self) -> Past: ...

    def rebuilt_records(self, last_written: Callable[[str], bytes], now: datetime) -> tuple[RebuildRecords, str]:
        """The repair of a damaged usage file, and what it recovers. `last_written` gives Trimtab's copy of a file."""

    def notices(self, paths: Sequence[str]) -> list[str]:
        """When the agent will notice changes to these paths."""

    def blocked(self, entry: str) -> str | None:
        """Why the host would hide this memory entry from the model."""

    def index_view(self, description: str) -> str:
        """A skill's description as the model sees it."""


class HostKind(Protocol):
    """A host's package: how its homes are found."""

    NAME: str

    def recognises(self, folder: Path) -> Likeness: ...

    def homes(self, folder: Path | None) -> list[Address]:
        """Those in the folder, or else in the usual places. One whose config is unreadable is listed too."""

    def sent(self, payload: bytes) -> bool:
        """Whether a hook's input is plainly this host's."""

    def open_home(self, folder: Path | None, profile: str | None) -> Host:
        """Raises NoHome, saying where it looked, if there is no such home."""

    def hook(self, folder: Path | None, profile: str | None, payload: bytes) -> Hook:
        """Must load little: the agent waits for it. Raises Refused if the host has no hook that runs a command."""
