"""What the rest of Trimtab may ask of a host."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from trimtab.core.domain.intents import Intent
from trimtab.core.domain.memory import Target
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.journal.draft import Draft

Deltas = dict[Target, int]


class Host(Protocol):
    """One agent's home. A host reads files and fills drafts; it never writes."""

    name: str
    title: str
    profile: str
    home: Path
    state_folder: str  # relative to the home, and outside anything that the agent scans

    def read(self, settings: Settings, now: datetime) -> Snapshot:
        """The home as it is. What cannot be read becomes a problem in the snapshot, not an exception."""

    def concerns(self, path: Path) -> bool:
        """Whether a change to this path, in a watched folder, can alter the snapshot."""

    def locks(self) -> list[Path]:
        """The agent's lock files, in the order to take them."""

    def size_of(self, memory_text: str) -> int:
        """What a memory file with this text counts for against its cap."""

    def measure(self, intents: Sequence[Intent], snapshot: Snapshot) -> list[Deltas]:
        """How each intent, after those before it, changes the size of each memory file."""

    def stage(self, intents: Sequence[Intent], snapshot: Snapshot, draft: Draft) -> list[str]:
        """Put the intents into the draft, destinations first. Returns what the operator should be told."""

    def revert(self, path: str, before: str, after: str, current: str) -> str | None:
        """Take a change out of a file that has changed again, if the file has a structure of the host's."""

    def after_undo(self, returned: Sequence[str], snapshot: Snapshot, draft: Draft) -> list[str]:
        """Mend what an exact undo would break. `returned` has the folders that are moving back, where they are now."""

    def notices(self, paths: Sequence[str]) -> list[str]:
        """When the agent will notice changes to these paths."""

    def blocked(self, entry: str) -> str | None:
        """Why the host would hide this memory entry from the model."""

    def index_view(self, description: str) -> str:
        """A skill's description as the model sees it."""


class Demo(Struct, frozen=True):
    """A made-up home, and the entries in it that the demo's history should show as removed."""

    host: Host
    removed: tuple[str, ...]


class HostKind(Protocol):
    """A host's package: how its homes are found."""

    NAME: str

    def recognises(self, folder: Path) -> bool: ...

    def open_home(self, folder: Path | None, profile: str | None) -> Host:
        """Raises TrimtabError, saying where it looked, if there is no such home."""

    def build_demo(self, folder: Path, now: datetime) -> Demo: ...
