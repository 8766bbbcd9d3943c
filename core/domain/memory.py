"""Memory files and their budgets."""

from enum import StrEnum

from msgspec import Struct


class Target(StrEnum):
    """Which memory file: the agent's notes, or what it knows of the user."""

    MEMORY = "memory"
    USER = "user"


class Kind(StrEnum):
    """What an entry is."""

    PREFERENCE = "preference"
    CONVENTION = "convention"
    ENVIRONMENT = "environment"
    QUIRK = "quirk"
    POINTER = "pointer"
    HEADING = "heading"
    CONFLICT = "conflict"
    USER_FACT = "user-fact"
    PROCEDURE = "procedure"
    TODO = "todo"
    PROJECT_DETAIL = "project-detail"
    HISTORY = "history"
    REFERENCE = "reference"
    DATED_EVENT = "dated-event"
    SKILL_INVENTORY = "skill-inventory"
    DUPLICATE = "duplicate"
    SUPERSEDED = "superseded"
    COVERED = "covered"
    SECRET = "secret"


class Pressure(StrEnum):
    """The highest mark that a file's size has passed."""

    FINE = "fine"
    TRIGGER = "past trigger"
    SOFT = "over soft cap"
    HARD = "over hard cap"


class Budget(Struct, frozen=True):
    """A file's caps, in the host's characters."""

    limit: int
    limit_source: str
    soft_limit: int
    trigger: int

    def percent(self, chars: int) -> int:
        """Not clamped. Computed in floats, because that is the figure the agent is told."""
        return int(chars / self.limit * 100)

    def pressure(self, chars: int) -> Pressure:
        if chars > self.limit:
            return Pressure.HARD
        if chars > self.soft_limit:
            return Pressure.SOFT
        return Pressure.TRIGGER if chars >= self.trigger else Pressure.FINE


class Entry(Struct, frozen=True):
    """One note. Its text is its identity: positions shift when the agent writes."""

    target: Target
    text: str


class MemoryFile(Struct, frozen=True):
    """A memory file as it was read. `chars` is None, and `problem` says why, if it is unreadable."""

    target: Target
    path: str
    budget: Budget
    source: str = ""
    chars: int | None = None
    entries: tuple[str, ...] = ()
    host_entries: int = 0  # differs from len(entries) where the host misreads the layout
    misreading: str | None = None  # what the host makes of a file that needs repair
    problem: str | None = None
    enabled: bool = True

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]
