"""What Trimtab's records remember of archived skills. These hosts keep no past of their own."""

import posixpath
from datetime import datetime
from pathlib import Path

from trimtab.core.domain.curator import LedgerRow, PastMerge
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.base.catalog import record_key
from trimtab.core.hosts.base.records import Records, SkillRecord
from trimtab.core.hosts.protocol import Copy
from trimtab.core.hosts.shared.scan import unsuffixed


class BasePast:
    def __init__(self, home: Path, records: Records, problems: list[Problem]) -> None:
        self._home, self._records, self.problems = home, records, problems

    def merges(self) -> list[PastMerge]:
        return []

    def ledger(self) -> list[LedgerRow]:
        return []

    def blob(self, name: str) -> bytes | None:
        return None

    def former_path(self, skill: Skill) -> str:
        return posixpath.join(skill.shift, self._record(skill).archived_from or unsuffixed(skill.folder.name))

    def archived_at(self, skill: Skill, exactly: bool = False) -> datetime | None:
        return self._record(skill).archived_at

    def was_called(self, skill: Skill, wanted: str) -> bool:
        return wanted in (former := self.former_path(skill), posixpath.basename(former))

    def copy_of(self, name: str) -> Copy | None:
        return None

    def _record(self, skill: Skill) -> SkillRecord:
        return self._records.skills.get(record_key(self._home, skill.key), SkillRecord())
