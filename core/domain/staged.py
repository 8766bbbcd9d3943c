"""A write that the agent asked for, and that its host holds for approval."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from trimtab.core.domain.memory import Target


class Act(StrEnum):
    ADD = "add"
    REPLACE = "replace"  # a whole entry, or a whole file
    PATCH = "patch"
    REMOVE = "remove"  # an entry, or one file
    CREATE = "create"
    DELETE = "delete"
    ARCHIVE = "archive"


class EntryWrite(Struct, frozen=True):
    """`old` is part of the entry that is meant, and `whole` all of it, if the host recorded that."""

    act: Act
    target: Target
    text: str = ""
    old: str = ""
    whole: str = ""


class SkillWrite(Struct, frozen=True):
    act: Act
    skill: str  # its folder's name or its path
    file: str
    text: str = ""
    old: str = ""
    everywhere: bool = False
    by_agent: bool = False


class Staged(Struct, frozen=True):
    """One record. Its writes happen together, in order. With a `problem`, it could not be read."""

    id: str
    path: str
    digest: str  # empty if its bytes cannot be had
    created: datetime
    origin: str = "unknown"
    writes: tuple[EntryWrite | SkillWrite, ...] = ()
    problem: str | None = None
    barred: str | None = None  # why the host itself would never carry it out
