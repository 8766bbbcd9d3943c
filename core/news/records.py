"""One of the agent's changes, with why it may matter."""

from enum import IntEnum

from msgspec import Struct

from trimtab.core.history.events import Event


class Loss(Struct, frozen=True):
    """`heir` is what the entry has become, after any later rewrites. It is empty if the entry is gone."""

    event: Event
    rules: tuple[str, ...]  # preferences, prohibitions and permissions
    values: tuple[str, ...]  # paths, numbers and identifiers
    heir: str = ""
    nearest: str = ""  # an entry that may be saying the rules in other words
    rest_removed: bool = False  # whether the agent has since removed what was left of the entry


class Concern(IntEnum):
    """Why a change may matter, the gravest first."""

    RULE_LOST = 0
    SKILL_DELETED = 1
    SKILL_RULE_LOST = 2
    SKILL_RULE_ADDED = 3
    RULE_REWORDED = 4
    VALUE_LOST = 5
    NONE = 6


class News(Struct, frozen=True):
    """`quotes` are the words that came or went."""

    event: Event
    concern: Concern
    unread: bool
    quotes: tuple[str, ...] = ()
    loss: Loss | None = None
    archived: bool = False  # of a skill that is gone
