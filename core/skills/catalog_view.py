"""Filter and sort the catalog."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import cached_property
from stat import S_ISREG
from typing import Any

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE, Origin, Skill, State
from trimtab.core.safety.secrets import mask
from trimtab.core.skills.package import list_files, skill_text
from trimtab.core.text.files import read_text
from trimtab.core.text.words import fold


class SkillOrder(StrEnum):
    NAME = "name"
    LRU = "lru"
    RECENT = "recent"
    USES = "uses"
    SIZE = "size"
    STATE = "state"
    NEXT = "next"
    CATEGORY = "category"


_STATES = {state: n for n, state in enumerate(State)}
_SORT_KEYS: dict[SkillOrder, Callable[[Skill], Any]] = {
    SkillOrder.NAME: lambda skill: not skill.live,
    SkillOrder.LRU: lambda skill: (skill.lru_rank is None, skill.lru_rank),
    SkillOrder.RECENT: lambda skill: -(skill.lru_rank or 0),
    SkillOrder.USES: lambda skill: -skill.uses,
    SkillOrder.SIZE: lambda skill: -skill.file.chars,
    SkillOrder.STATE: lambda skill: _STATES[skill.state],
    SkillOrder.CATEGORY: lambda skill: (not skill.live, category_of(skill).casefold()),
    SkillOrder.NEXT: lambda skill: (
        (0, change.at) if (change := skill.ageing.next or skill.ageing.by_host) else (1, None)
    ),
}
_LEAD, _FOUND = 12, 120
_LABELS = frozenset({*State, *Origin, "pinned"})
INSIDE = "text:"  # in front of a word that is to be looked for inside the skills


class CatalogView:
    """Caches each sort order and each skill's searchable text, so that a keystroke costs little."""

    def __init__(self, skills: Sequence[Skill]) -> None:
        self.skills = skills
        self._by_name = sorted(skills, key=lambda skill: (skill.name.casefold(), skill.path))
        self.longest_name = max((len(skill.name) for skill in skills), default=0)
        self._orders: dict[SkillOrder, list[int]] = {}
        self._contents: dict[str, tuple[str, str]] = {}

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
            if word.startswith(INSIDE):
                kept = [n for n in kept if word.removeprefix(INSIDE) in self._content(skills[n])[1]]
            else:
                kept = [n for n in kept if (_has_label(skills[n], word) if word in _LABELS else word in self._texts[n])]
        return [skills[n] for n in kept]

    def found_inside(self, skill: Skill, query: str) -> str:
        """Where the skill first has the query's first `text:` word, if the query has one."""
        words = (word.removeprefix(INSIDE) for word in fold(query).split() if word.startswith(INSIDE))
        if not (word := next(words, "")):
            return ""
        text, folded = self._content(skill)
        line = mask(text).split("\n")[folded.count("\n", 0, max(folded.find(word), 0))]
        start = max(fold(line).find(word) - _LEAD, 0)
        return ("…" if start else "") + line[start : start + _FOUND].strip()

    def _content(self, skill: Skill) -> tuple[str, str]:
        """Its SKILL.md and its other Markdown files, as they are and folded."""
        if skill.key not in self._contents:
            texts = []
            with suppress(Unreadable):  # the catalog says so of a broken skill
                texts.append(skill_text(skill))
                for name, status in list_files(skill.folder):
                    if name.endswith(".md") and name != SKILL_FILE and S_ISREG(status.st_mode):
                        texts.append(read_text(skill.folder / name) or "")
            self._contents[skill.key] = (text := "\n".join(texts)), fold(text)
        return self._contents[skill.key]


def category_of(skill: Skill) -> str:
    return (skill.category or "no category") if skill.live else "archived"


def arrange(skills: Sequence[Skill], query: str = "", order: SkillOrder = SkillOrder.NAME) -> list[Skill]:
    return CatalogView(skills).arranged(query, order)


def _has_label(skill: Skill, word: str) -> bool:
    return word in (skill.state, skill.origin, "pinned" if skill.pinned else "")
