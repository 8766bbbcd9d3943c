"""What the rest of Trimtab may ask of every host. `capabilities.py` has what only some hosts can do."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from trimtab.core.domain.memory import Target

if TYPE_CHECKING:
    from trimtab.core.domain.conversations import (
        Call,
        Conversation,
        Mark,
        Message,
        OpenConversation,
        SaveAttempt,
        UserRequest,
    )
    from trimtab.core.domain.hook import Hook
    from trimtab.core.domain.intents import Intent
    from trimtab.core.domain.places import Places
    from trimtab.core.domain.settings import Settings
    from trimtab.core.domain.skills import Skill
    from trimtab.core.domain.snapshot import Snapshot, Update
    from trimtab.core.domain.steps import Step
    from trimtab.core.hosts.shared.address import Address, Likeness
    from trimtab.core.hosts.shared.other_homes import OtherHomes
    from trimtab.core.journal.draft import Draft
    from trimtab.core.memory.formats import Document


class HomeLayout(Struct, frozen=True):
    """Where a home keeps things. The paths are stored ones: see `Places`."""

    state_folder: str  # Trimtab's own, outside anything that the agent scans
    skills_folder: str  # where a new skill goes
    spellings: tuple[str, ...]  # the ends of paths that mean the home in the agent's texts
    memory_paths: dict[str, Target] = {}
    instructions: str = ""  # the file that tells the agent how to behave


class AgentFiles(Protocol):
    """What each file of a home is to the agent."""

    def learned(self) -> dict[str, os.stat_result]:
        """The files of memory and of the home's own live skills, by their stored paths."""

    def is_learned(self, path: str) -> bool: ...

    def is_out_of_sight(self, path: str) -> bool:
        """Whether a file that was once learned is in a folder that cannot be looked at now, and so may not be gone."""

    def is_usage_record(self, path: str) -> bool:
        """Whether it holds only counts, dates and states, whose diff the operator need not read."""

    def is_bookkeeping(self, path: str) -> bool:
        """Whether the file holds the host's records, which no model reads."""

    def affects_snapshot(self, path: Path) -> bool:
        """Whether a change to this path, in a watched folder, can alter the snapshot."""


class ArchiveRecords(Protocol):
    """What is known of where archived skills came from."""

    def former_path(self, skill: Skill) -> str:
        """Where an archived skill should return to."""

    def archived_at(self, skill: Skill, exactly: bool = False) -> datetime | None:
        """With `exactly`, only a time that belongs to this copy, and not to all that share its name."""

    def was_called(self, skill: Skill, wanted: str) -> bool:
        """Whether this is the skill's folder, or path, as it was before it was archived."""


class Transcripts(Protocol):
    """The agent's conversations, read-only. With none, the lists are empty. Each method may raise Unreadable."""

    def conversations(self) -> list[Conversation]:
        """Newest first."""

    def requests(self) -> list[UserRequest]:
        """The latest that led to a skill."""

    def calls(self, since: datetime, until: datetime) -> list[Call]:
        """Those that wrote to memory or to a skill, newest first."""

    def save_attempts(self) -> list[SaveAttempt]:
        """The latest, oldest first. There are none where the host cuts a full file instead of refusing a save."""

    def revision(self) -> object:
        """Differs whenever the transcripts do, and costs next to nothing."""

    def latest(self, limit: int) -> list[Message]:
        """Oldest first, as in the next two. Here, long texts are cut."""

    def after(self, message: int, limit: int) -> list[Message]: ...

    def leading_to(self, message: Message, limit: int) -> list[Message]:
        """Those just before it in its conversation."""

    def find(self, mark: Mark) -> int:
        """Where to read on from, so as to miss nothing after the mark even if its message has gone."""

    def open_since(self, since: datetime) -> list[OpenConversation]:
        """Those with no end mark that have a later message."""

    def last_uses(self) -> Mapping[str, datetime]:
        """When each skill was last loaded, by what the agent or the user called it."""


class Host(ABC):
    """One agent's home. A host reads files and fills drafts; it never writes."""

    name: str
    title: str
    profile: str
    choice: str | None = None  # what --profile takes to open this home again
    guessed = False  # whether it was picked from several, with nothing to go by
    places: Places
    layout: HomeLayout
    files: AgentFiles
    transcripts: Transcripts

    @property
    def home(self) -> Path:
        return self.places.home

    @abstractmethod
    def read(self, settings: Settings, now: datetime, neighbours: OtherHomes, update: Update | None) -> Snapshot:
        """The home as it is. What cannot be read becomes a problem in the snapshot, not an exception.

        With an `update`, the host may take whatever has not changed from the earlier snapshot.
        """

    @abstractmethod
    def document(self, target: Target, source: str) -> Document:
        """A memory file with this text, in its format and counted as the host counts it."""

    @abstractmethod
    def stage(self, intents: Sequence[Intent], snapshot: Snapshot, draft: Draft) -> list[str]:
        """Put the intents into the draft, destinations first. Returns what the operator should be told."""

    @abstractmethod
    def locks(self, steps: Sequence[Step]) -> list[Path]:
        """The agent's lock files for any change and for these steps, in the order to take them."""

    @abstractmethod
    def notices(self, paths: Sequence[str]) -> list[str]:
        """When the agent will notice changes to these paths."""

    @abstractmethod
    def revert(self, path: str, before: str, after: str, current: str) -> str | None:
        """Take a change out of a file that has changed again, if the file has a structure of the host's."""

    @abstractmethod
    def after_undo(
        self, returning: Sequence[Skill], going: Sequence[Skill], snapshot: Snapshot, draft: Draft
    ) -> list[str]:
        """Fix or refuse what an exact undo would break, as it brings skills out of the archive or takes them away."""

    @abstractmethod
    def archive_records(self) -> ArchiveRecords: ...

    def environment(self) -> Mapping[str, str]:
        """The variables that the agent runs with, its keys among them."""
        return os.environ

    def blocked(self, entry: str) -> str | None:
        """Why the host would hide this memory entry from the model."""
        return None

    def has_shipped(self, skill: Skill) -> bool:
        """Whether some version of the host came with a skill in this folder. It is a hint, and not an origin."""
        return False

    def index_view(self, description: str) -> str:
        """A skill's description as the model sees it."""
        return description.strip()

    def index_text(self, skills: Sequence[Skill], snapshot: Snapshot) -> str:
        """A list of these skills, worded as the model would get it, without the fixed text around it."""
        return "".join(f"- {skill.name}: {skill.index.description}".removesuffix(": ") + "\n" for skill in skills)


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
