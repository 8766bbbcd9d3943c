"""A Hermes home, behind the Host protocol."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice
from pathlib import Path

from trimtab.core.domain.endpoint import Endpoint, Purpose
from trimtab.core.domain.errors import Outdated
from trimtab.core.domain.intents import ClearRecord, Intent, RebuildRecords, Reference
from trimtab.core.domain.memory import Bank, MemoryFile, Target
from trimtab.core.domain.places import Places
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.domain.staged import Staged
from trimtab.core.domain.steps import Step
from trimtab.core.hosts.hermes import backups, index, layout, learned_files, limits, locks, prompt_filter, undo
from trimtab.core.hosts.hermes.catalog import HermesCatalog
from trimtab.core.hosts.hermes.config import HermesConfig, environment, read_config
from trimtab.core.hosts.hermes.discovery import profile_name
from trimtab.core.hosts.hermes.forecast import curator_of
from trimtab.core.hosts.hermes.jobs import follow_jobs
from trimtab.core.hosts.hermes.locality import runs_here
from trimtab.core.hosts.hermes.memory_files import read_memory
from trimtab.core.hosts.hermes.mismatches import mismatches
from trimtab.core.hosts.hermes.models import endpoint_for
from trimtab.core.hosts.hermes.neighbours import reach_around
from trimtab.core.hosts.hermes.past import HermesPast
from trimtab.core.hosts.hermes.salvage import salvage
from trimtab.core.hosts.hermes.sidecars import read_sidecars
from trimtab.core.hosts.hermes.skill_steps import HermesSkillSteps
from trimtab.core.hosts.hermes.soul import read_soul
from trimtab.core.hosts.hermes.staged_writes import read_pending
from trimtab.core.hosts.hermes.transcripts import StateDb
from trimtab.core.hosts.hermes.usage import render_usage
from trimtab.core.hosts.hermes.walk import WALK
from trimtab.core.hosts.protocol import Defaults, Past, Transcripts
from trimtab.core.hosts.shared.cap_edit import CapEdit, stage_cap
from trimtab.core.hosts.shared.config_file import ConfigFile
from trimtab.core.hosts.shared.memory_steps import keep_reachable, revert_text, stage_memory
from trimtab.core.hosts.shared.neighbours import Neighbourhood
from trimtab.core.hosts.shared.scan import Scanner
from trimtab.core.journal.draft import Draft, Plan
from trimtab.core.memory.document import MemoryDocument
from trimtab.core.memory.formats import Document
from trimtab.core.skills.redirects import Redirects
from trimtab.core.text.files import MAX_DATA_BYTES, digest, read_bytes, read_text
from trimtab.core.text.words import count

_READ_FILES = (layout.CONFIG, layout.SOUL, layout.HUB, layout.JOBS, *layout.LOCKED)
_TOP_LEVEL = frozenset(
    {path.partition("/")[0] for path in _READ_FILES} | {".env", "pending", layout.STATE, layout.HOOK_CONSENT}
)


class HermesHost:
    name = layout.NAME
    title = "Hermes"
    state_folder = layout.STATE
    skills_folder = layout.SKILLS
    instructions = layout.SOUL
    choice: str | None = None
    guessed = False

    def __init__(self, home: Path) -> None:
        self.home, self.places = home, Places(home)
        self.profile = profile_name(home)
        usual = f"profiles/{home.name}" if home.parent.name == "profiles" else ".hermes"
        self.spellings: Sequence[str] = (str(home), usual, "$HERMES_HOME", "${HERMES_HOME}", "/opt/data")
        self.memory_paths: Mapping[str, Target] = {path: target for target, path in layout.MEMORY_FILES.items()}
        self.configs: Mapping[str, ConfigFile] = {layout.CONFIG: limits.CONFIG}
        self.transcripts: Transcripts = StateDb(home)
        self._scanner = Scanner(WALK)

    def read(self, settings: Settings, now: datetime, neighbours: Neighbourhood) -> Snapshot:
        problems: list[Problem] = []
        config = read_config(self.home, problems)
        memory = self._memory(config, settings)
        problems += [Problem(file.path, note) for file in memory if (note := file.problem or file.misreading)]
        if not any((self.home / name).exists() for name in layout.MARKERS):
            problems.append(Problem(str(self.home), f"has none of {', '.join(layout.MARKERS)}. Is it a Hermes home?"))
        sidecars = read_sidecars(self.home, problems)
        root = self.home / layout.SKILLS
        scans = [self._scanner.scan(folder) for folder in (root, *config.external_dirs)]
        archive = self._scanner.scan(root, layout.ARCHIVE)
        listing = index.build_index(scans, config)
        reach = reach_around(self.home, config.external_dirs, neighbours)
        skills = HermesCatalog(scans, archive, listing, config, sidecars, reach).skills(now)
        curator = curator_of(skills, config, sidecars, problems, now)
        all_seen = config.readable and not any(scan.faults for scan in (*scans, archive))
        wrong = tuple(mismatches(skills, sidecars, all_seen and not any(skill.problem for skill in skills)))
        problems += [self._problem(fault.path, fault.cause) for scan in (*scans, archive) for fault in scan.faults]
        problems += [self._problem(f"{s.key}/{SKILL_FILE}", s.problem) for s in skills if s.problem and s.live]
        files = [self.home / path for path in _READ_FILES]
        folders = {os.path.realpath(file.parent) for file in files} | {
            os.path.dirname(os.path.realpath(file)) for file in files
        }
        folders |= {str(self.home / folder) for folder in ("pending", *layout.PENDING.values())}
        folders = set(filter(os.path.isdir, folders)).union(*(scan.folders for scan in (*scans, archive)))
        return Snapshot(
            now,
            memory,
            tuple(skills),
            listing.total,
            tuple(problems),
            frozenset(folders),
            curator,
            wrong,
            settings,
            config.sandboxed,
            config.hooked,
            config.reviews,
            self._bank,
            instructions=read_soul(self.home, config.soul_cap),
            runs_here=runs_here(self.home, config, memory),
        )

    def memory(self, settings: Settings) -> tuple[MemoryFile, ...]:
        return self._memory(read_config(self.home, []), settings)

    def concerns(self, path: Path) -> bool:
        """The top of a live home is busy with databases and logs."""
        return path.name in _TOP_LEVEL if path.parent == self.home else not path.name.endswith((".lock", ".tmp"))

    def locks(self, steps: Sequence[Step]) -> list[Path]:
        return locks.locks(self.home, steps)

    def defaults(self) -> Defaults:
        return {}

    def usage_to_keep(self, now: datetime) -> tuple[Path, str] | None:
        return None

    def document(self, target: Target, source: str) -> Document:
        return MemoryDocument(source)

    def check(self, plan: Plan) -> None:
        """Hermes minds no outside edit."""

    def stage(self, intents: Sequence[Intent], snapshot: Snapshot, draft: Draft) -> list[str]:
        notes = HermesSkillSteps(self.home, self.spellings, snapshot, draft).stage(intents)
        notes += stage_cap(intents, draft, self.edit_cap)
        stage_memory(intents, snapshot, draft, self.document)
        for record in (intent for intent in intents if isinstance(intent, ClearRecord)):  # last, once its write is in
            if (found := draft.original(record.path)) is None or digest(found.data) != record.digest:
                raise Outdated(f"{record.path} is gone or has changed, so this write was handled elsewhere.")
            draft.put(record.path, None)
        return notes

    def edit_cap(self, target: Target, chars: int) -> CapEdit:
        return limits.edit_cap(self.home, target, chars)

    def revert(self, path: str, before: str, after: str, current: str) -> str | None:
        if path in self.configs:
            return self.configs[path].reverted(before, after, current)
        merged = revert_text(path, (before, after, current), self.memory_paths.get(path), self._bank, self.document)
        return undo.revert(path, before, after, current) if merged is None else merged

    def after_undo(
        self, returning: Sequence[Skill], going: Sequence[Skill], snapshot: Snapshot, draft: Draft
    ) -> list[str]:
        keep_reachable(snapshot, draft, self.document)
        return undo.after_undo(self.home, returning, going, snapshot, draft)

    def job_references(self, redirects: Redirects) -> list[Reference]:
        source = read_text(self.home / layout.JOBS, MAX_DATA_BYTES)
        return [] if source is None else follow_jobs(source, self.home, redirects)[1]

    def staged(self) -> list[Staged]:
        return read_pending(self.home)

    def learned_files(self) -> dict[str, os.stat_result]:
        return learned_files.learned_files(self.home)

    def is_learned(self, path: str) -> bool:
        return learned_files.is_learned(path)

    def holds_records(self, path: str) -> bool:
        records = (layout.USAGE, layout.JOBS, layout.CURATOR_STATE, layout.SUPPRESSED)
        return path in records or path.rpartition("/")[0] in layout.PENDING.values()

    def environment(self) -> Mapping[str, str]:
        return environment(self.home)

    def model(self, purpose: Purpose, read_only: bool) -> Endpoint | None:
        return endpoint_for(self.home, purpose, read_only)

    def past(self) -> Past:
        return HermesPast(self.home)

    def rebuilt_records(self, last_written: Callable[[str], bytes], now: datetime) -> tuple[RebuildRecords, str]:
        damaged = read_bytes(self.home / layout.USAGE) or b""
        name = layout.USAGE.rpartition("/")[2]
        saved = (file.data for backup in backups.backups(self.home) for file in backups.files_in(backup, name.__eq__))
        found = salvage(damaged, chain([last_written(layout.USAGE)], islice(saved, 1)), now)
        pins = [key for key, record in found.records.items() if record.get("pinned")]
        account = f"Pins recovered: {', '.join(pins) or 'none'}. {count(len(found.records), 'record')} recovered" + (
            f", {len(found.filled):,} of them from an older copy." if found.filled else "."
        )
        if found.partial:
            account += f" Whether {', '.join(found.partial)} had a pin is lost."
        if not found.whole:
            account += " Records in the damaged part may be missing, so check your pins afterwards."
        return RebuildRecords(digest(damaged), render_usage(found.records, None)), account

    def notices(self, paths: Sequence[str]) -> list[str]:
        notes = [limits.NOTICE] if layout.CONFIG in paths else []
        if any(path in layout.MEMORY_FILES.values() for path in paths):
            notes.append("Hermes sees memory changes in its next conversation.")
        if any(re.match(rf"{layout.SKILLS}/(?!\.)|{layout.SKILLS}/{layout.ARCHIVE}/", path) for path in paths):
            notes.append("A running Hermes keeps its old skills index until it restarts.")
        return notes

    def blocked(self, entry: str) -> str | None:
        return prompt_filter.blocked(entry)

    def index_view(self, description: str) -> str:
        return index.index_view(description)

    @property
    def _bank(self) -> Bank:
        """Anywhere but in the usual place, Hermes runs with its home in a variable."""
        usual = self.home == Path(os.path.realpath(os.path.expanduser("~/.hermes")))
        return Bank(layout.BANK, f"{'~/.hermes' if usual else '$HERMES_HOME'}/{layout.BANK}")

    def _memory(self, config: HermesConfig, settings: Settings) -> tuple[MemoryFile, ...]:
        return tuple(read_memory(self.home, target, config, settings) for target in Target)

    def _problem(self, path: str, message: str) -> Problem:
        return Problem(path.removeprefix(f"{self.home}/"), message)
