"""Which skills OpenClaw loads, from where, and which of them it offers the model."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE, Origin, Switch
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.openclaw.agents import Agent, entries_of, extra_dirs
from trimtab.core.hosts.openclaw.config import OpenClawConfig, parse_json5
from trimtab.core.hosts.openclaw.discovery import expanded
from trimtab.core.hosts.openclaw.index import collated
from trimtab.core.hosts.shared.address import real
from trimtab.core.hosts.shared.roots import Root, Visibility, only_for_the_user
from trimtab.core.hosts.shared.scan import Scan, SkillFolder, WalkRules
from trimtab.core.skills.frontmatter import parse_skill, quoted
from trimtab.core.text.files import mapping, parse_json, plain, read_text

DEPTH = 6
_LIMITS = {"maxSkillFileBytes": 256_000, "maxCandidatesPerRoot": 300, "maxSkillsLoadedPerSource": 200}
_INSTALLED = (".clawhub/origin.json", ".clawdhub/origin.json", ".openclaw/source-origin.json")
_FREE_LINKS = ("managed", "personal", "plugin")  # the roots whose links may lead anywhere
_ON_BY_DEFAULT = ("browser.enabled", "browser.evaluateEnabled")


def enters(name: str) -> bool:
    return not name.startswith(".") and name != "node_modules"


_WALK, _SHALLOW = WalkRules(enters, depth=DEPTH), WalkRules(enters, depth=2)


def roots_of(agent: Agent, config: OpenClawConfig, environ: Mapping[str, str]) -> list[Root]:
    own = [
        Root(folder, label, _WALK, origin, serves_all_homes=label == "managed")
        for folder, label, origin in agent.own_roots()
    ]
    personal = [Root(folder, "personal", _WALK, Origin.EXTERNAL) for folder in agent.personal_root(environ)]
    roots = [*own[:2], *personal, *own[2:]]
    if bundled := _bundled(environ):
        steward = config.text(config.at("agents.defaults.systemAgent.agentId")).lower()
        folders = [bundled.with_name("custodian-skills")] if (agent.id == steward if steward else agent.default) else []
        roots += [Root(folder, "bundled", _WALK, Origin.BUNDLED) for folder in (*folders, bundled)]
    home = agent.state or agent.workspace
    roots += [Root(home / "plugin-skills", "plugin", _SHALLOW, Origin.BUNDLED)] if agent.state else []
    for folder in reversed(extra_dirs(config, home, environ)):
        nested = (
            folder / "skills" if os.path.isdir(folder / "skills") and not os.path.exists(folder / SKILL_FILE) else None
        )
        roots += [Root(nested, "extra", _WALK, Origin.EXTERNAL)] if nested else []
        roots.append(Root(folder, "extra", _WALK if folder.name == "skills" else _SHALLOW, Origin.EXTERNAL))
    return list({root.folder: root for root in reversed(roots)}.values())[::-1]


def hub_locks(agent: Agent) -> list[Path]:
    homes = (agent.workspace, *([agent.state] if agent.state else []))
    return [home / name / "lock.json" for home in homes if home for name in (".clawhub", ".clawdhub")]


def installed_from_hub(agent: Agent) -> set[str]:
    """Their folders. Raises Unreadable."""
    listed = (
        (lock, mapping(mapping(parse_json(read_text(lock) or "{}", lock)).get("skills"))) for lock in hub_locks(agent)
    )
    return {f"{lock.parents[1]}/skills/{slug}" for lock, slugs in listed for slug in slugs}


def allowlist(agent: Agent, config: OpenClawConfig) -> list[str] | None:
    entry = entries_of(config).get(agent.id, {})
    listed = entry["skills"] if "skills" in entry else config.at("agents.defaults.skills")
    return None if listed is None else config.texts(listed)


def limit(config: OpenClawConfig, name: str, problems: list[Problem]) -> int:
    given = config.number(f"skills.limits.{name}", problems, least=0)
    return _LIMITS[name] if given is None else given


class Loader:
    def __init__(self, agent: Agent, config: OpenClawConfig, problems: list[Problem]) -> None:
        self._config, self._allowed = config, allowlist(agent, config)
        self._limits = {name: limit(config, name, problems) for name in _LIMITS}
        self._targets = [
            real(expanded(target)) for target in config.texts(config.at("skills.load.allowSymlinkTargets"))
        ]
        self._has_program = cache(lambda name: shutil.which(name, path=config.variables.get("PATH", "")) is not None)
        self._from_hub: set[str] = set()
        with suppress(Unreadable):  # the setup reports it
            self._from_hub = installed_from_hub(agent)

    def visibilities(self, root: Root, scan: Scan) -> list[Visibility]:
        """Within a root, the last with a name wins."""
        most, beyond = self._limits["maxSkillsLoadedPerSource"], self._beyond_the_scan(scan.skills)
        visibilities, loaded = [], 0
        for found in sorted(scan.skills, key=lambda found: collated(found.path)):
            full = f"Past the {most:,} skills that OpenClaw loads from one root" if loaded >= most else None
            visibilities.append(
                sight := self._sight(root, found, beyond.get(found.path) or self._escapes(root, found) or full)
            )
            loaded += not (sight.problem or sight.unloaded)
        return visibilities[::-1]

    def _beyond_the_scan(self, skills: Sequence[SkillFolder]) -> dict[str, str]:
        most, children = self._limits["maxCandidatesPerRoot"], dict[str, set[str]]()
        for parts in (found.path.split("/") for found in skills if len(skills) > most):
            for depth in range(len(parts)):
                children.setdefault("/".join(parts[:depth]), set()).add("/".join(parts[: depth + 1]))
        cut = {path for paths in children.values() for path in sorted(paths)[most:]}
        why = f"Past the {most:,} folders that OpenClaw looks at in one folder"
        paths = (found.path.split("/") for found in skills if cut)
        return {
            "/".join(parts): why for parts in paths if any("/".join(parts[: n + 1]) in cut for n in range(len(parts)))
        }

    def _escapes(self, root: Root, found: SkillFolder) -> str | None:
        if not found.linked:
            return None
        if not real(Path(found.real, SKILL_FILE)).is_relative_to(found.real):
            return "Its SKILL.md is a link out of its folder, which OpenClaw does not follow"
        allowed = (real(root.folder), *(self._targets if root.label in ("workspace", "project", "extra") else ()))
        if root.label in _FREE_LINKS or any(map(Path(found.real).is_relative_to, allowed)):
            return None
        return "A link out of its root, which OpenClaw follows only if `skills.load.allowSymlinkTargets` allows it"

    def _sight(self, root: Root, found: SkillFolder, unloaded: str | None) -> Visibility:
        fields, problem = _fields(found)
        folder = f"{found.root}/{found.path}"
        name = str(fields.get("name") or "").strip() or Path(folder).name
        description = "" if fields.get("description") is None else str(fields["description"]).strip()
        if found.header.revision and found.header.revision[1] > self._limits["maxSkillFileBytes"]:
            problem = f"over the {self._limits['maxSkillFileBytes']:,} bytes that OpenClaw loads"
        if found.header.links > 1 and root.origin is not Origin.BUNDLED:
            unloaded = unloaded or "Its SKILL.md has another hard link, so OpenClaw does not load it"
        marks = [mark for mark in _INSTALLED if os.path.exists(f"{folder}/{mark}")] if root.origin.owned else []
        origin = Origin.HUB if marks or folder in self._from_hub else root.origin
        problem = problem or (None if description else "its frontmatter has no description, so OpenClaw skips it")
        gates = _gates(fields)
        key = str(gates.get("skillKey") or (_slug(folder) if _INSTALLED[-1] in marks else "") or name)
        reasons = self._reasons(root, name, gates, key)
        seen = Visibility(found, root, name, description, origin, problem, unloaded, disabled=next(reasons, None))
        seen = replace(seen, switch=Switch((key,), (key,) if self._entry(key).get("enabled") is False else ()))
        return replace(seen, hidden=only_for_the_user(fields), untraced=bool(fields.get("command-dispatch")))

    def _entry(self, key: str) -> dict[str, Any]:
        return mapping(mapping(self._config.at("skills.entries")).get(key))

    def _reasons(self, root: Root, name: str, gates: dict[str, Any], key: str) -> Iterator[str]:
        config, entry = self._config, self._entry(key)
        bundled = config.texts(config.at("skills.allowBundled"))
        if entry.get("enabled") is False:
            yield f"Switched off by `skills.entries.{key}.enabled`"
        if self._allowed is not None and name not in self._allowed:
            yield "Not on the agent's `skills` list"
        if root.label == "bundled" and bundled and not {name, key} & set(bundled):
            yield "Not in `skills.allowBundled`"
        if (systems := _names(gates.get("os"))) and sys.platform not in systems:
            yield f"Only for {', '.join(systems)}"
        needs = {} if gates.get("always") is True else mapping(gates.get("requires"))
        for variable in _names(needs.get("env")):
            keyed = variable == gates.get("primaryEnv") and entry.get("apiKey")
            if not (keyed or config.variables.get(variable, "").strip() or mapping(entry.get("env")).get(variable)):
                yield f"It needs the variable {variable}"
        for setting in _names(needs.get("config")):
            if (setting not in _ON_BY_DEFAULT) if (value := config.at(setting)) is None else value in (False, 0, ""):
                yield f"It needs the setting {setting}"
        for program in _names(needs.get("bins")):
            yield from () if self._has_program(program) else [f"It needs the program {program}"]
        if (programs := _names(needs.get("anyBins"))) and not any(map(self._has_program, programs)):
            yield f"It needs one of the programs {', '.join(programs)}"


def _bundled(environ: Mapping[str, str]) -> Path | None:
    """Those of the OpenClaw that is on the PATH."""
    if chosen := environ.get("OPENCLAW_BUNDLED_SKILLS_DIR", "").strip():
        return Path(chosen)
    program = shutil.which("openclaw", path=environ.get("PATH", ""))
    return folder if program and (folder := real(program).with_name("skills")).is_dir() else None


def _fields(found: SkillFolder) -> tuple[dict[Any, Any], str | None]:
    """OpenClaw puts quotes around a description that is not valid YAML, and skips a skill with any other fault."""
    if found.header.fault:
        with suppress(Unreadable):
            source = plain(read_text(Path(found.real, SKILL_FILE)) or "")
            mended = parse_skill(re.sub(r"(?m)^description:[ \t]*(\S.*)", _quote, source, count=1) + "\n")
            if not mended.fault:
                return mended.fields, None
    return found.header.fields, found.header.fault


def _quote(line: re.Match[str]) -> str:
    text = line[1].strip()
    enclosed = text[0] == text[-1] and text[0] in "\"'"
    return f"description: {quoted(text[1:-1] if enclosed else text)}"


def _gates(fields: Mapping[Any, Any]) -> dict[str, Any]:
    metadata = fields.get("metadata")
    with suppress(ValueError):
        metadata = parse_json5(metadata) if isinstance(metadata, str) else metadata
    return mapping(mapping(metadata).get("openclaw") or mapping(metadata).get("clawdbot"))


def _slug(folder: str) -> str:
    with suppress(Unreadable):
        return str(mapping(parse_json(read_text(Path(folder, _INSTALLED[-1])) or "{}", folder)).get("slug") or "")
    return ""


def _names(value: object) -> list[str]:
    listed = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    return [name for member in listed if (name := str(member).strip()) and name.isprintable()]
