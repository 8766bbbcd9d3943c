"""What Hermes's reports, backups and ledger remember of skills that are no longer live."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from trimtab.core.domain.curator import LedgerRow, PastMerge
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Problem
from trimtab.core.domain.steps import FileState, PutFile
from trimtab.core.hosts.hermes import backups, layout
from trimtab.core.hosts.hermes.learned_files import is_learned
from trimtab.core.hosts.hermes.sidecars import Sidecars, read_sidecars
from trimtab.core.hosts.hermes.usage import moment
from trimtab.core.hosts.shared.scan import unsuffixed
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import SavedSkill, SupportFile, skill_text
from trimtab.core.text.files import MAX_DATA_BYTES, digest, parse_json, read_bytes, read_text

_SUMMARY_LINE = re.compile(r"^\s*• (\S+) → (\S+)\s*$", re.MULTILINE)
_CATEGORY = re.compile(r"[^\W\d_][\w.-]*(?:/[^\W\d_][\w.-]*)*")


class HermesHistory:
    """Reads each file once, so make a new one for each question."""

    def __init__(self, home: Path, second_root: Path | None) -> None:
        self._home, self._second_root = home, second_root
        self._paths: dict[Path, dict[str, str]] = {}
        self.problems: list[Problem] = []

    def merges(self) -> list[PastMerge]:
        """Newest first, each pair once."""
        sidecars = self._sidecars
        summary = _SUMMARY_LINE.findall(str(sidecars.curator.get("last_run_summary") or ""))
        found = [PastMerge(name, into, sidecars.last_run, layout.CURATOR_STATE) for name, into in summary]
        for row in self._ledger:
            evidence = row.get("evidence")
            if isinstance(evidence, dict) and (into := evidence.get("absorbed_into")):
                found.append(PastMerge(str(row.get("skill")), str(into), moment(row.get("ts")), layout.LEDGER))
        for report in sorted((self._home / layout.REPORTS).glob("*/run.json")):
            found += self._reported(report)
        latest = {(merge.name, merge.into): merge for merge in found}
        return sorted(latest.values(), key=lambda merge: (-merge.at.timestamp() if merge.at else 0, merge.name))

    def ledger(self) -> list[LedgerRow]:
        rows = []
        for row in self._ledger:
            before, after = (self._blobs(row.get(side)) for side in ("before", "after"))
            steps = tuple(
                PutFile(path, *(FileState(blobs[path], 0o644) if path in blobs else None for blobs in (before, after)))
                for path in sorted(before.keys() | after.keys())
                if before.get(path) != after.get(path) and is_learned(path)
            )
            if at := moment(row.get("ts")):
                actor, action, skill = (str(row.get(key) or "unknown") for key in ("actor", "action", "skill"))
                has_id = re.fullmatch("[0-9a-f]{6,32}", str(row.get("id")))
                identity = row["id"] if has_id else digest(ascii(row).encode())[:12]
                rows.append(LedgerRow(str(identity), at, actor, action, skill, steps))
        return rows

    def former_path(self, skill: Skill) -> str:
        """Where an archived skill was, as far as anything says; otherwise its folder's name alone."""
        shelf, _, folder = skill.relative.removeprefix(f"{layout.ARCHIVE}/").rpartition("/")
        recorded = None if skill.found_in.label else self._ledger_copy(skill.name) or self._backed_up(skill.name)
        if recorded:
            return recorded[0]
        in_a_skill = (skill.folder.parent / SKILL_FILE).exists()
        category = shelf if _CATEGORY.fullmatch(shelf) and not in_a_skill else self._declared_category(skill)
        return posixpath.join(category, unsuffixed(folder))

    def archived_at(self, skill: Skill, exactly: bool = False) -> datetime | None:
        suffix = skill.folder.name.removeprefix(unsuffixed(skill.folder.name))[1:]
        if suffix or exactly:
            return moment(f"{suffix[:8]}T{suffix[8:]}")
        record = self._sidecars.usage.get(skill.name)
        return moment(record.archived_at) if record else None

    def was_called(self, skill: Skill, wanted: str) -> bool:
        folded, folder = wanted.strip().strip("/").casefold(), unsuffixed(skill.folder.name).casefold()
        if posixpath.basename(folded) not in (folder, skill.folder.name.casefold()):
            return False
        shelved = skill.path.removeprefix(f"{layout.ARCHIVE}/").casefold()
        return folded in (folder, shelved) or folded == self.former_path(skill).casefold()

    def copy_of(self, name: str) -> SavedSkill | None:
        if found := self._ledger_copy(name):
            path, blobs = found
            kept = ((file, data) for file, blob in blobs.items() if (data := self.blob(blob)) is not None)
            files = [SupportFile(file, data, 0o755 if data.startswith(b"#!") else 0o644) for file, data in kept]
            if any(file.path == SKILL_FILE for file in files):
                return SavedSkill(layout.LEDGER_BLOBS, path, tuple(files))
        if backed_up := self._backed_up(name):
            path, backup = backed_up
            return SavedSkill(str(backup.relative_to(self._home)), path, tuple(backups.folder_in(backup, path)))
        return None

    def _reported(self, report: Path) -> Iterator[PastMerge]:
        shown = str(report.relative_to(self._home))
        try:
            run = parse_json(read_text(report, MAX_DATA_BYTES) or "", shown)
        except Unreadable as error:
            self.problems.append(Problem(shown, error.cause))
            return
        for row in _objects(run.get("consolidated") if isinstance(run, dict) else None):
            if row.get("name") and row.get("into"):
                yield PastMerge(str(row["name"]), str(row["into"]), moment(run.get("started_at")), shown)

    def _backed_up(self, name: str) -> tuple[str, Path] | None:
        for backup in backups.backups(self._home):
            if backup not in self._paths:
                self._paths[backup] = backups.live_paths(backup)
            if name in self._paths[backup]:
                return self._paths[backup][name], backup
        return None

    @cached_property
    def _sidecars(self) -> Sidecars:
        return read_sidecars(self._home, [])

    @cached_property
    def _ledger(self) -> list[dict[str, Any]]:
        rows = []
        try:
            lines = (read_text(self._home / layout.LEDGER, MAX_DATA_BYTES) or "").split("\n")
        except Unreadable as error:
            self.problems.append(Problem(layout.LEDGER, error.cause))
            return []
        for line in lines:
            with suppress(Unreadable):  # a line that is being appended
                rows.append(parse_json(line, layout.LEDGER))
        return _objects(rows)

    def _ledger_copy(self, name: str) -> tuple[str, dict[str, str]] | None:
        """The skill's path, and its files' blobs, when it was last archived or deleted."""
        for row in reversed(self._ledger):
            if row.get("skill") != name or row.get("action") not in ("archive", "delete"):
                continue
            before = {path.partition("/")[2]: blob for path, blob in self._blobs(row.get("before")).items()}
            folders = [posixpath.dirname(path) for path in before if path.endswith(f"/{SKILL_FILE}")]
            if folders and not (folder := min(folders, key=len)).startswith("."):
                return folder, {
                    path[len(folder) + 1 :]: blob for path, blob in before.items() if path.startswith(f"{folder}/")
                }
        return None

    def blob(self, name: str) -> bytes | None:
        return read_bytes(self._home / layout.LEDGER_BLOBS / name) if re.fullmatch("[0-9a-f]{64}", name) else None

    def _declared_category(self, skill: Skill) -> str:
        """The frontmatter's word counts only for a category that exists."""
        value: Any = None if skill.file.problem else parse_skill(skill_text(skill)).fields
        for key in ("metadata", "hermes", "category"):
            value = value.get(key) if isinstance(value, dict) else None
        return (
            value if isinstance(value, str) and _CATEGORY.fullmatch(value) and Path(skill.root, value).is_dir() else ""
        )

    def _blobs(self, files: object) -> dict[str, str]:
        """Those in `skills/`, by their path in the home, which may have been elsewhere then."""
        listed = ((str(file.get("path")), str(file.get("sha256"))) for file in _objects(files))
        own = (pair for pair in listed if not (self._second_root and pair[0].startswith(f"{self._second_root}/")))
        paths = ((path.partition(f"/{layout.SKILLS}/")[2], blob) for path, blob in own)
        return {f"{layout.SKILLS}/{path}": blob for path, blob in paths if path and ".." not in path.split("/")}


def _objects(value: object) -> list[dict[str, Any]]:
    return [member for member in value if isinstance(member, dict)] if isinstance(value, list) else []
