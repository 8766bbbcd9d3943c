"""What a host tells of its folders of skills, and of the list of them that the model gets."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.skills import IndexLine, Origin, Switch
from trimtab.core.hosts.shared.scan import SkillFolder, WalkRules


class Root(Struct, frozen=True):
    """A folder of skills. Those of an `origin` that is not the operator's are read-only."""

    folder: Path
    label: str
    walk: WalkRules
    origin: Origin = Origin.MANUAL
    serves_all_homes: bool = False
    prefix: str = ""  # of its skills' names


class Visibility(Struct, frozen=True):
    """One skill as its host reads it."""

    found: SkillFolder
    root: Root
    name: str
    description: str
    origin: Origin
    problem: str | None = None  # why it does not load, which needs mending
    unloaded: str | None = None  # why it does not load, although nothing is wrong with it
    disabled: str | None = None  # why it is off. It still takes its name from the skills below it
    hidden: str | None = None  # why only the user can call it
    bare: bool = False  # listed by its name alone
    untraced: bool = False  # it can be used without leaving a trace in the transcripts
    shadowed: bool = False  # it is unloaded because an earlier skill has its name
    switch: Switch = Switch()

    @property
    def key(self) -> str:
        return self.found.key

    @property
    def place(self) -> str:
        """How the operator is told which skill this is."""
        return self.found.key if self.root.label else self.found.path

    @property
    def is_offered(self) -> bool:
        """Whether the model may be told of it."""
        return not (self.problem or self.unloaded or self.disabled or self.hidden)


class SkillIndex(Struct, frozen=True):
    """The list of skills that the model gets. `lines` goes by the key of each skill that is in it."""

    total: int
    lines: dict[str, IndexLine]
    limit: int | None = None
    remark: str = ""


def is_true(value: object) -> bool:
    return str(value).strip().lower() in ("true", "yes", "on", "1")


def only_for_the_user(fields: Mapping[object, object]) -> str | None:
    """Why the model is not told of a skill with this frontmatter."""
    is_set = is_true(fields.get("disable-model-invocation"))
    return "Only the user can call it: `disable-model-invocation`" if is_set else None
