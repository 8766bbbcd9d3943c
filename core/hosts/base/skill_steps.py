"""What a change to skills does to Trimtab's own records, for a host that keeps none."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import (
    AddEntry,
    AdoptSkill,
    AgeSkill,
    Destination,
    Intent,
    MergeSkills,
    MoveEntry,
    PauseCurator,
    PinSkill,
    Place,
    RecordPass,
    RestoreSkill,
    WriteSkill,
)
from trimtab.core.domain.skills import SKILL_FILE, Skill, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.base.records import Records, SkillRecord, parse_records, record_key, rewritten
from trimtab.core.hosts.shared.scan import ARCHIVE
from trimtab.core.hosts.shared.skill_files import SkillFiles
from trimtab.core.hosts.shared.skill_steps import SkillSteps, restored_folder
from trimtab.core.journal.draft import Draft

_NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*")


class BaseSkillSteps(SkillSteps):
    """`path` is where the records are stored."""

    def __init__(
        self,
        snapshot: Snapshot,
        draft: Draft,
        files: SkillFiles,
        spellings: Sequence[str],
        path: str,
        finds: Callable[[str], bool],
    ) -> None:
        super().__init__(snapshot, draft, files, spellings)
        self._path, self._host_finds, self._now = path, finds, snapshot.taken
        self._records: Records | None = None

    def _check_name(self, name: str, what: str) -> None:
        if not _NAME.fullmatch(name):
            raise Refused(
                f"{name!r} cannot name a {what}. Use up to 64 lowercase letters and digits, with hyphens between."
            )

    def _finds(self, path: str) -> bool:
        return self._host_finds(path)

    def _hides(self, folder: Path, name: str) -> bool:
        return (folder / SKILL_FILE).exists()

    def _receive(self, intent: MoveEntry | AddEntry, destination: Destination) -> None:
        if destination.place is Place.NEW_SKILL:
            self._take(self._places.locate(self._files.at(destination.name)))
        self._files.receive(intent, destination)

    def _record(self, intent: Intent) -> None:
        match intent:
            case MergeSkills():
                if intent.umbrella:
                    self._take(self._skill(intent.survivor.path).key)  # as for any new skill
                self._hand_over(self._skill(intent.survivor.path), [self._skill(ref.path) for ref in intent.absorbed])
            case WriteSkill(digest=None):
                folder = self._places.locate(self._files.at(intent.path))
                self._take(folder)  # a record left by an earlier skill would age this one
                if intent.by_agent:
                    self._set(folder, adopted=True, since=self._now)
            case RestoreSkill():
                skill = self._skill(intent.skill.path)
                record = replace(self._take(skill.key), state="active", archived_from="", archived_at=None)
                self._set(restored_folder(skill, intent.to), record, since=self._now)
            case AgeSkill() if intent.to is not State.ARCHIVED:
                self._set(self._skill(intent.skill.path).key, state=intent.to.value)
            case PinSkill():
                self._set(self._skill(intent.path).key, pinned=intent.pinned)
            case AdoptSkill():
                self._set(self._skill(intent.path).key, adopted=True, since=self._now)
            case RecordPass():
                passes = replace(self._all.curator, last_run=self._now, runs=self._all.curator.runs + 1)
                self._records = replace(self._all, curator=passes)
            case PauseCurator():
                self._records = replace(self._all, curator=replace(self._all.curator, paused=intent.pause is Pause.ALL))

    def _forget(self, deleted: Sequence[Skill]) -> None:
        for skill in deleted:
            self._take(skill.key)

    def _save(self) -> list[str]:
        if self._records and self._records != parse_records(source := self._draft.text(self._path), self._path):
            self._draft.write(self._path, rewritten(source, self._path, self._records), 0o600)
        return []

    def _hand_over(self, survivor: Skill, absorbed: Sequence[Skill]) -> None:
        """Namesakes may have been counted as one already."""
        if used := [skill for skill in absorbed if skill.last_activity and skill.usage != survivor.usage]:
            record = self._take(survivor.key)
            latest = max(filter(None, (record.inherited_at, *(skill.last_activity for skill in used))))
            inherited = record.inherited + sum(skill.uses for skill in used)
            self._set(survivor.key, record, inherited=inherited, inherited_at=latest)

    def _archive(self, skill: Skill) -> None:
        self._check_archive(skill)
        place, former = self._places.locate(self._files.archive(skill)), skill.relative
        self._set(place, self._take(skill.key), archived_from=former, archived_at=self._now)

    def _archive_copy(self, skill: Skill) -> None:
        self._check_archive(skill)
        place = self._places.locate(self._files.archive_copy(skill))
        self._set(place, archived_from=skill.relative, archived_at=self._now)

    def _check_archive(self, skill: Skill) -> None:
        if (shelf := Path(skill.base, ARCHIVE)).is_symlink():
            raise Refused(f"{self._places.spelled(shelf)} is a link, so the skill would leave its root.")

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
