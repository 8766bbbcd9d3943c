"""Whether and how config.yaml may be changed."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.memory import Target
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config import read_config
from trimtab.core.hosts.hermes.config_reader import Reader, environment
from trimtab.core.hosts.hermes.skill_settings import DEAD_LIST
from trimtab.core.hosts.shared.config_file import ConfigFile, Values, dotted
from trimtab.core.hosts.shared.config_text import Node, Syntax
from trimtab.core.hosts.shared.switches import Switching
from trimtab.core.journal.draft import Draft
from trimtab.core.text.bounded_yaml import parse_mapping

NOTICE = "A Hermes that is running may keep the old setting until you restart it."
CAPS = {target: f"{target}_char_limit" for target in Target}
_DISABLED = ("skills", "disabled")
_NIX = ("true", "1", "yes", "nix", "nixos")  # the values of HERMES_MANAGED under which the config is generated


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
    return _node(root, text) if isinstance(root, yaml.MappingNode) else Node(len(text), len(text))


def _node(node: yaml.Node, text: str) -> Node:
    """PyYAML ends a block at whatever follows it. Here it ends with its last value, before any comment."""
    if not isinstance(node, yaml.CollectionNode):
        return Node(node.start_mark.index, node.end_mark.index)
    members: dict[str | int, tuple[int, Node]] = {}
    if isinstance(node, yaml.MappingNode):
        members = {str(key.value): (key.start_mark.index, _node(value, text)) for key, value in node.value}
    else:
        for n, value in enumerate(_node(value, text) for value in node.value):
            members[n] = value.start if node.flow_style else text.rfind("-", 0, value.start), value
    end = node.end_mark.index if node.flow_style else max(value.end for _, value in members.values())
    return Node(node.start_mark.index, end, members, bool(node.flow_style))


CONFIG = ConfigFile(
    layout.CONFIG, Syntax(_parse, _outline, indented=True), tuple((key,) for key in CAPS.values()), name_list=_DISABLED
)


def editable_config(home: Path, setting: str) -> Reader:
    problems: list[Problem] = []
    if not (reader := Reader(home, problems)).readable:
        raise Refused(f"{problems[0].path} cannot be read ({problems[0].message}), so {setting} is not changed.")
    if os.path.exists(home / ".managed") or environment(home).get("HERMES_MANAGED", "").lower() in _NIX:
        raise Refused(f"A package manager writes this home's {layout.CONFIG}. Set {setting} in its settings.")
    return reader


def stage_switches(home: Path, switches: Sequence[Switching], draft: Draft) -> list[str]:
    editable_config(home, dotted(_DISABLED))
    read_config(home, problems := list[Problem]())
    if DEAD_LIST in problems:  # as a real list, it would disable skills that are not in this change
        raise Refused(f"{DEAD_LIST.path}: {DEAD_LIST.message}.")
    wanted: Values = {(*_DISABLED, switch.name): None if switch.enabled else True for switch in switches}
    draft.write(layout.CONFIG, CONFIG.with_values(draft.text(layout.CONFIG) or "", wanted), 0o600)
    return [NOTICE]
