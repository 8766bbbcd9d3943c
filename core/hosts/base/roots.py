"""What a host tells of its folders of skills, and of the list of them that the model gets."""

from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.skills import Origin
from trimtab.core.hosts.shared.scan import Found, Walk


class Root(Struct, frozen=True):
    """A folder of skills. Those of an `origin` that is not the operator's are read-only."""

    folder: Path
    label: str
    walk: Walk
    origin: Origin = Origin.MANUAL
    wide: bool = False  # it serves the host's other homes too
    prefix: str = ""  # of its skills' names


class Visibility(Struct, frozen=True):
    """One skill as its host reads it."""

    found: Found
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

    @property
    def key(self) -> str:
        return f"{self.found.root}/{self.found.path}"


class SkillIndex(Struct, frozen=True):
    """`lines` has the description that the model sees and its cost, by the key of each skill that is listed."""

    total: int
    lines: dict[str, tuple[str, int]]
    limit: int | None = None
    remark: str = ""


def is_true(value: object) -> bool:
    return str(value).strip().lower() in ("true", "yes", "on", "1")
