"""Turn intents about skills into changes to their folders and to Trimtab's records."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import (
    AddEntry,
    AdoptSkill,
    AgeSkill,
    DeleteSkill,
    Departure,
    Intent,
    MergeSkills,
    MoveEntry,
    PauseCurator,
    PinSkill,
    Place,
    RecordPass,
    RestoreSkill,
    WriteSkill,
    leaving,
)
from trimtab.core.domain.places import Places
from trimtab.core.domain.skills import SKILL_FILE, Skill, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import MoveFolder
from trimtab.core.hosts.base.catalog import record_key
from trimtab.core.hosts.base.records import Records, SkillRecord, parse_records, rewritten
from trimtab.core.hosts.shared.scan import ARCHIVE
from trimtab.core.hosts.shared.skill_files import SkillFiles
from trimtab.core.journal.draft import Draft
from trimtab.core.skills.redirects import Redirects

_NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*")


class SkillSteps:
    """The gate has passed these intents. `finds` says whether the host would find a skill at a path in a root."""

    def __init__(
        self,
        snapshot: Snapshot,
        draft: Draft,
        files: SkillFiles,
        places: Places,
        path: str,
        finds: Callable[[str], bool],
    ) -> None:
        self._snapshot, self._draft, self._files, self._places = snapshot, draft, files, places
        self._path, self._finds, self._now = path, finds, snapshot.taken
        self._records: Records | None = None

    def stage(self, intents: Sequence[Intent], spellings: Sequence[str]) -> None:
        """Whatever takes a skill's place is complete before that skill leaves."""
        for intent in intents:
            self._stage(intent)
        departures = [intent for intent in intents if isinstance(intent, Departure)]
        heirless: list[Departure] = [intent for intent in departures if not isinstance(intent, MergeSkills)]
        merges: list[list[Departure]] = [[intent] for intent in departures if isinstance(intent, MergeSkills)]
        for group in filter(None, (*merges, heirless)):
            references = [one for intent in group for one in intent.references]
            self._files.redirect(references, Redirects.of(group, self._snapshot, spellings))
        for intent in departures:
            for skill in (self._files.skill(ref.path) for ref in leaving(intent)):
                if isinstance(intent, DeleteSkill):
                    self._files.delete(skill)
                    self._take(skill.key)
                else:
                    self._archive(skill)
        if self._records and self._records != parse_records(source := self._draft.text(self._path), self._path):
            self._draft.write(self._path, rewritten(source, self._path, self._records), 0o600)

    def _stage(self, intent: Intent) -> None:
        files = self._files
        match intent:
            case MoveEntry() | AddEntry() if intent.destination and intent.destination.place in (
                Place.SKILL,
                Place.NEW_SKILL,
            ):
                if intent.destination.place is Place.NEW_SKILL:
                    _check_name(intent.destination.name)
                    self._take(self._places.locate(files.at(intent.destination.name)))
                files.receive(intent, intent.destination)
            case MergeSkills():
                files.write(intent.survivor.path, intent.files, strict=False)
                self._hand_over(files.skill(intent.survivor.path), [files.skill(ref.path) for ref in intent.absorbed])
            case WriteSkill():
                self._write(intent)
            case RestoreSkill():
                self._restore(files.skill(intent.skill.path), intent.to)
            case AgeSkill(to=State.ARCHIVED):
                self._archive(files.skill(intent.skill.path))
            case AgeSkill():
                self._set(files.skill(intent.skill.path).key, state=intent.to.value)
            case PinSkill():
                self._set(files.skill(intent.path).key, pinned=intent.pinned)
            case AdoptSkill():
                self._set(files.skill(intent.path).key, adopted=True, since=self._now)
            case RecordPass():
                passes = replace(self._all.curator, last_run=self._now, runs=self._all.curator.runs + 1)
                self._records = replace(self._all, curator=passes)
            case PauseCurator():
                self._records = replace(self._all, curator=replace(self._all.curator, paused=intent.pause is Pause.ALL))

    def _write(self, intent: WriteSkill) -> None:
        if intent.digest is None:
            for name in intent.path.split("/"):
                _check_name(name)
            folder = self._places.locate(self._files.at(intent.path))
            self._check_vacant(folder, intent.path)
            self._take(folder)  # a record left by an earlier skill would age this one
            if intent.by_agent:
                self._set(folder, adopted=True, since=self._now)
        self._files.write(intent.path, intent.files, strict=True)

    def _hand_over(self, survivor: Skill, absorbed: Sequence[Skill]) -> None:
        """Namesakes may have been counted as one already."""
        if used := [skill for skill in absorbed if skill.last_activity and skill.usage != survivor.usage]:
            record = self._take(survivor.key)
            latest = max(filter(None, (record.inherited_at, *(skill.last_activity for skill in used))))
            self._set(
                survivor.key, record, inherited=record.inherited + sum(one.uses for one in used), inherited_at=latest
            )

    def _archive(self, skill: Skill) -> None:
        if (shelf := Path(skill.base, ARCHIVE)).is_symlink():
            raise Refused(f"{self._places.spelled(shelf)} is a link, so the skill would leave its root.")
        place, former = self._places.locate(self._files.archive(skill)), skill.relative
        self._set(place, self._take(skill.key), archived_from=former, archived_at=self._now)

    def _restore(self, skill: Skill, to: str) -> None:
        path = to.removeprefix(f"{skill.shift}/")
        self._check_vacant(folder := Path(skill.base, path), path)
        self._draft.folder(MoveFolder(self._places.stored(skill.key), self._places.stored(folder), skill.name))
        record = replace(self._take(skill.key), state="active", archived_from="", archived_at=None)
        self._set(folder, record, since=self._now)

    def _check_vacant(self, folder: Path, path: str) -> None:
        """A skill must land where nothing is, where the agent looks, and not behind a link."""
        parts = PurePosixPath(path).parts
        if not parts or not path.isprintable() or {"..", "/"} & set(parts) or not self._finds(path):
            raise Refused(f"The agent would not find a skill at {path!r}.")
        if self._draft.exists(self._places.stored(folder)):
            raise Refused(f"{self._places.spelled(folder)} exists already, and is never overwritten.")
        for above in folder.parents[: len(parts) - 1]:
            if above.is_symlink() or (above / SKILL_FILE).exists():
                raise Refused(f"{above.name} is a link or a skill, so it cannot take {parts[-1]}.")

    @property
    def _all(self) -> Records:
        self._records = self._records or parse_records(self._draft.text(self._path), self._path)
        return self._records

    def _take(self, folder: object) -> SkillRecord:
        return self._all.skills.pop(record_key(self._places.home, folder), SkillRecord())

    def _set(self, folder: object, record: SkillRecord | None = None, **fields: Any) -> None:
        found = self._take(folder)
        if (changed := replace(record or found, **fields)) != SkillRecord():
            self._all.skills[record_key(self._places.home, folder)] = changed


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise Refused(f"{name!r} cannot name a skill. Use up to 64 lowercase letters and digits, with hyphens between.")
