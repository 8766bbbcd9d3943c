"""The host's curator, its records, and what it has done."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from trimtab.core.domain.steps import PutFile


class Pause(StrEnum):
    NONE = "running"
    ALL = "paused"
    HOST = "proposing only"  # the host's curator is held, and Trimtab still proposes


class Curator(Struct, frozen=True):
    """Its settings and state. `assumed` names the settings that the host's config does not give."""

    enabled: bool = False
    pause: Pause = Pause.NONE
    last_run: datetime | None = None
    runs: int = 0
    last_summary: str = ""
    due: datetime | None = None  # None before the first pass
    interval_hours: int = 0
    stale_after_days: int = 0
    archive_after_days: int = 0
    prune_builtins: bool = False
    assumed: tuple[str, ...] = ()
    unrecorded: tuple[str, ...] = ()  # the skills whose clocks a pass would start
    obstacle: str | None = None  # why no pass can be worked out
    acts_unasked: bool = False  # whether skills age without the operator's approval
    starts_itself: bool = False  # whether a first pass will come without the operator starting it


class Fix(StrEnum):
    MARK_ACTIVE = "mark active"
    MARK_ARCHIVED = "mark archived"
    COMBINE = "combine"
    DROP = "drop"
    REBUILD = "rebuild"


class Mismatch(Struct, frozen=True):
    """A usage record that disagrees with the disk. For REBUILD, `key` is the whole file."""

    key: str
    fix: Fix
    reason: str
    into: str = ""
    doubtful: bool = False  # so it is not selected by default


class LedgerRow(Struct, frozen=True):
    """The host's own record of a change to a skill."""

    id: str
    at: datetime
    actor: str
    action: str
    skill: str
    steps: tuple[PutFile, ...]


class PastMerge(Struct, frozen=True):
    """The host's word that it merged one skill into another."""

    name: str
    into: str
    at: datetime | None
    source: str  # the file that says so
