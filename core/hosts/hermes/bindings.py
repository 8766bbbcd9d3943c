"""What makes Hermes load a skill by its name, apart from cron jobs. Trimtab rewrites none of these."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.shared.config_list import names_in
from trimtab.core.text.bounded_yaml import parse_mapping
from trimtab.core.text.file_names import is_litter
from trimtab.core.text.files import mapping, parse_object, plain, read_text

# A platform's settings can sit at several depths, so these are looked for everywhere.
_BINDING_SETTINGS = ("channel_skill_bindings", "dm_topics", "group_topics", "routes")


class Binding(Struct, frozen=True):
    skill: str  # as written: a name, a path or a slash command without its slash
    holder: str  # as the operator is told of it


def bindings_in_config(config: Mapping[str, Any], file: str) -> Iterator[Binding]:
    for name in names_in(mapping(config.get("skills")).get("auto_load")):
        yield Binding(name, f"`skills.auto_load` in {file}")
    for setting, value in _found_under(config, _BINDING_SETTINGS):
        yield from _bindings(value, f"`{setting}` in {file}")
    for name, command in mapping(config.get("quick_commands")).items():
        if mapping(command).get("type") == "alias" and (words := str(command.get("target") or "").split()):
            yield Binding(words[0].lstrip("/"), f"the quick command “{name}” in {file}")


def bindings_in_files(home: Path, problems: list[Problem]) -> Iterator[Binding]:
    """Hermes passes over a file that it cannot read, so that loads nothing."""

    def read(path: str, parse: Callable[[str, str], dict[str, Any]]) -> dict[str, Any]:
        try:
            source = read_text(home / path)
            return parse(plain(source), path) if source else {}
        except Unreadable as error:
            problems.append(Problem(path, f"{error.cause}; the skills that it names are not protected from archiving"))
            return {}

    for file in sorted(file for pattern in ("*.yaml", "*.yml") for file in (home / layout.BUNDLES).glob(pattern)):
        if is_litter(file.name):
            continue
        path = f"{layout.BUNDLES}/{file.name}"
        yield from (Binding(name, f"the bundle {path}") for name in names_in(read(path, parse_mapping).get("skills")))
    for name, route in read(layout.WEBHOOKS, parse_object).items():
        yield from _bindings(route, f"the route “{name}” in {layout.WEBHOOKS}")
    yield from bindings_in_config(read(layout.GATEWAY, parse_object), layout.GATEWAY)


def command_of(name: str) -> str:
    """A skill's slash command, which is how a webhook or a quick command calls it."""
    return re.sub("-+", "-", re.sub("[^a-z0-9-]", "", re.sub("[ _]", "-", name.lower()))).strip("-")


def _bindings(settings: object, holder: str) -> Iterator[Binding]:
    for _, value in _found_under(settings, ("skill", "skills")):
        yield from (Binding(name, holder) for name in names_in(value))


def _found_under(settings: object, keys: tuple[str, ...]) -> Iterator[tuple[str, object]]:
    """Each of these keys with its value, at any depth. With an alias, a YAML section can hold itself."""
    waiting, seen = [settings], set[int]()
    for value in waiting:
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            waiting += value.values() if isinstance(value, dict) else value
            yield from ((key, value[key]) for key in keys if isinstance(value, dict) and key in value)
