"""Every skill of a home, once each, with what its host's files and records say about it."""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.skills import (
    SKILL_FILE,
    Ageing,
    Guard,
    IndexLine,
    MainFile,
    Origin,
    Remark,
    Skill,
    SkillRoot,
    State,
    Usage,
)
from trimtab.core.hosts.shared.common_folders import readers_of
from trimtab.core.hosts.shared.other_homes import Reach
from trimtab.core.hosts.shared.roots import SkillIndex, Visibility
from trimtab.core.text.file_names import is_printable

Ways = Sequence[Visibility]  # the paths that lead to one skill folder, the direct one first

_LOOK_ALIKE = Remark(
    "look-alike", "The model cannot tell it from another skill: their descriptions read the same in the index."
)
_WEIGHT = {guard: weight for weight, guard in enumerate(Guard)}
_skill_root = cache(SkillRoot)


class Sources(Struct, frozen=True, gc=False):
    """All that a live skill is built from."""

    ways: Ways
    line: IndexLine
    is_look_alike: bool
    records: object


Built = dict[str, tuple[Sources, Skill]]  # by each live skill's real folder


class Standing(Struct, frozen=True):
    """What a host's records say of one skill."""

    origin: Origin
    state: State
    pinned: bool
    usage: Usage | None
    guards: dict[Guard, str]  # those that only this host has
    anchored: str | None = None
    loaded_by: str | None = None


class Catalog(ABC):
    """Builds the skills of one snapshot. A subclass adds what its host's records say.

    `unknown` names an unreadable file without which it is not known what may be changed.
    """

    def __init__(self, live: Iterable[Visibility], index: SkillIndex, reach: Reach, unknown: str | None) -> None:
        routes: dict[str, list[Visibility]] = {}
        for way in live:
            routes.setdefault(way.found.real, []).append(way)
        self._routes = [
            sorted(ways, key=lambda way: way.found.linked) if ways[1:] else ways for ways in routes.values()
        ]
        self._index, self._reach, self._unknown = index, reach, unknown
        self.built: Built = {}

    @abstractmethod
    def _standing(self, ways: Ways) -> Standing: ...

    @abstractmethod
    def _archived(self, way: Visibility) -> Skill: ...

    @abstractmethod
    def _ageing(self, skill: Skill, ways: Ways) -> Ageing: ...

    @abstractmethod
    def _own_remarks(self, skill: Skill, way: Visibility) -> Iterator[Remark]: ...

    def _index_view(self, description: str) -> str:
        """How the index would show a skill that is not in it."""
        return description

    def _records_of(self, way: Visibility) -> object:
        """All that the methods above read about this skill. By default, a skill is never reused."""
        return object()

    def skills(self, archived: Iterable[Visibility], earlier: Built) -> list[Skill]:
        """A skill is taken from `earlier` if nothing that it was built from has changed."""
        lines = list(map(self._line, self._routes))
        listed = Counter([line.description for line in lines if line.cost and line.description])
        for ways, line in zip(self._routes, lines, strict=True):
            real, look_alike = ways[0].found.real, line.cost > 0 and listed.get(line.description, 0) > 1
            sources = Sources(ways, line, look_alike, self._records_of(ways[0]))
            known = earlier.get(real)
            self.built[real] = known if known and known[0] == sources else (sources, self._live(ways, line, look_alike))
        self._rank()
        return [*(skill for _, skill in self.built.values()), *map(self._archived, archived)]

    def _line(self, ways: Ways) -> IndexLine:
        if len(ways) == 1 and (line := self._index.lines.get(ways[0].found.key)):
            return line
        lines = [line for way in ways if (line := self._index.lines.get(way.key))]
        description = lines[0].description if lines else self._index_view(ways[0].description)
        return IndexLine(description, sum(line.cost for line in lines))

    def _rank(self) -> None:
        """The least recently used skill is first, and one with no dates gets no rank."""
        dates = {
            real: anchor for real, (_, skill) in self.built.items() if skill.usage and (anchor := skill.usage.anchor)
        }
        for rank, real in enumerate(sorted(dates, key=dates.__getitem__), 1):
            sources, skill = self.built[real]
            if skill.lru_rank != rank:
                self.built[real] = sources, replace(skill, lru_rank=rank)

    def _live(self, ways: Ways, line: IndexLine, look_alike: bool) -> Skill:
        skill = self._described(ways[0], self._standing(ways), line)
        if ways[1:] and not skill.anchored:
            skill = replace(skill, anchored=f"the link {ways[1].place} leads to it")
        if readers := readers_of(ways[0].found.real, *(way.key for way in ways)):
            skill = replace(skill, other_readers=readers)
        skill = replace(skill, ageing=self._ageing(skill, ways))
        remarks = (*_remarks(skill, ways), *self._own_remarks(skill, ways[0]), *([_LOOK_ALIKE] if look_alike else []))
        return replace(skill, remarks=remarks) if remarks else skill

    def _described(self, way: Visibility, standing: Standing, line: IndexLine | None = None) -> Skill:
        found = way.found
        return Skill(
            name=way.name,
            root=found.root,
            path=found.path,
            description=way.description,
            file=MainFile(found.header.chars, found.header.revision, way.problem),
            index=line or IndexLine(self._index_view(way.description)),
            state=standing.state,
            origin=standing.origin,
            pinned=standing.pinned,
            usage=standing.usage,
            guards=self._guards(way, standing),
            anchored=standing.anchored,
            found_in=_skill_root(way.root.label, way.root.serves_all_homes),
            switch=way.switch,
            loaded_by=standing.loaded_by,
        )

    def _guards(self, way: Visibility, standing: Standing) -> dict[Guard, str]:
        found, guards = way.found, dict(standing.guards)
        if standing.state is State.ARCHIVED:
            guards[Guard.ARCHIVED] = "archived"
        elif fault := way.problem or found.header.fault:
            guards[Guard.BROKEN] = f"broken ({fault})"
        if standing.pinned:
            guards[Guard.PINNED] = "pinned"
        if sharer := self._reach.sharer(found.real):
            guards[Guard.SHARED] = f"shared with {sharer}"
        if self._unknown:
            guards[Guard.UNKNOWN] = f"locked until {self._unknown} can be read"
        if found.path == "." or not is_printable(found.path):
            guards[Guard.UNNAMED] = "not in a folder with a usable name"
        return (
            {guard: guards[guard] for guard in sorted(guards, key=_WEIGHT.__getitem__)} if len(guards) > 1 else guards
        )


