"""A Hermes home, behind the Host interface. What only a change needs is imported by the method that uses it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from trimtab.core.domain.memory import Target
from trimtab.core.domain.places import Places
from trimtab.core.hosts.capabilities import (
    HasCurator,
    HasEditableCaps,
    HasJobs,
    HasModel,
    MirrorsMemory,
    StagesWrites,
    UpdatesBundledSkills,
)
from trimtab.core.hosts.hermes import layout, prompt_filter
from trimtab.core.hosts.hermes.config import read_config
from trimtab.core.hosts.hermes.config_reader import Reader, environment
from trimtab.core.hosts.hermes.curator_history import HermesHistory
from trimtab.core.hosts.hermes.discovery import profile_name
from trimtab.core.hosts.hermes.index import index_text, index_view
from trimtab.core.hosts.hermes.jobs import follow_jobs
from trimtab.core.hosts.hermes.learned_files import HermesFiles
from trimtab.core.hosts.hermes.locks import locks_for
from trimtab.core.hosts.hermes.roots import second_root
from trimtab.core.hosts.hermes.shipped import has_shipped
from trimtab.core.hosts.hermes.snapshot import bank_of, read_snapshot
from trimtab.core.hosts.hermes.staged_writes import clear_pending, read_pending
from trimtab.core.hosts.hermes.transcripts import StateDb
from trimtab.core.hosts.protocol import HomeLayout, Host
from trimtab.core.hosts.shared.address import real
from trimtab.core.hosts.shared.entry_list import EntryList
from trimtab.core.text.files import MAX_DATA_BYTES, read_text

if TYPE_CHECKING:
    from trimtab.core.domain.endpoint import Endpoint, Purpose
    from trimtab.core.domain.intents import Intent, RebuildRecords, Reference
    from trimtab.core.domain.settings import Settings
    from trimtab.core.domain.skills import Skill
    from trimtab.core.domain.snapshot import Snapshot, Update
    from trimtab.core.domain.staged import Staged
    from trimtab.core.domain.steps import Step
    from trimtab.core.hosts.shared.cap_edit import CapEdit
    from trimtab.core.hosts.shared.config_file import ConfigFile
    from trimtab.core.hosts.shared.other_homes import OtherHomes
    from trimtab.core.journal.draft import Draft
    from trimtab.core.skills.redirects import Redirects


class HermesHost(
    Host, HasCurator, HasEditableCaps, HasJobs, HasModel, MirrorsMemory, StagesWrites, UpdatesBundledSkills
):
    name = layout.NAME
    title = "Hermes"

    def __init__(self, home: Path) -> None:
        config = read_config(home, [])
        self._newer, self._second = config.newer, second_root(home, config)
        mounts = {layout.CREATE_DIR: self._second} if self._second and not self._second.is_relative_to(home) else {}
        self.places, self.profile = Places(home, mounts), profile_name(home)
        self._created = self.places.stored(self._second) if self._second else None
        self.files, self.transcripts = HermesFiles(self.places, self._created), StateDb(home)
        usual = f"profiles/{home.name}" if home.parent.name == "profiles" else ".hermes"
        spellings = (str(home), usual, "$HERMES_HOME", "${HERMES_HOME}", "/opt/data")
        memory = {path: target for target, path in layout.MEMORY_FILES.items()}
        self.layout = HomeLayout(layout.STATE, layout.SKILLS, spellings, memory, instructions=layout.SOUL)

    def read(self, settings: Settings, now: datetime, neighbours: OtherHomes, update: Update | None) -> Snapshot:
        return read_snapshot(self.home, settings, now, neighbours, update)

    def document(self, target: Target, source: str) -> EntryList:
        return EntryList(source)

    def stage(self, intents: Sequence[Intent], snapshot: Snapshot, draft: Draft) -> list[str]:
        from trimtab.core.hosts.hermes.config_edit import stage_switches
        from trimtab.core.hosts.hermes.skill_steps import HermesSkillSteps
        from trimtab.core.hosts.shared.cap_edit import stage_cap
        from trimtab.core.hosts.shared.memory_steps import stage_memory
        from trimtab.core.hosts.shared.switches import switches_in

        notes = HermesSkillSteps(
            self.places, self._root_for_new_skills(), self.layout.spellings, snapshot, draft
        ).stage(intents)
        notes += stage_cap(intents, draft, self.edit_cap)
        if switches := switches_in(intents, snapshot):
            notes += stage_switches(self.home, switches, draft)
        stage_memory(intents, snapshot, draft, self.document)
        clear_pending(self.home, intents, draft)  # last, once their writes are in
        return notes

    def edited_bundled(self, skills: Sequence[Skill]) -> list[tuple[Skill, str]]:
        from trimtab.core.hosts.hermes.bundled import edited_bundled

        return list(edited_bundled(self.home, skills))

    def as_installed(self, skills: Sequence[Skill]) -> list[Skill]:
        from trimtab.core.hosts.hermes.bundled import as_installed

        return list(as_installed(self.home, skills))

    def memory_provider(self) -> str:
        return str(Reader(self.home, []).find("memory", "provider")[0] or "").strip()

    def locks(self, steps: Sequence[Step]) -> list[Path]:
        return locks_for(self.home, [replace(step, path=self.places.spelled(step.path)) for step in steps])

    def notices(self, paths: Sequence[str]) -> list[str]:
        from trimtab.core.hosts.hermes.config_edit import NOTICE

        notes = [NOTICE] if layout.CONFIG in paths else []
        if any(path in self.layout.memory_paths for path in paths):
            notes.append("Hermes sees memory changes in its next conversation.")
        roots = "|".join(map(re.escape, filter(None, (layout.SKILLS, self._created))))
        if any(re.match(rf"(?:{roots})/(?:[^.]|{layout.ARCHIVE}/)", path) for path in paths):
            notes.append("A running Hermes keeps its old skills index until it restarts.")
        return notes

    def revert(self, path: str, before: str, after: str, current: str) -> str | None:
        from trimtab.core.hosts.hermes.undo import revert_records
        from trimtab.core.hosts.shared.memory_steps import revert_text

        texts, target = (before, after, current), self.layout.memory_paths.get(path)
        merged = revert_text(path, texts, target, bank_of(self.home), self.document)
        return revert_records(path, *texts) if merged is None else merged

    def after_undo(
        self, returning: Sequence[Skill], going: Sequence[Skill], snapshot: Snapshot, draft: Draft
    ) -> list[str]:
        from trimtab.core.hosts.hermes.undo import after_undo
        from trimtab.core.hosts.shared.memory_steps import keep_reachable

        keep_reachable(snapshot, draft, self.document)
        return after_undo(self.home, returning, going, snapshot, draft)

    def archive_records(self) -> HermesHistory:
        return self.curator_history()

    def environment(self) -> Mapping[str, str]:
        return environment(self.home)

    def blocked(self, entry: str) -> str | None:
        return prompt_filter.blocked(entry, self._newer)

    def has_shipped(self, skill: Skill) -> bool:
        return has_shipped(skill.path)

    def index_view(self, description: str) -> str:
        return index_view(description)

    def index_text(self, skills: Sequence[Skill], snapshot: Snapshot) -> str:
        return index_text(skills, snapshot.categories)

    def curator_history(self) -> HermesHistory:
        return HermesHistory(self.home, self._second)

    def rebuilt_records(self, last_written: Callable[[str], bytes], now: datetime) -> tuple[RebuildRecords, str]:
        from trimtab.core.hosts.hermes.usage_recovery import rebuilt_records

        return rebuilt_records(self.home, last_written(layout.USAGE), now)

    def config_file(self, path: str) -> ConfigFile | None:
        from trimtab.core.hosts.hermes.config_edit import CONFIG

        return CONFIG if path == layout.CONFIG else None

    def edit_cap(self, target: Target, chars: int) -> CapEdit:
        from trimtab.core.hosts.hermes.limits import edit_cap

        return edit_cap(self.home, target, chars)

    def job_references(self, redirects: Redirects) -> list[Reference]:
        source = read_text(self.home / layout.JOBS, MAX_DATA_BYTES)
        return [] if source is None else follow_jobs(source, self.home, redirects)[1]

    def model(self, purpose: Purpose, read_only: bool) -> Endpoint | None:
        from trimtab.core.hosts.hermes.models import endpoint_for

        return endpoint_for(self.home, purpose, read_only)

    def staged(self) -> list[Staged]:
        return read_pending(self.home)

    def _root_for_new_skills(self) -> str:
        """A `create_dir` that is only a category in `skills/` must be spelled as its skills are."""
        folder, own = read_config(self.home, []).skills.create_dir, real(self.home / layout.SKILLS)
        if folder and not folder.is_relative_to(own):
            return self.places.stored(folder)
        return (layout.SKILLS / (folder or own).relative_to(own)).as_posix()
