"""Filter and sort the catalog."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any

from trimtab.core.domain.skills import Origin, Skill, State
from trimtab.core.text.words import fold


class SkillOrder(StrEnum):
    NAME = "name"
    LRU = "lru"
    RECENT = "recent"
    USES = "uses"
    SIZE = "size"
    STATE = "state"
    NEXT = "next"


_STATES = {state: n for n, state in enumerate(State)}
_SORT_KEYS: dict[SkillOrder, Callable[[Skill], Any]] = {
    SkillOrder.NAME: lambda skill: not skill.live,
    SkillOrder.LRU: lambda skill: (skill.lru_rank is None, skill.lru_rank),
    SkillOrder.RECENT: lambda skill: -(skill.lru_rank or 0),
    SkillOrder.USES: lambda skill: -skill.uses,
    SkillOrder.SIZE: lambda skill: -skill.file.chars,
    SkillOrder.STATE: lambda skill: _STATES[skill.state],
    SkillOrder.NEXT: lambda skill: (
        (0, change.at) if (change := skill.ageing.next or skill.ageing.by_host) else (1, None)
    ),
}
_LABELS = frozenset({*State, *Origin, "pinned"})


class CatalogView:
    """Caches each sort order and each skill's searchable text, so that a keystroke costs little."""

    def __init__(self, skills: Sequence[Skill]) -> None:
        self.skills = skills
        self._by_name = sorted(skills, key=lambda skill: (skill.name.casefold(), skill.path))
        self._orders: dict[SkillOrder, list[int]] = {}

    @cached_property
    def _texts(self) -> list[str]:
        return [
            fold(" ".join((skill.name, skill.path, skill.description, *(remark.label for remark in skill.remarks))))
            for skill in self._by_name
        ]

    def arranged(self, query: str = "", order: SkillOrder = SkillOrder.NAME) -> list[Skill]:
        """Every word must match. A state, an origin or "pinned" matches that label; other words match the text."""
        skills = self._by_name
        if order not in self._orders:
            self._orders[order] = sorted(range(len(skills)), key=list(map(_SORT_KEYS[order], skills)).__getitem__)
        kept = self._orders[order]
        for word in fold(query).split():
            kept = [n for n in kept if (_has_label(skills[n], word) if word in _LABELS else word in self._texts[n])]
        return [skills[n] for n in kept]


def arrange(skills: Sequence[Skill], query: str = "", order: SkillOrder = SkillOrder.NAME) -> list[Skill]:
    return CatalogView(skills).arranged(query, order)


def _has_label(skill: Skill, word: str) -> bool:
    return word in (skill.state, skill.origin, "pinned" if skill.pinned else "")