def with_distinct_paths(skills: Sequence[Skill]) -> Iterator[Skill]:
    """An intent names a skill by its path, so one that another root has too takes in the end of its root."""
    taken, plain = set[str](), {skill.path for skill in skills}
    for skill in skills:
        parts, depth = PurePosixPath(skill.root).parts, 1
        moved = skill
        while moved.path in (taken if moved is skill else taken | plain) and (depth := depth + 1) < len(parts):
            root, prefix = str(PurePosixPath(*parts[:-depth])), "/".join(parts[-depth:])
            found_in = replace(skill.found_in, prefix=prefix)
            moved = replace(skill, root=root, path=f"{prefix}/{skill.path}", found_in=found_in)
        taken.add(moved.path)
        yield moved


def _remarks(skill: Skill, ways: Ways) -> Iterator[Remark]:
    found = ways[0].found
    if skill.file.problem:
        yield Remark("broken", f"SKILL.md: {skill.file.problem}.")
    elif found.header.fault:
        yield Remark("lax", f"The agent loads it, but it must be fixed before a merge: {found.header.fault}.")
    if found.linked:
        yield Remark("link", f"A link to {os.path.realpath(os.path.join(found.real, SKILL_FILE))}.")
    if shared := skill.guards.get(Guard.SHARED):
        yield Remark("shared", f"It is {shared}, whose use of it is not counted here.")
    for alias in ways[1:]:
        yield Remark("aliased", f"Also reached through {alias.place}.")
