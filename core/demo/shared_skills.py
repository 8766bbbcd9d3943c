"""The demo's skills, records and conversations, for a host that Trimtab keeps the records of."""

import os
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from trimtab.core.demo.story import SOURCE, Demo, Story, copy_folder, rewound, write
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.hosts.base import records
from trimtab.core.hosts.base.records import Covered, PassRecord, Records, SkillRecord, Used, record_key, rewritten
from trimtab.core.hosts.folder.host import FolderHost
from trimtab.core.hosts.shared.scan import ARCHIVE

Call = tuple[
    str, dict[str, Any], float, bool
]  # a tool of the story's, its arguments, its seconds, and whether it failed


class Stage(Story):
    """`place` gives the folder for a skill, from its category, its name and its origin."""

    def __init__(self, now: datetime, home: Path, root: Path, place: Callable[[str, str, str], Path]) -> None:
        super().__init__(now)
        self._home, self._rows = home, self.parts["skills"]
        self.folders: dict[str, Path] = {}
        found = [(category.name, skill) for category in (SOURCE / "skills").iterdir() for skill in category.iterdir()]
        for category, skill in (*found, *(("", skill) for skill in (SOURCE / "archive").iterdir())):
            row = self._rows[skill.name]
            folder = place(category, skill.name, row["origin"]) if category else root / ARCHIVE / skill.name
            copy_folder(skill, self.folders.setdefault(skill.name, folder))
            os.utime(
                folder / SKILL_FILE,
                (written := self.ago(row.get("patched", row.get("created", 170))).timestamp(), written),
            )

    def lately(self, records_file: Path, use_key: Callable[[Path], str] | None) -> Callable[[], None]:
        """What brings the home up to today. With no `use_key`, nothing records the use of skills."""
        edits = [edit for edit in self.parts["lately"] if edit["file"].endswith(SKILL_FILE)]
        forward = rewound(
            [(self.folders[edit["file"].split("/")[-2]] / SKILL_FILE, edit["was"], edit["now"]) for edit in edits]
        )

        def carry_on() -> None:
            forward()
            write(records_file, rewritten(None, "", self._records(use_key)))

        return carry_on

    def conversations(self) -> Iterator[tuple[str, datetime, str, list[Call]]]:
        """Each with its id, its start, what the user said and what the agent did."""
        for n, conversation in enumerate(self.parts["conversations"], 1):
            made = (pair for call in conversation["calls"] for pair in call.items())
            calls = [(tool, given, given.get("took", 0.1), "exit" in given) for tool, given in made]
            at = self.ago(conversation["days"]) + timedelta(hours=conversation.get("hour", 0))
            yield f"demo-{n}", at, conversation["said"], [call for call in calls if call[0] != "memory"]

    def _records(self, use_key: Callable[[Path], str] | None) -> Records:
        records = Records(curator=PassRecord(False, self.ago(5), 12) if use_key else PassRecord())
        for name, folder in self.folders.items():
            row, archived = self._rows[name], folder.parent.name == ARCHIVE
            ages = bool(use_key) and row["origin"] == "agent"
            record = SkillRecord(
                pinned=row.get("pinned", False),
                adopted=ages,
                state="stale" if ages and row.get("state") == "stale" else "active",
                since=self.ago(row["created"]) if ages else None,
                archived_from=name if archived else "",
                archived_at=self.ago(row.get("archived", 20)) if archived else None,
            )
            records.skills.update({record_key(self._home, folder): record} if record != SkillRecord() else {})
            if use_key and "used" in row:
                live = folder.parents[1] / name if archived else folder
                records.uses[use_key(live)] = Used(row["uses"], self.ago(row["used"]))
        covered = Covered(self.ago(180), self.ago(3), self.ago(3)) if use_key else None
        return Records(records.format, records.skills, records.uses, covered, records.curator)


def write_folder_demo(folder: Path, now: datetime) -> Demo:
    home, state = folder / "team-skills", folder / "state"
    stage = Stage(now, home, home, lambda category, name, origin: home / category / name)
    return Demo(FolderHost(home, state), (), stage.lately(state / records.FILE, None))
