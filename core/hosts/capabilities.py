"""What only some hosts can do. A host inherits from those that it has, and code asks with `isinstance`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from trimtab.core.domain.curator import LedgerRow, PastMerge
    from trimtab.core.domain.endpoint import Endpoint, Purpose
    from trimtab.core.domain.intents import RebuildRecords, Reference
    from trimtab.core.domain.memory import Target
    from trimtab.core.domain.skills import Skill
    from trimtab.core.domain.snapshot import Problem
    from trimtab.core.domain.staged import Staged
    from trimtab.core.hosts.shared.cap_edit import CapEdit
    from trimtab.core.hosts.shared.config_file import ConfigFile
    from trimtab.core.journal.draft import Plan
    from trimtab.core.skills.package import SavedSkill
    from trimtab.core.skills.redirects import Redirects

Defaults = Mapping[str, Mapping[str, Any]]  # Trimtab's settings, by section


class CuratorHistory(Protocol):
    """What the host's own curator has recorded of its work."""

    problems: list[Problem]  # the files that could not be read so far

    def merges(self) -> list[PastMerge]: ...

    def ledger(self) -> list[LedgerRow]: ...

    def blob(self, name: str) -> bytes | None:
        """A file's bytes, out of the ledger."""

    def copy_of(self, name: str) -> SavedSkill | None: ...


class HasCurator(ABC):
    """The host counts the use of its skills and ages them itself. For any other host, Trimtab does both."""

    @abstractmethod
    def curator_history(self) -> CuratorHistory: ...

    @abstractmethod
    def rebuilt_records(self, last_written: Callable[[str], bytes], now: datetime) -> tuple[RebuildRecords, str]:
        """The repair of a damaged usage file, and what it recovers. `last_written` gives Trimtab's copy of a file."""


class UsageFromTranscripts(ABC):
    """Trimtab counts the use of skills from transcripts, which the host deletes in time."""

    @abstractmethod
    def usage_to_keep(self, now: datetime) -> tuple[Path, str] | None:
        """Trimtab's file of usage and its new text, if the transcripts have more to put into it."""


class UpdatesBundledSkills(ABC):
    @abstractmethod
    def edited_bundled(self, skills: Sequence[Skill]) -> list[tuple[Skill, str]]:
        """Those that the host no longer updates because they were edited, each with the command that resets it."""

    @abstractmethod
    def as_installed(self, skills: Sequence[Skill]) -> list[Skill]:
        """The bundled and hub skills among these whose files still have the hash that the host recorded."""


def edited_bundled(host: object, skills: Sequence[Skill]) -> list[tuple[Skill, str]]:
    return host.edited_bundled(skills) if isinstance(host, UpdatesBundledSkills) else []


class StagesWrites(ABC):
    @abstractmethod
    def staged(self) -> list[Staged]:
        """The agent's writes that wait for approval, oldest first."""


class HasJobs(ABC):
    @abstractmethod
    def job_references(self, redirects: Redirects) -> list[Reference]:
        """The scheduled jobs that point at these skills."""


class MirrorsMemory(ABC):
    @abstractmethod
    def memory_provider(self) -> str:
        """The service that the host tells of each write to memory, and which may keep a copy, if there is one."""


class HasModel(ABC):
    @abstractmethod
    def model(self, purpose: Purpose, read_only: bool) -> Endpoint | None:
        """The host's cheap model, else its main one. It may take seconds. Raises ModelFailure if it is out of reach."""


class HasEditableConfig(ABC):
    @abstractmethod
    def config_file(self, path: str) -> ConfigFile | None:
        """The config at this stored path, if it is one in which Trimtab may change a setting."""


class HasEditableCaps(HasEditableConfig):
    @abstractmethod
    def edit_cap(self, target: Target, chars: int) -> CapEdit:
        """The edit of its config that gives a memory file this cap. Raises Refused, with the reason, if none does."""


class ChecksOutsideEdits(ABC):
    @abstractmethod
    def check(self, plan: Plan) -> None:
        """Raises Refused if these steps would harm the agent, whichever intents or undo they come from."""


class SuggestsSettings(ABC):
    @abstractmethod
    def defaults(self) -> Defaults:
        """What the host's config says of Trimtab's own settings."""
