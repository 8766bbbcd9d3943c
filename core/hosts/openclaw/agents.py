"""The agents of a state folder, and where each one's files are."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.domain.skills import Origin
from trimtab.core.hosts.openclaw.config import OpenClawConfig, read_config
from trimtab.core.hosts.openclaw.discovery import (
    NAME,
    default_state,
    expanded,
    is_state,
    named_state,
    usual_states,
)
from trimtab.core.hosts.shared.address import Address, NoHome, in_copy, real
from trimtab.core.text.files import mapping


class Agent(Struct, frozen=True):
    """Its `state` is None if only its workspace is known. `written` is that workspace as the config spells it."""

    id: str
    state: Path | None
    workspace: Path
    written: Path
    folder: Path
    default: bool = True

    @property
    def profile(self) -> str:
        named = self.state.name.partition(".openclaw-")[2] if self.state else ""
        return f"{named}/{self.id}" if named else self.id

    def own_roots(self) -> list[tuple[Path, str, Origin]]:
        own = [
            (self.workspace / "skills", "workspace", Origin.MANUAL),
            (self.workspace / ".agents/skills", "project", Origin.MANUAL),
        ]
        if self.state:
            own += [
                (self.state / "skills", "managed", Origin.MANUAL),
                (self.folder / "workshop-skills", "Workshop", Origin.AGENT),
            ]
        return own

    def personal_root(self, environ: Mapping[str, str]) -> list[Path]:
        usual = "HOME" in environ and self.state == real(named_state("default"))
        return [Path(environ["HOME"], ".agents/skills")] if usual else []


def entries_of(config: OpenClawConfig) -> dict[str, dict[str, Any]]:
    """Each agent's own settings, by its id."""
    listed = config.at("agents.list")
    older = {str(agent.get("id")): agent for agent in map(mapping, listed if isinstance(listed, list) else ())}
    found = older if config.at("agents.entries") is None else mapping(config.at("agents.entries"))
    return {_normal(name): mapping(entry) for name, entry in found.items()} or {"main": {}}


def agent_setting(agent: Agent, config: OpenClawConfig, path: str) -> Any:
    """The agent's own, or else the one that all agents share."""
    own = config.at(path, entries_of(config).get(agent.id, {}))
    return config.at(f"agents.defaults.{path}") if own is None else own


def agents_in(state: Path, config: OpenClawConfig, environ: Mapping[str, str]) -> list[Agent]:
    """The default one first. With an unreadable config, those that have left a folder."""
    entries = entries_of(config)
    if config.fault:
        entries = {"main": {"default": True}} | {
            folder.name: {} for folder in sorted(state.glob("agents/*/")) if folder.name != "main"
        }
    heeds_marks = config.at("agents.ownership") != "explicit"
    marked = [name for name, entry in entries.items() if heeds_marks and entry.get("default") is True]
    default = next((names[0] for names in (marked, list(entries)) if len(names) == 1), None)
    shared = config.text(config.at("agents.defaults.workspace"))
    chosen = environ.get("OPENCLAW_WORKSPACE_DIR", "").strip() if state == real(default_state()) else ""
    agents = []
    for name, entry in entries.items():
        its_own = f"{shared}/{name}" if shared else f"workspace-{name}"
        usual = (shared or chosen or "workspace") if name == default else its_own
        written = state / expanded(config.text(entry.get("workspace")) or usual, environ)
        folder = state / expanded(config.text(entry.get("agentDir")) or f"agents/{name}/agent", environ)
        agents.append(Agent(name, state, here(written, state), written, here(folder, state), name == default))
    return sorted(agents, key=lambda agent: (not agent.default, agent.id != "main"))


def here(path: Path, state: Path) -> Path:
    return real(path if state in usual_states() else in_copy(path, state, is_state))


def find_agent(folder: Path | None, profile: str | None) -> tuple[Agent, bool]:
    """And whether it is only a guess among several. `profile` is an agent, a named profile, or `profile/agent`."""
    named, _, wanted = (profile or "").strip().rpartition("/")
    place = folder or (named_state(named) if named else default_state())
    agents = _agents_at(place) if place.is_dir() else []
    if chosen := next((agent for agent in agents if wanted and agent.id == _normal(wanted)), None):
        return chosen, False
    if wanted and not (folder or named) and named_state(wanted).is_dir():
        agents = _agents_at(named_state(wanted))
    elif not agents:
        raise NoHome("OpenClaw", place, variables=["OPENCLAW_STATE_DIR", "OPENCLAW_PROFILE"])
    elif wanted:
        raise NoHome("OpenClaw", place, f"has no agent {wanted!r}, only {', '.join(agent.id for agent in agents)}")
    return agents[0], len(agents) > 1 and not agents[0].default


def addresses(folder: Path | None) -> list[Address]:
    found = []
    for agent in (
        agent for place in ([folder] if folder else usual_states()) if place.is_dir() for agent in _agents_at(place)
    ):
        home = agent.state or agent.workspace
        borrowed = (*agent.personal_root(os.environ), *extra_dirs(read_config(home, os.environ), home, os.environ))
        own = tuple(root for root, _, _ in agent.own_roots())
        found.append(Address(NAME, home, agent.profile, agent.id, own, borrowed))
    return found


def extra_dirs(config: OpenClawConfig, state: Path, environ: Mapping[str, str]) -> list[Path]:
    return [state / expanded(folder, environ) for folder in config.texts(config.at("skills.load.extraDirs"))]


def _agents_at(place: Path) -> list[Agent]:
    """A workspace is looked up in the state folders, since those say whether its memory may be edited."""
    folder = real(place)
    holds_workspace = (folder / "workspace").is_dir() and not (folder / "MEMORY.md").exists()
    if is_state(place) or holds_workspace or folder == real(default_state()):
        return agents_in(folder, read_config(folder, os.environ), os.environ)
    for state in (*filter(is_state, folder.parents[:2]), *usual_states()):
        if agents := [
            agent for agent in agents_in(state, read_config(state, os.environ), os.environ) if agent.workspace == folder
        ]:
            return agents
    return [Agent("main", None, folder, folder, folder)]


def _normal(name: str) -> str:
    wanted = name.strip().lower()
    valid = re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", wanted)
    return wanted if valid else re.sub(r"[^a-z0-9_-]+", "-", wanted).strip("-")[:64] or "main"
