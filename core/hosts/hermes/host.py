"""A Hermes home, behind the Host protocol."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from trimtab.core.domain.intents import Intent, MergeSkills, MoveEntry, Place
from trimtab.core.domain.memory import Target
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.hosts.hermes import index, layout, prompt_filter
from trimtab.core.hosts.hermes.catalog import Catalog
from trimtab.core.hosts.hermes.clock import restart_clocks
from trimtab.core.hosts.hermes.config import read_config
from trimtab.core.hosts.hermes.memory_files import read_memory
from trimtab.core.hosts.hermes.scan import Scanner
from trimtab.core.hosts.hermes.sidecars import read_sidecars
from trimtab.core.hosts.hermes.staging import stage_destination, stage_merge
from trimtab.core.hosts.hermes.usage import revert_usage
from trimtab.core.hosts.protocol import Deltas
from trimtab.core.journal.draft import Draft
from trimtab.core.memory import bank
from trimtab.core.memory.document import MemoryDocument
from trimtab.core.memory.edits import MemoryEdits, revert_entries

_READ_FILES = (layout.CONFIG, layout.HUB, layout.JOBS, *layout.LOCKED)
_TOP_LEVEL = frozenset({path.partition("/")[0] for path in _READ_FILES} | {".env", layout.STATE})


class HermesHost:
    name = layout.NAME
    title = "Hermes"
    state_folder = layout.STATE

    def __init__(self, home: Path) -> None:
        self.home = home
        self.profile = home.name if home.parent.name == "profiles" else "default"
        self._scanner = Scanner()

    def read(self, settings: Settings, now: datetime) -> Snapshot:
        problems: list[Problem] = []
        config = read_config(self.home, problems)
        memory = tuple(read_memory(self.home, target, config, settings) for target in Target)
        problems += [Problem(file.path, note) for file in memory if (note := file.problem or file.misreading)]
        if not any((self.home / name).exists() for name in layout.MARKERS):
            problems.append(Problem(str(self.home), f"has none of {', '.join(layout.MARKERS)}. Is it a Hermes home?"))
        sidecars = read_sidecars(self.home, problems)
        root = self.home / layout.SKILLS
        scans = [self._scanner.scan(folder) for folder in (root, *config.external_dirs)]
        archive = self._scanner.scan(root, layout.ARCHIVE)
        listing = index.build_index(scans, config)
        skills = Catalog(scans, archive, listing, config, sidecars).skills(now)
        problems += [self._problem(fault.path, fault.cause) for scan in (*scans, archive) for fault in scan.faults]
        problems += [self._problem(f"{s.key}/{SKILL_FILE}", s.problem) for s in skills if s.problem and s.live]
        files = [self.home / path for path in _READ_FILES]
        folders = {os.path.realpath(file.parent) for file in files} | {
            os.path.dirname(os.path.realpath(file)) for file in files
        }
        folders = set(filter(os.path.isdir, folders)).union(*(scan.folders for scan in (*scans, archive)))
        return Snapshot(now, memory, tuple(skills), listing.total, tuple(problems), frozenset(folders))

    def concerns(self, path: Path) -> bool:
        """The top of a live home is busy with databases and logs."""
        return path.name in _TOP_LEVEL if path.parent == self.home else not path.name.endswith((".lock", ".tmp"))

    def locks(self) -> list[Path]:
        return [lock for path in layout.LOCKED if (lock := self.home / f"{path}.lock").parent.is_dir()]

    def size_of(self, memory_text: str) -> int:
        return MemoryDocument(memory_text).chars

    def measure(self, intents: Sequence[Intent], snapshot: Snapshot) -> list[Deltas]:
        return MemoryEdits(snapshot, self._bank_pointer()).apply_all(intents)

    def stage(self, intents: Sequence[Intent], snapshot: Snapshot, draft: Draft) -> list[str]:
        notes = []
        for intent in intents:
            if isinstance(intent, MoveEntry):
                stage_destination(intent, snapshot, draft)
                if intent.destination.place is Place.SKILL:
                    notes += self._restart_clocks([intent.destination.name], snapshot, draft)
            elif isinstance(intent, MergeSkills):
                stage_merge(intent, snapshot, draft)
                notes += self._restart_clocks([intent.survivor.path], snapshot, draft)
        edits = MemoryEdits(snapshot, self._bank_pointer())
        touched = {target for deltas in edits.apply_all(intents) for target in deltas}
        for target in (Target.USER, Target.MEMORY):  # entries move only to the user's file, so it goes first
            if target in touched:
                file = snapshot.file(target)
                draft.expect(file.path, file.source)
                draft.write(file.path, edits.documents[target].render(), 0o600)
        return notes

    def revert(self, path: str, before: str, after: str, current: str) -> str | None:
        if path in layout.MEMORY_FILES.values():
            return revert_entries(path, before, after, current)
        if path == layout.USAGE:
            return revert_usage(before, after, current)
        return bank.revert_notes(path, before, after, current) if path.startswith(f"{bank.FOLDER}/") else None

    def after_undo(self, returned: Sequence[str], snapshot: Snapshot, draft: Draft) -> list[str]:
        path = layout.MEMORY_FILES[Target.MEMORY]
        pointers = list(filter(bank.is_pointer, snapshot.file(Target.MEMORY).entries))
        if draft.touches(bank.FOLDER) and bank.keep_reachable(draft) and pointers:
            document = MemoryDocument(draft.text(path) or "")
            document.add(pointers[0])
            draft.write(path, document.render(), 0o600)
        edited = [
            s.path for s in snapshot.skills if s.live and draft.rewrites(f"{layout.SKILLS}/{s.path}/{SKILL_FILE}")
        ]
        moved = [folder.removeprefix(f"{layout.SKILLS}/") for folder in returned]
        return self._restart_clocks([*moved, *edited] if returned else [], snapshot, draft)

    def notices(self, paths: Sequence[str]) -> list[str]:
        notes = []
        if any(path in layout.MEMORY_FILES.values() for path in paths):
            notes.append("Hermes sees memory changes in its next conversation.")
        if any(path.startswith(f"{layout.SKILLS}/") for path in paths):
            notes.append("A running Hermes keeps its old skills index until it restarts.")
        return notes

    def blocked(self, entry: str) -> str | None:
        return prompt_filter.blocked(entry)

    def index_view(self, description: str) -> str:
        return index.index_view(description)

    def _restart_clocks(self, paths: Sequence[str], snapshot: Snapshot, draft: Draft) -> list[str]:
        names = [skill.name for skill in snapshot.skills if skill.path in paths and skill.origin.owned]
        return restart_clocks(self.home, names, snapshot.taken, draft) if names else []

    def _bank_pointer(self) -> str:
        """Anywhere but in the usual place, Hermes runs with its home in a variable."""
        usual = self.home == Path(os.path.realpath(os.path.expanduser("~/.hermes")))
        return bank.pointer("~/.hermes" if usual else "$HERMES_HOME")

    def _problem(self, path: str, message: str) -> Problem:
        return Problem(path.removeprefix(f"{self.home}/"), message)
