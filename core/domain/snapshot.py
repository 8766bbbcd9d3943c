"""Everything known about a home at one moment."""

from collections import Counter
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from msgspec import Struct

from trimtab.core.domain.curator import Curator, Mismatch
from trimtab.core.domain.memory import Bank, Budget, Entry, MemoryFile, Target, Unloaded
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.skills import Skill, SkillRules, State


class Problem(Struct, frozen=True):
    """A file that could not be read, or that the host will misread."""

    path: str
    message: str


class Instructions(Struct, frozen=True):
    """A file other than memory that the agent loads on every turn. `text` is the part that the model gets."""

    path: str  # as it is shown to the operator
    text: str
    cut: str = ""  # what the model does not get of it


class Snapshot(Struct, frozen=True, dict=True):
    taken: datetime
    memory: tuple[MemoryFile, ...]
    skills: tuple[Skill, ...]
    index_cost: int  # characters that the skills index adds to every request
    problems: tuple[Problem, ...]
    folders: frozenset[str]  # where a change would alter this snapshot
    curator: Curator = Curator()
    mismatches: tuple[Mismatch, ...] = ()
    settings: Settings = Settings()
    sandboxed: bool = False  # whether the agent runs commands apart from this machine
    edit_lock: bool | None = False  # whether the hook keeps the agent off pinned skills. None if there can be no hook
    host_reviews: bool = False  # whether the agent reviews its own conversations
    bank: Bank = Bank()
    index_limit: int | None = None  # the most that the host lets the index cost
    index_remark: str = ""  # what it does to stay under that
    no_new_skills: str | None = None  # why the model would not be told of a new skill
    instructions: tuple[Instructions, ...] = ()
    runs_here: bool = False  # whether it is known that the agent's commands see this machine's files, as this user
    rules: SkillRules = SkillRules()
    categories: dict[str, str] = {}  # what the index says of each category that has a description
    terminal_hooked: bool | None = None  # whether the hook is asked before a command runs. None if it cannot be
    reusable: object = None  # what the host keeps of this reading, to make the next one quick

    @cached_property
    def listed(self) -> tuple[Skill, ...]:
        """The skills that the model is told of."""
        return tuple(skill for skill in self.skills if skill.index.cost)

    @cached_property
    def preload_cost(self) -> int:
        """The characters that whole skills add to every request, beside the index."""
        return sum(skill.preload_cost for skill in self.skills)

    @cached_property
    def has_usage(self) -> bool:
        return any(skill.usage or skill.last_seen for skill in self.skills)

    def file(self, target: Target) -> MemoryFile:
        """One that this kind of home does not have is switched off, and cannot be changed."""
        found = next((file for file in self.memory if file.target is target), None)
        name, why = f"{target.upper()}.md", "this kind of home has no such file"
        return found or MemoryFile(target, name, Budget(1, "", 1, 1), problem=why, unloaded=Unloaded(why, chosen=True))

    def place_for(self, target: Target) -> Target:
        """Where there is no file about the user, those facts go with the rest."""
        return target if any(file.target is target for file in self.memory) else Target.MEMORY

    def entries(self) -> list[Entry]:
        return [Entry(file.target, text) for file in self.memory for text in file.entries]

    def own_skill(self, path: str) -> Skill | None:
        """The live skill at a path. The home's own root comes first."""
        skill = self.skill_at(path)
        return skill if skill and skill.live else None

    def skill_at(self, path: str) -> Skill | None:
        return self._by_path.get(path)

    def named(self, name: str) -> list[Skill]:
        """The live skills with this name."""
        return self._by_name.get(name, [])

    def around(self, path: str) -> Skill | None:
        """The innermost skill whose folder holds this path."""
        return next(filter(None, (self.skill_at(str(above)) for above in PurePosixPath(path).parents[:-1])), None)

    def inside(self, outer: Skill) -> list[Skill]:
        return self._inside.get(outer.key, [])

    @cached_property
    def _inside(self) -> dict[str, list[Skill]]:
        found: dict[str, list[Skill]] = {}
        for skill in self.skills:
            for above in PurePosixPath(skill.path).parents[:-1]:
                found.setdefault(f"{skill.root}/{above}", []).append(skill)
        return found

    @cached_property
    def _by_path(self) -> dict[str, Skill]:
        return {skill.path: skill for skill in reversed(self.skills)}

    @cached_property
    def _by_name(self) -> dict[str, list[Skill]]:
        found: dict[str, list[Skill]] = {}
        for skill in self.skills:
            if skill.live:
                found.setdefault(skill.name, []).append(skill)
        return found

    def skill_counts(self) -> dict[str, int]:
        states = Counter(skill.state for skill in self.skills)
        pinned = sum(skill.pinned for skill in self.skills if skill.live)
        return {state.value: states[state] for state in State} | {"pinned": pinned}


class Update(Struct, frozen=True):
    """An earlier snapshot, and every path in its `folders` that has changed since."""

    earlier: Snapshot
    changed: frozenset[str]
