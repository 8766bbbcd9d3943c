"""Filter and sort the catalog."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any

from trimtab.core.domain.skills import Origin, Skill, State
from trimtab.core.text.words import fold


class Order(StrEnum):
    NAME = "name"
    LRU = "lru"
    RECENT = "recent"
    USES = "uses"
    SIZE = "size"
    STATE = "state"
    NEXT = "next"


_KEYS: dict[Order, Callable[[Skill], Any]] = {
    Order.NAME: lambda skill: not skill.live,
    Order.LRU: lambda skill: (skill.lru_rank is None, skill.lru_rank),
    Order.RECENT: lambda skill: -(skill.lru_rank or 0),
    Order.USES: lambda skill: -skill.uses,
    Order.SIZE: lambda skill: -skill.chars,
    Order.STATE: lambda skill: list(State).index(skill.state),
    Order.NEXT: lambda skill: (0, change.at) if (change := skill.next or skill.exposed) else (1, None),
}
_EXACT = frozenset({*State, *Origin, "pinned"})


def arrange(skills: Iterable[Skill], query: str = "", order: Order = Order.NAME) -> list[Skill]:
    """Every word must match. A state, an origin or "pinned" means just that; other words are looked for."""
    words = fold(query).split()
    kept = [skill for skill in skills if all(_matches(skill, word) for word in words)]
    return sorted(sorted(kept, key=lambda skill: (skill.name.casefold(), skill.path)), key=_KEYS[order])


def _matches(skill: Skill, word: str) -> bool:
    if word in _EXACT:
        return word in (skill.state, skill.origin, "pinned" if skill.pinned else "")
    labels = " ".join(remark.label for remark in skill.remarks)
    return word in fold(f"{skill.name} {skill.path} {skill.description} {labels}")
