"""The settings in Hermes's config.yaml that Trimtab needs."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.memory import Target
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.bindings import Binding, bindings_in_config
from trimtab.core.hosts.shared.config_list import names_in, spelled_list
from trimtab.core.hosts.shared.variables import variables_in
from trimtab.core.text.bounded_yaml import parse_mapping
from trimtab.core.text.files import MAX_TEXT_BYTES, plain, read_bytes, read_text

DEFAULT_LIMITS = {Target.MEMORY: 2200, Target.USER: 1375}
DEAD_LIST = Problem(
    layout.CONFIG,
    "skills.disabled is a list inside quotes, which disables nothing in Hermes 0.19.0. Take the outer quotes away",
)
_ENABLED_KEYS = {Target.MEMORY: "memory_enabled", Target.USER: "user_profile_enabled"}
_NUDGES = (("memory", "nudge_interval"), ("skills", "creation_nudge_interval"))  # 0 switches its review off
_DEFAULT = "Hermes default"
_LEAST_SOUL_CAP = 20_000  # with no setting, a model with a large context gets more
_SHORTER_AGEING_FROM = 44  # the _config_version whose defaults are 14 and 30 days


class HermesConfig(Struct, frozen=True):
    limits: dict[Target, tuple[int, str]]  # each with where it came from
    enabled: dict[Target, bool]
    disabled_skills: frozenset[str]
    external_dirs: tuple[Path, ...]
    toolsets: frozenset[str]
    curator_enabled: bool
    interval_hours: int
    stale_days: int
    archive_days: int
    prune_builtins: bool
    assumed: tuple[str, ...]  # the curator's settings that the config does not give
    newer: bool  # whether a version after 0.19.0 has used this home
    readable: bool
    sandboxed: bool
    hooked: bool  # whether Trimtab's hook is set up, with consent, for the skill tool
    reviews: bool
    soul_cap: int
    plain_terminal: bool  # whether its commands run beside it, with the user's own HOME
    bindings: tuple[Binding, ...]


def read_config(home: Path, problems: list[Problem]) -> HermesConfig:
    """Whatever is missing or unusable takes Hermes's default, and the latter is added to `problems`."""
    reader = Reader(home, problems)
    version = reader.own.get("_config_version")
    marked = any(os.path.exists(home / marker) for marker in (layout.SKILL_LOCKS, layout.LEDGER))
    newer = marked or (isinstance(version, int) and version >= _SHORTER_AGEING_FROM)
    stale, archive = (14, 30) if newer else (30, 90)
    defaults = {"interval_hours": 168, "stale_after_days": stale, "archive_after_days": archive}
    curator = {key: reader.number("curator", key, default, least=0) for key, default in defaults.items()}
    assumed = [key for key, (_, source) in curator.items() if source.startswith(_DEFAULT)]
    # Later versions switched this off with no migration, so there its absence could mean either.
    unsure = newer and not reader.find("curator", "prune_builtins")[1]
    # Hermes reads its skills settings from the home's file alone, without the managed one.
    skills = reader.section(reader.own, "skills")
    external = (
        Path(os.path.expanduser(reader.expand(name, bare=True))) for name in _names(skills.get("external_dirs"))
    )
    roots = dict.fromkeys(Path(os.path.realpath(home / folder)) for folder in external)
    return HermesConfig(
        limits={target: reader.number("memory", f"{target}_char_limit", DEFAULT_LIMITS[target]) for target in Target},
        enabled={target: reader.flag("memory", key) for target, key in _ENABLED_KEYS.items()},
        disabled_skills=frozenset(_disabled(skills.get("disabled"), newer, problems)),
        external_dirs=tuple(root for root in roots if os.path.isdir(root) and root != (home / layout.SKILLS).resolve()),
        toolsets=frozenset(_names(reader.own.get("toolsets"))),
        curator_enabled=reader.flag("curator", "enabled"),
        interval_hours=curator["interval_hours"][0],
        stale_days=curator["stale_after_days"][0],
        archive_days=curator["archive_after_days"][0],
        prune_builtins=reader.flag("curator", "prune_builtins") and not unsure,
        assumed=(*assumed, *(["prune_builtins"] if unsure else [])),
        newer=newer,
        readable=reader.readable,
        sandboxed=(reader.find("terminal", "backend")[0] or "local") != "local",
        hooked=_hooked(home, reader.own),
        reviews=any(str(reader.find(*nudge)[0]) != "0" for nudge in _NUDGES),
        soul_cap=_soul_cap(reader),
        plain_terminal=_has_plain_terminal(home, reader),
        bindings=tuple(bindings_in_config(reader.own, layout.CONFIG)),
    )


def environment(home: Path) -> dict[str, str]:
    """The home's .env, if it can be read, overrides the process's variables."""
    return {**os.environ, "HERMES_HOME": str(home), **variables_in(home / ".env")}


