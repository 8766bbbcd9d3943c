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
    PROMOTED = "promoted"
    DEAD_LINK = "dead-link"
    EXPIRED = "expired"
    MISSING_PATH = "missing-path"
    COMBINED = "combined"
    WORDY = "wordy"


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
    unit: str = "chars"
    cuts: bool = False  # past the cap the host shows the model only a part, instead of refusing to write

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


class Bank(Struct, frozen=True):
    """The folder for moved notes, and how the agent spells it.

    If they are `linked`, memory has a line for each file. Otherwise it has one pointer, to an index beside them.
    """

    folder: str = "memory-bank"
    spelled: str = "memory-bank"
    linked: bool = False


class Spot(Struct, frozen=True):
    """Where an entry of a Markdown file stands. It has a `kind` if the markup around it settles what it is."""

    first: int  # its lines
    last: int
    scope: str = ""  # the headings over it that narrow its meaning
    kind: Kind | None = None
    reason: str = ""
    repeats: str = ""  # the entry that it is an exact copy of
    text: str = ""  # without what tells it from its copies


class Unloaded(Struct, frozen=True):
    """Why the model gets none of a file. It is `chosen` if a setting switches the file off."""

    reason: str
    chosen: bool = False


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
    unloaded: Unloaded | None = None
    withheld: tuple[str, ...] = ()  # the entries that the host's filter keeps from the model
    passed_over: dict[str, str] = {}  # files that look like this one, each with why the agent does not read it
    outside: str = ""  # its whole path, if that is not in the home
    spots: dict[str, Spot] = {}
    lines: int = 0
    line_budget: Budget | None = None
    unseen: tuple[int, int] | None = None  # the first and last line that the model does not get, or not whole
    frozen: str | None = None  # why only the agent may change it
    dead_links: tuple[str, ...] = ()
    orphans: tuple[str, ...] = ()  # the files in the bank that nothing links to

    @property
    def enabled(self) -> bool:
        """Whether the agent loads it."""
        return self.unloaded is None

    @property
    def difference(self) -> str | None:
        """How and why what the model gets is not what is on disk."""
        if self.unloaded:
            return f"The model gets none of it: {self.unloaded.reason}."
        number = len(self.withheld)
        found = (
            self.misreading,
            self.unseen and f"The model never sees {self.unseen_words}: the file is over its cap.",
            number
            and f"The agent's safety filter keeps {number:,} {'entries' if number > 1 else 'entry'} from the model.",
        )
        return " ".join(sentence for sentence in found if sentence) or None

    @property
    def where(self) -> str:
        return self.outside or self.path

    @property
    def gauge(self) -> tuple[Budget, int]:
        """The cap that it is nearest to, and how much of that is used."""
        chars = self.chars or 0
        if self.line_budget and self.lines / self.line_budget.limit > chars / self.budget.limit:
            return self.line_budget, self.lines
        return self.budget, chars

    @property
    def percent(self) -> int:
        budget, used = self.gauge
        return budget.percent(used)

    @property
    def pressure(self) -> Pressure:
        """A file that is not loaded costs nothing, whatever its size."""
        if self.unloaded:
            return Pressure.FINE
        budget, used = self.gauge
        return Pressure.HARD if self.unseen else budget.pressure(used)

    @property
    def unseen_words(self) -> str:
        first, last = self.unseen or (0, 0)
        if first != last:
            return f"lines {first:,}–{last:,}"
        return f"line {first:,}" if self.line_budget else f"part of line {first:,}"

    @property
    def strays(self) -> str:
        """Such as `1 dead link, 2 orphaned files`."""
        found = ((len(self.dead_links), "dead link"), (len(self.orphans), "orphaned file"))
        return ", ".join(f"{number:,} {noun}{'s' if number > 1 else ''}" for number, noun in found if number)

    def standalone(self, entry: str) -> str:
        """The entry as it must read away from its headings."""
        spot = self.spots.get(entry)
        if spot is None or not spot.scope:
            return spot.text if spot else entry
        return spot.scope + (":\n" if "\n" in spot.text else ": ") + spot.text

    def hides(self, entry: str) -> bool:
        spot = self.spots.get(entry)
        return bool(spot and self.unseen and spot.first <= self.unseen[1] and self.unseen[0] <= spot.last)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Resize(Struct, frozen=True):
    """A file's size after a change, in chars and in lines."""

    file: MemoryFile
    after: int
    lines: int = 0

    @property
    def gauge(self) -> tuple[Budget, int, int]:
        """The cap that the file is nearest to, and how much of that is used now and afterwards."""
        budget, used = self.file.gauge
        return budget, used, self.after if budget is self.file.budget else self.lines
