"""The `memory` section of the config: the caps, and what keeps a file out of the prompt."""

import re

from msgspec import Struct

from trimtab.core.domain.memory import Target
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config_reader import Reader
from trimtab.core.hosts.hermes.release import Release
from trimtab.core.hosts.shared.roots import is_true

DEFAULT_LIMITS = {Target.MEMORY: 2200, Target.USER: 1375}
_SWITCHES = {Target.MEMORY: "memory_enabled", Target.USER: "user_profile_enabled"}


class MemorySettings(Struct, frozen=True):
    """For one file."""

    limit: int
    limit_source: str
    switched_off: str | None  # by which setting
    limit_is_text: bool  # Hermes 0.19.0 fails on that as soon as the file has an entry


def read_memory_settings(reader: Reader, target: Target, release: Release) -> MemorySettings:
    key = f"{target}_char_limit"
    limit, source = reader.number("memory", key, DEFAULT_LIMITS[target])
    is_text = isinstance(reader.find("memory", key)[0], str)
    return MemorySettings(limit, source, _switched_off(reader, _SWITCHES[target], release), is_text)


def start_fault(reader: Reader) -> str | None:
    """The setting on which Hermes 0.19.0 gives up loading memory, whatever the files hold."""
    section = reader.merged("memory")
    if not isinstance(section, dict):
        return f"`memory` in {layout.CONFIG} is not a mapping" if section else None
    interval = section.get("nudge_interval", 0)
    if isinstance(interval, int | float) or re.fullmatch(r"\s*[-+]?\d+\s*", reader.expand(str(interval))):
        return None
    return "memory.nudge_interval is not a whole number"


def _switched_off(reader: Reader, key: str, release: Release) -> str | None:
    """Hermes 0.19.0 takes any text for on, and an empty setting for off. Newer releases read the words."""
    value, source = reader.find("memory", key)
    if not source:
        is_empty = key in reader.section(reader.own, "memory") and release is not Release.NEWER
        return f"memory.{key} has no value in {layout.CONFIG}, which switches it off" if is_empty else None
    if isinstance(value, str) and value and not is_true(reader.expand(value)):
        if release is Release.NEWER:
            value = False
        else:
            reader.report(source, f"memory.{key} is a text, which Hermes 0.19.0 takes for true. Write a plain false")
    return None if value else f"memory.{key} is switched off in {source}"
