"""One Claude Code project, behind the Host protocol. Its home is Claude Code's own folder."""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.intents import Intent
from trimtab.core.domain.memory import Bank, MemoryFile, Target, Unloaded
from trimtab.core.domain.places import Places
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.hosts.base import records
from trimtab.core.hosts.base.catalog import Tally, by_precedence
from trimtab.core.hosts.base.host import BaseHost, Loaded, Setup
from trimtab.core.hosts.base.memory_files import budget_of, read_memory
from trimtab.core.hosts.base.records import Records, Used
from trimtab.core.hosts.base.skill_usage import with_evidence
from trimtab.core.hosts.base.transcripts import LogTranscripts
from trimtab.core.hosts.capabilities import HasEditableConfig
from trimtab.core.hosts.claude_code import config_edit, events, instructions, memory_index, skills
from trimtab.core.hosts.claude_code.counter import read_counter
from trimtab.core.hosts.claude_code.discovery import NAME, PROJECTS, STATE, Project, addresses, choice_of, usual_folder
from trimtab.core.hosts.claude_code.settings import (
    MEMORY_SETTING,
    dead_memory_setting,
    is_hooked,
    memory_folder,
    read_options,
    usual_memory_folder,
)
from trimtab.core.hosts.protocol import HomeLayout
from trimtab.core.hosts.shared.address import Address, is_in_place
from trimtab.core.hosts.shared.config_file import ConfigFile
from trimtab.core.hosts.shared.misplaced_memory import misplaced
from trimtab.core.hosts.shared.roots import Root, SkillIndex, Visibility, is_true
from trimtab.core.hosts.shared.scan import Scan, SkillFolder, unsuffixed
from trimtab.core.hosts.shared.switches import switches_in
from trimtab.core.journal.draft import Draft
from trimtab.core.memory.formats import Document
from trimtab.core.memory.markdown_file import MarkdownFile


