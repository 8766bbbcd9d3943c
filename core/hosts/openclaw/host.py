"""One OpenClaw agent, behind the Host protocol. Its home is the state folder."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from trimtab.core.domain.errors import OnlyTheAgent, Refused, Unreadable
from trimtab.core.domain.intents import Intent, MoveEntry
from trimtab.core.domain.memory import Bank, Target
from trimtab.core.domain.places import Places
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.domain.steps import PutFile
from trimtab.core.hosts.base import records
from trimtab.core.hosts.base.catalog import Tally, by_precedence
from trimtab.core.hosts.base.host import BaseHost, Loaded, Setup
from trimtab.core.hosts.base.memory_files import read_memory
from trimtab.core.hosts.base.records import Records
from trimtab.core.hosts.base.skill_usage import Finder, with_evidence
from trimtab.core.hosts.base.state_folder import STATE, state_outside
from trimtab.core.hosts.base.transcripts import LogTranscripts
from trimtab.core.hosts.capabilities import ChecksOutsideEdits, Defaults, HasEditableCaps, SuggestsSettings
from trimtab.core.hosts.openclaw import (
    bootstrap,
    caps,
    config_edit,
    events,
    index,
    limits,
    logs,
    memory_files,
    same_machine,
    skills,
)
from trimtab.core.hosts.openclaw.agents import Agent, addresses, agent_setting, agents_in, entries_of
from trimtab.core.hosts.openclaw.config import OpenClawConfig, read_config
from trimtab.core.hosts.openclaw.discovery import NAME
from trimtab.core.hosts.openclaw.memory_files import document_of
from trimtab.core.hosts.openclaw.provenance import Provenance, provenance_of
from trimtab.core.hosts.openclaw.usage import Tallies
from trimtab.core.hosts.protocol import HomeLayout
from trimtab.core.hosts.shared.address import Address
from trimtab.core.hosts.shared.cap_edit import CapEdit, stage_cap
from trimtab.core.hosts.shared.config_file import ConfigFile
from trimtab.core.hosts.shared.misplaced_memory import misplaced
from trimtab.core.hosts.shared.roots import Root, SkillIndex, Visibility
from trimtab.core.hosts.shared.scan import Scan
from trimtab.core.hosts.shared.switches import switches_in
from trimtab.core.journal.draft import Draft, Plan
from trimtab.core.memory.formats import Document
from trimtab.core.text.files import digest

_RECORDED = re.compile(r"MEMORY\.md|USER\.md|memory/.+\.md")  # the files whose provenance is kept


class OpenClawHost(BaseHost, ChecksOutsideEdits, HasEditableCaps, SuggestsSettings):
    name = NAME
    title = "OpenClaw"
    notice = "OpenClaw sees the change by its next conversation."

    def __init__(self, agent: Agent, guessed: bool = False, environ: Mapping[str, str] = os.environ) -> None:
        home = agent.state or agent.workspace
        outside = {"<workspace>": agent.workspace, "<agent>": agent.folder}
        mounts = {name: folder for name, folder in outside.items() if not folder.is_relative_to(home)}
        places = Places(home, mounts if agent.state else {STATE: state_outside(home)})
        top = "trimtab" if agent.state else STATE
        state = f"{top}/agents/{agent.id}" if agent.state else top
        layout = HomeLayout(
            state,
            places.stored(agent.workspace / "skills"),
            spellings=(str(agent.workspace), f"{home.name}/{agent.workspace.name}"),
            memory_paths={places.stored(agent.workspace / name): target for target, name in memory_files.FILES.items()},
            instructions=places.stored(agent.workspace / "AGENTS.md"),
        )
        super().__init__(places, layout, f"{top}/{records.FILE}")
        self._agent, self._environ = agent, environ
        self.profile, self.choice, self.guessed = agent.profile, agent.id, guessed
        self.bank = Bank(places.stored(agent.workspace / "memory"), "memory")
        self.transcripts = LogTranscripts(partial(logs.logs_of, agent), events.hear, partial(logs.revision, agent))
        self._config = self._read_config()

    def setup(self, settings: Settings, problems: list[Problem]) -> Setup:
        agent, config = self._agent, self._read_config()
        self._config, faults = config, [config.fault] if config.fault else []
        try:
            skills.installed_from_hub(agent)
        except Unreadable as error:
            faults.append(Problem(error.path, error.cause))
        current = next((listed for listed in self._agents() if listed.id == agent.id), None)
        if not faults and (current is None or current.workspace != agent.workspace):
            faults.append(Problem(str(config.files[0]), "the agent's workspace has moved since this home was opened"))
        problems += faults
        if not agent.workspace.is_dir():
            unset = ": a variable in its path is not set" if "${" in str(agent.workspace) else ""
            problems.append(Problem(str(agent.workspace), f"the workspace of {agent.id} does not exist{unset}"))
        memory_files.review_settings(config, problems)
        budgets, memory = memory_files.budgets(agent, config, settings, problems), []
        for path, target in self.layout.memory_paths.items():
            file = read_memory(self.places, path, target, budgets[target][0], self.document)
            file = replace(
                file,
                unseen=caps.unseen_lines(file.source, file.name, budgets[target][1]),
                unloaded=memory_files.why_unloaded(agent, config, file.name),
                passed_over=misplaced(self.places, agent.workspace / file.name, self.home),
            )
            memory.append(memory_files.with_provenance(file, self._provenance, problems))
        entry = entries_of(config).get(agent.id, {})
        return Setup(
            tuple(memory),
            self.places.spelled(faults[0].path) if faults else None,
            (*config.files, *(agent.workspace / name for name in caps.ORDER)),
            sandboxed=(config.at("sandbox.mode", entry) or config.at("agents.defaults.sandbox.mode")) == "all",
            reviews=memory_files.has_hermione(config) or config.at("skills.workshop.autonomous.mode") != "off",
            no_new_skills=None
            if skills.allowlist(agent, config) is None
            else "the config lists the skills that this agent may use",
            runs_here=same_machine.runs_here(agent, config, memory),
        )

    def always_loaded(self) -> Loaded:
        """With an unreadable config the caps are unknown."""
        agent, config = self._agent, self._config
        if config.fault or agent_setting(agent, config, "contextInjection") not in (None, "always"):
            return Loaded()
        (per_file, _), total = memory_files.file_caps(agent, config, [])
        return Loaded(tuple(bootstrap.loaded_files(agent.workspace, per_file, total)))

    def roots(self, problems: list[Problem]) -> list[Root]:
        return skills.roots_of(self._agent, self._config, self._environ)

    def visibilities(self, scans: Sequence[tuple[Root, Scan]], problems: list[Problem]) -> list[Visibility]:
        loader = skills.Loader(self._agent, self._config, problems)
        return by_precedence([sight for root, scan in scans for sight in loader.visibilities(root, scan)])

    def listing(self, visibilities: Sequence[Visibility], tally: Callable[[str, str], Tally]) -> SkillIndex:
        config, entry = self._config, entries_of(self._config).get(self._agent.id, {})
        own = config.number("skillsLimits.maxSkillsPromptChars", [], entry, least=0)
        chars, number = (
            config.number(f"skills.limits.{name}", [], least=0)
            for name in ("maxSkillsPromptChars", "maxSkillsInPrompt")
        )
        chars = next(limit for limit in (own, chars, index.MOST_CHARS) if limit is not None)
        most_skills = index.MOST_SKILLS if number is None else number
        return index.build_listing(visibilities, self._user_home, most_skills, chars)

    def index_text(self, skills: Sequence[Skill], snapshot: Snapshot) -> str:
        return index.index_text(skills, self._user_home)

    @property
    def _user_home(self) -> str:
        return self._environ.get("HOME", str(self.home.parent)).rstrip("/")

    def with_evidence(self, records: Records, now: datetime) -> Records:
        """Of every agent, since they share the managed skills."""
        found = [(log, agent.workspace) for agent in self._agents() for log in logs.logs_of(agent, retired=True)]
        finder = Finder(events.NEEDLES, partial(events.uses, self.home, {log.place: base for log, base in found}))
        pruned = re.fullmatch(r"(\d{1,5})([dh]?)", str(self._config.at("session.maintenance.pruneAfter")))
        days = int(pruned[1]) / (24 if pruned[2] == "h" else 1) if pruned else 30
        return with_evidence(records, (log for log, _ in found), finder, timedelta(days), now)

    def tally(self, records: Records, problems: list[Problem]) -> Callable[[str, str], Tally]:
        return Tallies(self.home, (self._agent.workspace, self._agent.folder), records, problems)

    def siblings(self) -> list[Address]:
        return addresses(self.home)

    def finds(self, path: str) -> bool:
        return all(map(skills.enters, parts := path.split("/"))) and len(parts) <= skills.DEPTH

    def too_long(self, text: str) -> str | None:
        most = skills.limit(self._config, "maxSkillFileBytes", [])
        return f"{most:,} bytes" if len(text.encode()) > most else None

    def document(self, target: Target, source: str) -> Document:
        return document_of(source, memory_files.has_hermione(self._config))

    def config_file(self, path: str) -> ConfigFile | None:
        return config_edit.CONFIG_FILES.get(path)

    def edit_cap(self, target: Target, chars: int) -> CapEdit:
        return limits.edit_cap(self._agent, self._read_config(), target, chars)

    def notices(self, paths: Sequence[str]) -> list[str]:
        return [config_edit.NOTICE] if any(map(self.config_file, paths)) else super().notices(paths)

    def defaults(self) -> Defaults:
        return {"review": memory_files.review_settings(self._read_config(), [])}

    def environment(self) -> Mapping[str, str]:
        return self._config.variables

    def stage(self, intents: Sequence[Intent], snapshot: Snapshot, draft: Draft) -> list[str]:
        for file in (
            snapshot.file(target)
            for target in {intent.entry.target for intent in intents if isinstance(intent, MoveEntry)}
        ):
            if (row := self._provenance(file.name, digest(file.source.encode()))) and not row.trusted:
                raise Refused(
                    f"OpenClaw does not trust {file.name}, and a move would put its text where it is trusted."
                )
        notes = [*super().stage(intents, snapshot, draft), *stage_cap(intents, draft, self.edit_cap)]
        if switches := switches_in(intents, snapshot):
            notes += config_edit.stage_switches(self._agent, self._read_config(), switches, draft)
        return notes

    def check(self, plan: Plan) -> None:
        for step in (step for step in plan.steps if isinstance(step, PutFile)):
            file = str(self.places.locate(step.path)).removeprefix(f"{self._agent.workspace}/")
            before, after = (state.blob if state else digest(b"") for state in (step.before, step.after))
            row = self._provenance(file, before) if _RECORDED.fullmatch(file) else None
            if row and row.trusted and row.hash != after:
                effect = "stop trusting" if "/" in file else "stop loading"
                raise OnlyTheAgent(
                    f"OpenClaw has a provenance record of the {file} that the agent wrote. After an edit from "
                    f"outside it would {effect} the file, from the agent's next write on."
                )

    def _read_config(self) -> OpenClawConfig:
        if self._agent.state:
            return read_config(self.home, self._environ)
        return OpenClawConfig({}, (self.home,), self._environ)

    def _agents(self) -> list[Agent]:
        return agents_in(self.home, self._config, self._environ) if self._agent.state else [self._agent]

    def _provenance(self, file: str, current: str) -> Provenance | None:
        others = [agent for agent in self._agents() if agent.workspace != self._agent.workspace]
        return provenance_of(self._agent, others, file, current)
