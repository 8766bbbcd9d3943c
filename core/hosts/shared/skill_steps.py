"""Turn intents about skills into changes to their folders. A subclass adds the changes to its host's records."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import (
    AddEntry,
    AgeSkill,
    DeleteSkill,
    Departure,
    Destination,
    Intent,
    MergeSkills,
    MoveEntry,
    Place,
    RestoreSkill,
    WriteSkill,
    leaving,
)
from trimtab.core.domain.skills import Skill, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import MoveFolder
from trimtab.core.hosts.shared.skill_files import SkillFiles
from trimtab.core.journal.draft import Draft
from trimtab.core.skills.redirects import Redirects
from trimtab.core.skills.umbrella import planned_umbrella
from trimtab.core.text.file_names import is_printable


class SkillSteps(ABC):
    """The gate has passed these intents, so the skills that they name exist."""

    agent = "The agent"  # as a message names it

    def __init__(self, snapshot: Snapshot, draft: Draft, files: SkillFiles, spellings: Sequence[str]) -> None:
        self._snapshot, self._draft, self._files, self._spellings = snapshot, draft, files, spellings
        self._places, self._skill = files.places, files.skill

    @abstractmethod
    def _check_name(self, name: str, what: str) -> None:
        """Raises Refused if the host would not accept this name for a skill or a category."""

    @abstractmethod
    def _finds(self, path: str) -> bool:
        """Whether the host would find a skill at this path in a root."""

    @abstractmethod
    def _hides(self, folder: Path, name: str) -> bool:
        """Whether the host would not look into `name`, because of what this folder is."""

    @abstractmethod
    def _receive(self, intent: MoveEntry | AddEntry, destination: Destination) -> None:
        """Put a memory entry into a skill."""

    @abstractmethod
    def _record(self, intent: Intent) -> None:
        """Change the records for an intent. Skills that leave are recorded by the next two methods."""

    @abstractmethod
    def _archive(self, skill: Skill) -> None: ...

    @abstractmethod
    def _forget(self, deleted: Sequence[Skill]) -> None: ...

    @abstractmethod
    def _save(self) -> list[str]:
        """Put the records into the draft. Returns what the operator should be told."""

    def _archive_copy(self, skill: Skill) -> None:
        """The skill stays live, and keeps its record."""
        self._files.archive_copy(skill)

    def _redirect_jobs(self, departures: Sequence[Departure], redirects: Redirects) -> list[str]:
        return []

    def stage(self, intents: Sequence[Intent]) -> list[str]:
        """Whatever takes a skill's place is complete before that skill leaves."""
        for intent in intents:
            self._stage(intent)
        return [*self._take_away([intent for intent in intents if isinstance(intent, Departure)]), *self._save()]

    def _stage(self, intent: Intent) -> None:
        match intent:
            case MoveEntry() | AddEntry() if intent.destination:
                if intent.destination.place is Place.NEW_SKILL:
                    self._check_name(intent.destination.name, "skill")
                if intent.destination.place in (Place.SKILL, Place.NEW_SKILL):
                    self._receive(intent, intent.destination)
            case MergeSkills(umbrella=True):
                umbrella = planned_umbrella(intent.survivor.path, self._skill(intent.absorbed[0].path))
                self._check_name(umbrella.name, "skill")
                self._check_vacant(umbrella.folder, umbrella.path)
                self._files.plan(umbrella)
                self._files.gather(intent)
            case MergeSkills():
                if intent.rewritten:
                    self._archive_copy(self._skill(intent.survivor.path))
                self._files.write(intent.survivor.path, intent.files, strict=False)
            case WriteSkill(digest=None):
                *categories, name = intent.path.split("/")
                for category in categories:
                    self._check_name(category, "category")
                self._check_name(name, "skill")
                self._check_vacant(self._places.locate(self._files.at(intent.path)), intent.path)
            case RestoreSkill():
                skill = self._skill(intent.skill.path)
                folder = restored_folder(skill, intent.to)
                self._check_vacant(folder, intent.to.removeprefix(f"{skill.found_in.prefix}/"))
                self._draft.folder(MoveFolder(self._places.stored(skill.key), self._places.stored(folder), skill.name))
            case AgeSkill(to=State.ARCHIVED):
                self._archive(self._skill(intent.skill.path))
        self._record(intent)
        if isinstance(intent, WriteSkill):  # only now, since a host's own objection to a name says more
            self._files.write(intent.path, intent.files, strict=True)

    def _take_away(self, departures: Sequence[Departure]) -> list[str]:
        """Those with no heir are redirected as one, since a name is gone only when its last bearer is."""
        groups: list[list[Departure]] = [[intent] for intent in departures if isinstance(intent, MergeSkills)]
        groups.append([intent for intent in departures if not isinstance(intent, MergeSkills)])
        notes, deleted = [], []
        for group in filter(None, groups):
            redirects = Redirects.of(group, self._snapshot, self._spellings)
            self._files.redirect([reference for intent in group for reference in intent.references], redirects)
            notes += self._redirect_jobs(group, redirects)
        for intent in departures:
            for skill in (self._skill(ref.path) for ref in leaving(intent)):
                if isinstance(intent, DeleteSkill):
                    self._files.delete(skill)
                    deleted.append(skill)
                else:
                    self._archive(skill)
        if deleted:
            self._forget(deleted)
        return notes

    def _check_vacant(self, folder: Path, path: str) -> None:
        """A skill must land where nothing is, where the agent looks, and not behind a link."""
        parts = PurePosixPath(path).parts
        if not parts or not is_printable(path) or {"..", "/"} & set(parts) or not self._finds(path):
            raise Refused(f"{self.agent} would not find a skill at {path!r}.")
        if self._draft.exists(self._places.stored(folder)):
            raise Refused(f"{self._places.spelled(folder)} exists already, and is never overwritten.")
        for depth in range(1, len(parts)):
            above = folder.parents[len(parts) - depth - 1]
            if above.is_symlink() or self._hides(above, parts[depth]):
                raise Refused(f"{'/'.join(parts[:depth])} is a link or a skill, so it cannot take {parts[-1]}.")


def restored_folder(skill: Skill, to: str) -> Path:
    return Path(skill.base, to.removeprefix(f"{skill.found_in.prefix}/"))
