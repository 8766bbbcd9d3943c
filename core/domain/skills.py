"""Skills, their usage and their files."""

from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

SKILL_FILE = "SKILL.md"
MAX_SKILL_CHARS = 100_000
LONG_SKILL_CHARS = 20_000  # the format advises 5,000 tokens at most
MAX_DESCRIPTION = 1024
SUPPORT = frozenset({"references", "templates", "assets", "scripts"})  # the folders beside a SKILL.md


class State(StrEnum):
    ACTIVE = "active"
    STALE = "stale"
    DISABLED = "disabled"
    ARCHIVED = "archived"


class Origin(StrEnum):
    """Who put the skill there. Only the first two kinds are the operator's to change."""

    AGENT = "agent"
    MANUAL = "manual"
    BUNDLED = "bundled"
    HUB = "hub"
    LINKED = "linked"
    EXTERNAL = "external"

    @property
    def owned(self) -> bool:
        return self in (Origin.AGENT, Origin.MANUAL)


class Guard(StrEnum):
    """What stands in the way of changing a skill. Each kind of change says which of these it can pass.

    The weightiest come first.
    """

    ARCHIVED = "archived"
    READ_ONLY = "read-only"
    BUNDLED = "bundled"  # read-only, but the host lets it age
    PINNED = "pinned"
    BUILT_IN = "built-in"
    SCHEDULED = "scheduled"
    SHARED = "shared"
    UNKNOWN = "unknown"  # a file that would say is unreadable
    UNNAMED = "unnamed"
    BROKEN = "broken"


# The operator's own edit passes these. A pin holds off the curator and merges, and a broken skill needs mending.
EDITING = (Guard.PINNED, Guard.SCHEDULED, Guard.SHARED, Guard.BROKEN)


class Usage(Struct, frozen=True):
    """What the host recorded about a skill."""

    uses: int = 0
    views: int = 0
    patches: int = 0
    created: datetime | None = None
    last_activity: datetime | None = None
    only_uses: bool = False  # the host counts neither views nor patches

    @property
    def anchor(self) -> datetime | None:
        """The moment that idleness is counted from."""
        return self.last_activity or self.created


class Transition(Struct, frozen=True):
    """The next change of state, if nothing uses the skill. It is made by the first pass from `at` on."""

    was: State
    state: State
    at: datetime


class Ageing(Struct, frozen=True):
    """What will become of a skill that nothing uses."""

    next: Transition | None = None
    exempt: str | None = None  # why there is no next transition
    by_host: Transition | None = None  # what the host's own curator will do although Trimtab holds the skill back
    idle: timedelta | None = None  # how long it is known to have gone unused, where the record of use has gaps


class Remark(Struct, frozen=True):
    """Something unusual about a skill: a label for lists, and a sentence for its detail."""

    label: str
    detail: str


class MainFile(Struct, frozen=True):
    """A skill's SKILL.md."""

    chars: int
    revision: tuple[int, ...] = ()  # changes whenever the file does
    problem: str | None = None  # why the skill does not load


class IndexLine(Struct, frozen=True):
    """A skill in the list that the model chooses from."""

    description: str = ""  # as the model sees it
    cost: int = 0  # in characters on every turn, and 0 when the model is not told of the skill


class SkillRoot(Struct, frozen=True):
    """Which of the host's folders of skills holds a skill."""

    label: str = ""  # empty if the host has only one root that a proposal could be about
    serves_all_homes: bool = False
    prefix: str = ""  # the end of the root's path, put in front of the skill's because another root has that one too


class Switch(Struct, frozen=True, gc=False):
    """How the host's config disables a skill. It goes by names, which several skills may answer to."""

    names: tuple[str, ...] = ()  # any of these disables it, and the first is the one to write. Empty if none does
    off: tuple[str, ...] = ()  # those that the config disables now
    fixed: str | None = None  # why it may not be disabled

    def to_change(self, enabled: bool) -> tuple[str, ...]:
        """The names that must change in the config. There are none if it is so already."""
        if enabled:
            return self.off
        return () if self.off else self.names[:1]


class SkillRules(Struct, frozen=True):
    """What a host demands of its skills."""

    needs_frontmatter: bool = True  # whether a skill must have a name, a description and a body
    names_clash: bool = True  # if not, the host loads the first of several skills with one name
    patch_limit: int | None = None  # the most characters that the agent's own edit may leave in a SKILL.md


class Skill(Struct, frozen=True):
    """One skill folder. `usage` is None when the host has no record of it."""

    name: str
    root: str
    path: str  # the folder, relative to `root`
    description: str
    file: MainFile
    index: IndexLine = IndexLine()
    state: State = State.ACTIVE
    origin: Origin = Origin.MANUAL
    pinned: bool = False
    usage: Usage | None = None
    lru_rank: int | None = None
    last_seen: datetime | None = None  # its last use in the transcripts, if it has no record. It never ages by this
    ageing: Ageing = Ageing()
    guards: dict[Guard, str] = {}  # each with its reason, the weightiest first
    anchored: str | None = None  # why its folder may not move
    remarks: tuple[Remark, ...] = ()
    found_in: SkillRoot = SkillRoot()
    switch: Switch = Switch()
    loaded_by: str | None = None  # what loads it by its name, apart from a scheduled job, and would miss it
    preload_cost: int = 0  # in characters on every turn, if its whole text is in every prompt
    other_readers: str | None = None  # the agents that can use it too, without that being on record here

    @property
    def folder(self) -> Path:
        return Path(self.root, self.path)

    @property
    def base(self) -> str:
        """The folder of skills that it is in."""
        return f"{self.root}/{self.found_in.prefix}".removesuffix("/")

    @property
    def relative(self) -> str:
        """Its folder, relative to `base`."""
        return self.path.removeprefix(f"{self.found_in.prefix}/")

    @property
    def category(self) -> str:
        """Empty for a skill at the top of its folder of skills."""
        return self.relative.rpartition("/")[0]

    @property
    def is_cut(self) -> bool:
        """Whether the model is told of it, but not shown all of its description."""
        return self.index.cost > 0 and len(self.index.description) < len(self.description.strip("'\""))

    @property
    def key(self) -> str:
        """Unique in a home, which neither the name nor the path is."""
        return f"{self.root}/{self.path}"

    @property
    def live(self) -> bool:
        return self.state is not State.ARCHIVED

    def barred(self, *passing: Guard) -> str | None:
        """The weightiest reason not to change the skill, apart from the guards that this change is `passing`."""
        for guard, reason in self.guards.items():
            if guard not in passing:
                return reason
        return None

    @property
    def protected(self) -> str | None:
        return self.barred()

    @property
    def locked(self) -> str | None:
        """Why no trim or merge may touch it. A cron job is no obstacle, since it follows a merge."""
        return self.barred(Guard.SCHEDULED)

    @property
    def changeable(self) -> bool:
        return self.locked is None

    @property
    def usage_caveat(self) -> str | None:
        """To go with any claim that it is unused."""
        return self.other_readers and f"{self.other_readers} can read its folder too, and that use is not counted."

    @property
    def last_activity(self) -> datetime | None:
        return self.usage.last_activity if self.usage else None

    @property
    def uses(self) -> int:
        return self.usage.uses if self.usage else 0