class ClaudeCodeHost(BaseHost, HasEditableConfig):
    name = NAME
    title = "Claude Code"
    notice = "Claude Code sees the change in its next session."

    def __init__(self, project: Project, guessed: bool = False, environ: Mapping[str, str] = os.environ) -> None:
        self._project, self._environ, self._options = project, environ, read_options(project)
        self._memory = memory_folder(project, self._options)
        outside = {"<memory>": self._memory, "<project>": project.folder}
        places = Places(
            project.home,
            {name: path for name, path in outside.items() if path and not path.is_relative_to(project.home)},
        )
        memory_paths = {places.stored(self._memory / memory_index.FILE): Target.MEMORY} if project.slug else {}
        layout = HomeLayout(project.state_folder, "skills", (str(project.home), ".claude"), memory_paths, "CLAUDE.md")
        super().__init__(places, layout, f"{STATE}/{records.FILE}")
        self.profile, self.choice, self.guessed = project.label, choice_of(project), guessed
        if project.slug:
            self.bank = Bank(places.stored(self._memory), "memory", linked=True)
            self.transcripts = LogTranscripts(partial(events.logs_in, self.home / PROJECTS / project.slug), events.hear)

    def setup(self, settings: Settings, problems: list[Problem]) -> Setup:
        self._options = options = read_options(self._project)
        problems += [*options.faults, *dead_memory_setting(self._project, options)]
        sandboxed = options.merged("sandbox").get("enabled") is True
        return Setup(
            tuple(self._index(path, settings) for path in self.layout.memory_paths),
            self.places.spelled(options.faults[0].path) if options.faults else None,
            (*options.files, self.home / skills.INSTALLED),
            sandboxed=sandboxed,
            edit_lock=is_hooked(options),
            runs_here=not (sandboxed or options.faults) and self._works_on_this_machine(),
        )

    def always_loaded(self) -> Loaded:
        """Settings that cannot be read may exclude any of the files."""
        if self._options.faults or self.environment().get("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
            return Loaded()
        return instructions.always_loaded(self._project, self._options, is_in_place(self.home, [usual_folder()]))

    def roots(self, problems: list[Problem]) -> list[Root]:
        roots = [*skills.own_roots(self._project), skills.synced_root(self._project)]
        try:
            return roots + skills.plugin_roots(self._project, self._options)
        except Unreadable as error:
            problems.append(Problem(error.path, error.cause))
            return roots

    def visibilities(self, scans: Sequence[tuple[Root, Scan]], problems: list[Problem]) -> list[Visibility]:
        visibilities = []
        for root, found in ((root, found) for root, scan in scans for found in scan.skills):
            if self.finds(found.path):
                visibilities.append(sight := skills.sight_of(root, found, self._options))
                if sight.description == "---":
                    problems.append(
                        Problem(f"{sight.key}/SKILL.md", f"{found.header.fault}, so it is listed with no description")
                    )
            elif found.path.lower() == skills.SYNCED and root.origin.owned:
                problems.append(Problem(found.key, "has a name that Claude Code keeps for itself, so it is not loaded"))
            elif root.origin.owned and not found.path.startswith(".") and not skills.is_synced(self._project, found):
                problems.append(
                    Problem(f"{found.root}/{found.path}", "is in a category folder, where Claude Code does not look")
                )
        return by_precedence(visibilities)

    def listing(self, visibilities: Sequence[Visibility], tally: Callable[[str, str], Tally]) -> SkillIndex:
        return skills.build_listing(visibilities, tally, self._options, self.environment())

    def with_evidence(self, records: Records, now: datetime) -> Records:
        """Of every project, since they share the personal skills."""
        days = self._options.number("cleanupPeriodDays")
        return with_evidence(
            records, events.all_logs(self.home / PROJECTS), events.FINDER, timedelta(30 if days is None else days), now
        )

    def tally(self, records: Records, problems: list[Problem]) -> Callable[[str, str], Tally]:
        counter = read_counter(self.home, problems)

        def of(folder: str, name: str) -> Tally:
            found = [used for known in (records.uses, counter) if (used := known.get(name))]
            return Tally(Used(max(used.count for used in found), max(used.last for used in found)) if found else None)

        return of

    def archived_name(self, found: SkillFolder) -> str:
        return unsuffixed(found.folder_name)

    def siblings(self) -> list[Address]:
        return addresses(self.home)

    def finds(self, path: str) -> bool:
        return "/" not in path and path.lower() not in (".", skills.SYNCED) and skills.WALK.enters(path)

    def document(self, target: Target, source: str) -> Document:
        return MarkdownFile(source, memory_index.DIALECT)

    def environment(self) -> Mapping[str, str]:
        return {**self._environ, **{name: str(value) for name, value in self._options.merged("env").items()}}

    def index_view(self, description: str) -> str:
        return skills.index_view(description, self._options)

    def stage(self, intents: Sequence[Intent], snapshot: Snapshot, draft: Draft) -> list[str]:
        notes = super().stage(intents, snapshot, draft)
        return notes + config_edit.stage_switches(self.places, self._options, switches_in(intents, snapshot), draft)

    def config_file(self, path: str) -> ConfigFile | None:
        """The history may name the project's settings after its folder has gone."""
        known = {"<project>/.claude/settings.local.json", *map(self.places.stored, self._options.files)}
        return config_edit.settings_file(path) if path in known else None

    def _works_on_this_machine(self) -> bool:
        """A project that was opened in a container has a folder that is not here, or a dev container's config."""
        folder = self._project.folder
        if folder is None or any(os.path.exists(folder / name) for name in (".devcontainer", ".devcontainer.json")):
            return False
        return is_in_place(self.home, [usual_folder()])

    def _index(self, path: str, settings: Settings) -> MemoryFile:
        budget = budget_of(settings, Target.MEMORY, memory_index.MOST_CHARS, "fixed")
        file = read_memory(self.places, path, Target.MEMORY, budget, self.document)
        lines = replace(
            memory_index.LINE_BUDGET, trigger=memory_index.LINE_BUDGET.soft_limit * settings.trigger_percent // 100
        )
        usual, own = usual_memory_folder(self._project), self._memory / memory_index.FILE
        moved = f"{MEMORY_SETTING} has it read {own}" if self._memory != usual else ""
        off = self._switched_off()
        file = replace(
            file,
            line_budget=lines,
            unseen=memory_index.unseen_lines(file.source),
            unloaded=Unloaded(off, chosen=True) if off else None,
            passed_over=misplaced(self.places, own, usual, why=moved),
        )
        if (now := memory_folder(self._project, self._options)) != self._memory:
            file = replace(
                file, unloaded=Unloaded(f"{MEMORY_SETTING} has changed, and it now reads {now}. Open the home again")
            )
        return memory_index.with_links(file, self._memory)

    def _switched_off(self) -> str | None:
        """The variable outranks the setting, whichever way it goes."""
        variables = self.environment()
        for name in ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
            if is_true(variables.get(name)):
                return f"it is switched off by {name}"
        is_forced = variables.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").strip().lower() in ("0", "false", "no", "off")
        is_off = self._options.get("autoMemoryEnabled") is False and not is_forced
        return "autoMemoryEnabled is switched off in the settings" if is_off else None
