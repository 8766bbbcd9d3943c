"""What Trimtab's records remember of archived skills."""

import posixpath
from datetime import datetime
from pathlib import Path

from trimtab.core.domain.skills import Skill
from trimtab.core.hosts.base.catalog import record_key
from trimtab.core.hosts.base.records import Records, SkillRecord
from trimtab.core.hosts.shared.scan import unsuffixed


class BasePast:
    def __init__(self, home: Path, records: Records) -> None:
        self._home, self._records = home, records

    def former_path(self, skill: Skill) -> str:
        return posixpath.join(skill.found_in.prefix, self._record(skill).archived_from or unsuffixed(skill.folder.name))

    def archived_at(self, skill: Skill, exactly: bool = False) -> datetime | None:
        return self._record(skill).archived_at

    def was_called(self, skill: Skill, wanted: str) -> bool:
        return wanted in (former := self.former_path(skill), posixpath.basename(former))

    def _record(self, skill: Skill) -> SkillRecord:
        return self._records.skills.get(record_key(self._home, skill.key), SkillRecord())