def _disabled(value: object, newer: bool, problems: list[Problem]) -> list[str]:
    if spelled_list(value) and not newer:
        problems.append(DEAD_LIST)
        return []
    return names_in(value)


def _soul_cap(reader: "Reader") -> int:
    cap = reader.merged("context_file_max_chars")
    return int(min(cap, MAX_TEXT_BYTES)) if isinstance(cap, int | float) and cap > 0 else _LEAST_SOUL_CAP


def _has_plain_terminal(home: Path, reader: "Reader") -> bool:
    """Which of the config and the variables wins depends on how Hermes is started, so all must agree."""
    variables = environment(home)
    backends = (*(reader.find("terminal", key)[0] for key in ("backend", "env_type")), variables.get("TERMINAL_ENV"))
    home_modes = (reader.find("terminal", "home_mode")[0], variables.get("TERMINAL_HOME_MODE"))
    local = all(backend in (None, "", "local") for backend in backends)
    return local and all(mode in (None, "", "auto", "real") for mode in home_modes)


def _hooked(home: Path, config: Mapping[str, Any]) -> bool:
    hooks = config.get("hooks")
    listed = hooks.get("pre_tool_call") if isinstance(hooks, dict) else None
    for hook in listed if isinstance(listed, list) else ():
        command = str(hook.get("command")) if isinstance(hook, dict) else ""
        with suppress(re.error, Unreadable):
            if re.search(r"trimtab.*\shook\b", command) and re.fullmatch(
                str(hook.get("matcher") or ".*"), "skill_manage"
            ):
                consent = read_text(home / layout.HOOK_CONSENT) or ""
                if config.get("hooks_auto_accept") is True or any(
                    json.dumps(command, ensure_ascii=a) in consent for a in (True, False)
                ):
                    return True
    return False


def _names(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value] if isinstance(value, str) else []
    return [name for item in values if (name := str(item).strip()) and "\0" not in name]


class Reader:
    def __init__(self, home: Path, problems: list[Problem]) -> None:
        self._home = home
        self._problems = problems
        self.readable = True
        self.own = self._load(home / layout.CONFIG, layout.CONFIG)
        managed = Path(os.environ.get("HERMES_MANAGED_DIR") or "/etc/hermes") / layout.CONFIG
        self._layers = ((str(managed), self._load(managed, str(managed))), (layout.CONFIG, self.own))

    def section(self, data: Mapping[str, Any], name: str, shown: str = layout.CONFIG) -> Mapping[str, Any]:
        section = data.get(name) or {}
        if isinstance(section, dict):
            return section
        self._report(shown, f"`{name}` should be a mapping; using Hermes's defaults for it")
        return {}

    def flag(self, section: str, key: str) -> bool:
        value, source = self.find(section, key)
        return bool(value) if source else True

    def number(self, section: str, key: str, default: int, least: int = 1) -> tuple[int, str]:
        value, source = self.find(section, key)
        if not source:
            return default, _DEFAULT if self.readable else f"{_DEFAULT}, assumed"
        digits = re.fullmatch(r"\s*([0-9]{1,12})(?:\.0*)?\s*", self.expand(str(value)))
        if digits and int(digits[1]) >= least:
            return int(digits[1]), source
        self._report(
            source, f"{section}.{key} should be a whole number from {least} up, not {value!r}; assuming {default:,}"
        )
        return default, f"{_DEFAULT}, assumed"

    def expand(self, text: str, bare: bool = False) -> str:
        """Fill in `${VAR}`, and `$VAR` if `bare`."""
        if "$" not in text:
            return text
        try:
            read_bytes(self._home / ".env", MAX_TEXT_BYTES)
        except Unreadable as error:
            self._report(".env", error.cause)
        values = environment(self._home)
        pattern = r"\$\{(\w+)\}|\$(\w+)" if bare else r"\$\{(\w+)\}"
        return re.sub(pattern, lambda match: values.get(match[match.lastindex or 1]) or match[0], text)

    def find(self, section: str, key: str) -> tuple[object, str]:
        for source, data in self._layers:
            value = self.section(data, section, source).get(key)
            if value is not None:
                return value, source
        return None, ""

    def merged(self, name: str) -> Any:
        """A top-level setting, with the managed file's laid over it."""
        managed, own = (data.get(name) for _, data in self._layers)
        return {**own, **managed} if isinstance(own, dict) and isinstance(managed, dict) else managed or own

    def _load(self, path: Path, shown: str) -> dict[str, Any]:
        try:
            return parse_mapping(plain(read_text(path) or ""), path, loops=True)
        except Unreadable as error:
            self.readable = False
            self._report(shown, f"{error.cause}; assuming Hermes's defaults")
            return {}

    def _report(self, path: str, message: str) -> None:
        if (problem := Problem(path, message)) not in self._problems:
            self._problems.append(problem)
