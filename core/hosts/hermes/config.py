"""The settings in Hermes's config.yaml that Trimtab needs."""

import json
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
from trimtab.core.hosts.hermes.config_reader import DEFAULT, Reader, environment
from trimtab.core.hosts.hermes.memory_settings import MemorySettings, read_memory_settings, start_fault
from trimtab.core.hosts.hermes.release import Release, ages_sooner, release_of
from trimtab.core.hosts.hermes.skill_settings import SkillSettings, listed_texts, read_skill_settings
from trimtab.core.hosts.shared.roots import is_true
from trimtab.core.text.files import MAX_TEXT_BYTES, mapping, read_text

_NUDGES = (("memory", "nudge_interval"), ("skills", "creation_nudge_interval"))  # 0 switches its review off
_LEAST_SOUL_CAP = 20_000  # with no setting, a model with a large context gets more


class HermesConfig(Struct, frozen=True):
    release: Release
    memory: dict[Target, MemorySettings]
    memory_fault: str | None
    skills: SkillSettings
    toolsets: frozenset[str]
    curator_enabled: bool
    interval_hours: int
    stale_days: int
    archive_days: int
    prune_builtins: bool
    assumed: tuple[str, ...]  # the curator's settings that the config does not give
    readable: bool
    sandboxed: bool
    hooked: bool  # whether Trimtab's hook is set up, with consent, for the skill tool
    terminal_hooked: bool  # and for the terminal tool
    reviews: bool
    soul_cap: int
    plain_terminal: bool  # whether its commands run beside it, with the user's own HOME
    bindings: tuple[Binding, ...]

    @property
    def newer(self) -> bool:
        """Whether a release after 0.19.0 has used this home."""
        return self.release is Release.NEWER


def read_config(home: Path, problems: list[Problem]) -> HermesConfig:
    """Whatever is missing or unusable takes Hermes's default, and the latter is added to `problems`."""
    reader = Reader(home, problems)
    version = reader.own.get("_config_version")
    release = release_of(home, version)
    stale, archive = (14, 30) if ages_sooner(version) else (30, 90)
    defaults = {"interval_hours": 168, "stale_after_days": stale, "archive_after_days": archive}
    curator = {key: reader.number("curator", key, default, least=0) for key, default in defaults.items()}
    assumed = [key for key, (_, source) in curator.items() if source.startswith(DEFAULT)]
    # Some time after the shorter ageing this was switched off with no migration, so its absence could mean either.
    may_be_off = ages_sooner(version) or (release is Release.NEWER and not isinstance(version, int))
    unsure = may_be_off and not reader.find("curator", "prune_builtins")[1]
    return HermesConfig(
        release=release,
        memory={target: read_memory_settings(reader, target, release) for target in Target},
        memory_fault=start_fault(reader),
        skills=read_skill_settings(reader, release),
        toolsets=frozenset(listed_texts(reader.own.get("toolsets"))),
        curator_enabled=reader.flag("curator", "enabled"),
        interval_hours=curator["interval_hours"][0],
        stale_days=curator["stale_after_days"][0],
        archive_days=curator["archive_after_days"][0],
        prune_builtins=reader.flag("curator", "prune_builtins") and not unsure,
        assumed=(*assumed, *(["prune_builtins"] if unsure else [])),
        readable=reader.readable,
        sandboxed=(reader.find("terminal", "backend")[0] or "local") != "local",
        hooked=_hooked(home, reader.own, "skill_manage"),
        terminal_hooked=_hooked(home, reader.own, layout.TERMINAL),
        reviews=_reviews(reader, release),
        soul_cap=_soul_cap(reader),
        plain_terminal=_has_plain_terminal(home, reader),
        bindings=tuple(bindings_in_config(reader.own, layout.CONFIG)),
    )


def _reviews(reader: Reader, release: Release) -> bool:
    switch = mapping(reader.find("auxiliary", "background_review")[0]).get("enabled")
    is_off = switch is not None and not is_true(switch)
    if is_off and release is Release.BASELINE:
        message = "auxiliary.background_review.enabled does nothing in Hermes 0.19.0. Set the nudge intervals to 0"
        reader.report(layout.CONFIG, message)
    elif is_off:
        return False
    return any(str(reader.find(*nudge)[0]) != "0" for nudge in _NUDGES)


def _soul_cap(reader: Reader) -> int:
    cap = reader.merged("context_file_max_chars")
    return int(min(cap, MAX_TEXT_BYTES)) if isinstance(cap, int | float) and cap > 0 else _LEAST_SOUL_CAP


def _has_plain_terminal(home: Path, reader: Reader) -> bool:
    """Which of the config and the variables wins depends on how Hermes is started, so all must agree."""
    variables = environment(home)
    backends = (*(reader.find("terminal", key)[0] for key in ("backend", "env_type")), variables.get("TERMINAL_ENV"))
    home_modes = (reader.find("terminal", "home_mode")[0], variables.get("TERMINAL_HOME_MODE"))
    local = all(backend in (None, "", "local") for backend in backends)
    return local and all(mode in (None, "", "auto", "real") for mode in home_modes)


def _hooked(home: Path, config: Mapping[str, Any], tool: str) -> bool:
    hooks = config.get("hooks")
    listed = hooks.get("pre_tool_call") if isinstance(hooks, dict) else None
    for hook in listed if isinstance(listed, list) else ():
        command = str(hook.get("command")) if isinstance(hook, dict) else ""
        with suppress(re.error, Unreadable):
            if re.search(r"trimtab.*\shook\b", command) and re.fullmatch(str(hook.get("matcher") or ".*"), tool):
                consent = read_text(home / layout.HOOK_CONSENT) or ""
                if config.get("hooks_auto_accept") is True or any(
                    json.dumps(command, ensure_ascii=a) in consent for a in (True, False)
                ):
                    return True
    return False
