"""The `skills` section of the config: where skills are, and which are disabled or always loaded."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config_reader import Reader
from trimtab.core.hosts.hermes.release import Release
from trimtab.core.hosts.shared.address import in_copy, real
from trimtab.core.hosts.shared.config_list import names_in, spelled_list
from trimtab.core.text.files import mapping, plain, text_or_nothing

ESSENTIAL = "hermes-agent"
_IN_QUOTES = "skills.{} is a list inside quotes, which {}. Take the outer quotes away"
_DISABLES_NOTHING = "disables nothing in Hermes 0.19.0"
DEAD_LIST = Problem(layout.CONFIG, _IN_QUOTES.format("disabled", _DISABLES_NOTHING))
_NEWER_SETTINGS = ("auto_load", "create_dir", "trusted_project_dirs")
_IN_A_PROJECT = (".hermes/skills", ".agents/skills")


class SkillSettings(Struct, frozen=True):
    disabled: frozenset[str]
    auto_load: tuple[str, ...]
    create_dir: Path | None  # where new skills go, if that is not `skills/`
    external_dirs: tuple[Path, ...]
    project_dirs: tuple[Path, ...]  # loaded only in a conversation inside their project
    active_mirror: str  # the organisation whose skills load
    lacks_a_folder: bool  # one that the config names is not on this machine, or is not read


def read_skill_settings(reader: Reader, release: Release) -> SkillSettings:
    """Hermes reads these from the home's file alone, without the managed one."""
    written = reader.section(reader.own, "skills")
    dead = [key for key in _NEWER_SETTINGS if written.get(key)] if release is Release.BASELINE else []
    for key in dead:
        reader.report(layout.CONFIG, f"skills.{key} does nothing in Hermes 0.19.0. It needs a newer release")
    skills = {key: value for key, value in written.items() if key not in dead}
    own = real(reader.home / layout.SKILLS)
    external, created, projects = (
        [folder for folder in _folders(reader, skills, key) if folder != own]
        for key in ("external_dirs", "create_dir", "trusted_project_dirs")
    )
    create_dir = real(in_copy(created[0], reader.home, _is_home)) if created else None
    lacks_a_folder = not all(map(os.path.isdir, (*external, *projects, *filter(None, [create_dir]))))
    if create_dir and any(map(create_dir.is_relative_to, external)):
        create_dir = None  # its skills count as external
    elif create_dir and reader.home.is_relative_to(create_dir):  # too much lies there to be the agent's own skills
        external, create_dir = [create_dir, *external], None
    elif create_dir and not (os.path.isdir(create_dir) or create_dir.is_relative_to(reader.home)):
        create_dir = None  # it may be a path in the agent's container
    return SkillSettings(
        disabled=_disabled(reader, skills, release),
        auto_load=tuple(names_in(skills.get("auto_load"))),
        create_dir=create_dir,
        external_dirs=tuple(filter(os.path.isdir, external)),
        project_dirs=tuple(project / inner for project in projects for inner in _IN_A_PROJECT),
        active_mirror=plain(text_or_nothing(reader.home / layout.ACTIVE_MIRROR)).strip(),
        lacks_a_folder=lacks_a_folder or bool({"create_dir", "trusted_project_dirs"}.intersection(dead)),
    )


def _folders(reader: Reader, skills: Mapping[str, Any], key: str) -> list[Path]:
    if spelled_list(value := skills.get(key)):
        reader.report(layout.CONFIG, _IN_QUOTES.format(key, "Hermes takes for the name of one folder"))
    names = (reader.expand(name, bare=True) for name in listed_texts(value))
    return list(dict.fromkeys(real(reader.home / os.path.expanduser(name)) for name in names))


def listed_texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value] if isinstance(value, str) else []
    return [name for item in values if (name := str(item).strip()) and "\0" not in name]


def _is_home(folder: Path) -> bool:
    return all(os.path.exists(folder / name) for name in (layout.CONFIG, layout.SKILLS))


def _disabled(reader: Reader, skills: Mapping[str, Any], release: Release) -> frozenset[str]:
    by_platform = {
        f"platform_disabled.{name}": value for name, value in mapping(skills.get("platform_disabled")).items()
    }
    lists = {"disabled": skills.get("disabled"), **by_platform}
    for key, value in lists.items():
        if spelled_list(value) and release is not Release.NEWER:
            reader.report(layout.CONFIG, _IN_QUOTES.format(key, _DISABLES_NOTHING))
            lists[key] = None
        elif isinstance(value, str) and "," in value and not spelled_list(value):
            reader.report(
                layout.CONFIG, f"skills.{key} is one text with commas, so it disables nothing. Make it a list"
            )
    names = frozenset(names_in(lists["disabled"]))
    if release is not Release.NEWER:
        return names
    if ESSENTIAL in names:
        reader.report(layout.CONFIG, f"skills.disabled names {ESSENTIAL}, which this release of Hermes always loads")
    return names - {ESSENTIAL}
