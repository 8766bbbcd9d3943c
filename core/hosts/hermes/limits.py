"""Change a memory file's cap in config.yaml."""

import os
from pathlib import Path
from typing import Any

import yaml

from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.memory import Target
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config import Reader, environment
from trimtab.core.hosts.shared.cap_edit import CapEdit
from trimtab.core.hosts.shared.config_file import ConfigFile
from trimtab.core.hosts.shared.config_text import Node, Syntax
from trimtab.core.text.bounded_yaml import parse_mapping
from trimtab.core.text.files import read_text

NOTICE = "Hermes reads the cap when it starts. One that is running may keep the old cap until you restart it."
_NIX = ("true", "1", "yes", "nix", "nixos")  # the values of HERMES_MANAGED under which the config is generated
_KEYS = {target: f"{target}_char_limit" for target in Target}


def _parse(text: str) -> Any:
    try:
        return parse_mapping(text, layout.CONFIG)
    except Unreadable as error:
        raise ValueError(error.cause) from error


def _outline(text: str) -> Node:
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise ValueError("not valid YAML") from error
    return _node(root) if isinstance(root, yaml.MappingNode) else Node(len(text), len(text))


def _node(node: yaml.Node) -> Node:
    """PyYAML ends a block at whatever follows it. Here it ends with its last value, before any comment."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    members: dict[str | int, tuple[int, Node]] = {
        str(key.value): (key.start_mark.index, _node(value)) for key, value in pairs
    }
    is_block = isinstance(node, yaml.MappingNode) and not node.flow_style
    end = max(value.end for _, value in members.values()) if is_block else node.end_mark.index
    return Node(node.start_mark.index, end, members)


CONFIG = ConfigFile(layout.CONFIG, Syntax(_parse, _outline, indented=True), frozenset(_KEYS.values()))


def edit_cap(home: Path, target: Target, chars: int) -> CapEdit:
    problems: list[Problem] = []
    reader, key = Reader(home, problems), _KEYS[target]
    if not reader.readable:
        raise Refused(f"{problems[0].path} cannot be read ({problems[0].message}), so the cap is not changed.")
    if (origin := reader.find("memory", key)[1]) not in ("", layout.CONFIG):
        raise Refused(f"memory.{key} is set by the managed file {origin}, which overrides {layout.CONFIG}.")
    if os.path.exists(home / ".managed") or environment(home).get("HERMES_MANAGED", "").lower() in _NIX:
        raise Refused(f"A package manager writes this home's {layout.CONFIG}. Set memory.{key} in its settings.")
    source = read_text(home / layout.CONFIG) or ""
    return CapEdit(layout.CONFIG, source, CONFIG.with_cap(source, ("memory", key), chars), (NOTICE,))
