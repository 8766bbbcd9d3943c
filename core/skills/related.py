"""The `related_skills` list in a skill's frontmatter, at whatever depth."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from trimtab.core.skills.frontmatter import parse_skill, scalar, yaml_nodes
from trimtab.core.text.files import styled_like

KEY = "related_skills"


def related_names(fields: Mapping[Any, Any]) -> list[str]:
    listed = fields.get(KEY) or []
    names = listed if isinstance(listed, list) else str(listed).strip("[]").split(",")
    nested = [name for inner in fields.values() if isinstance(inner, dict) for name in related_names(inner)]
    return [*filter(None, (str(name).strip() for name in names)), *nested]


def with_related(source: str, renames: Mapping[str, str | None], own_name: str) -> str | None:
    """The skill with these names replaced in the list, or dropped if None. Nothing else is reformatted.

    Returns None if the edit would change more than the list.
    """
    text = parse_skill(source)
    header = text.header
    nodes = sorted(_list_nodes(yaml_nodes(header)), key=lambda node: -node.start_mark.index)
    for node in nodes:
        items = node.value if node.id == "sequence" else []
        names = [str(item.value) for item in items] or related_names({KEY: node.value})
        kept: list[str | None] = []
        for name in names:
            new = renames.get(name, name)
            kept.append(None if name in renames and (new in (own_name, *kept, *names)) else new)
        if kept == names:
            continue
        if items and not node.flow_style:
            header = _edited_block(header, items, kept)
        else:
            listed = ", ".join(scalar(name) for name in kept if name)
            header = f"{header[: node.start_mark.index]}[{listed}]{header[node.end_mark.index :]}"
    edited = parse_skill(replace(text, header=header).joined())
    plain_lists = all(item.id == "scalar" for node in nodes if node.id == "sequence" for item in node.value)
    if edited.fault or not plain_lists or _without_lists(edited.fields) != _without_lists(text.fields):
        return None
    return source if header == text.header else styled_like(source, edited.joined())


def _without_lists(fields: Mapping[Any, Any]) -> dict[Any, Any]:
    return {
        key: _without_lists(inner) if isinstance(inner, dict) else inner for key, inner in fields.items() if key != KEY
    }


def _list_nodes(node: Any) -> Iterator[Any]:
    for key, value in node.value if node and node.id == "mapping" else ():
        yield from [value] if key.value == KEY else _list_nodes(value)


def _edited_block(header: str, items: list[Any], names: list[str | None]) -> str:
    for item, name in reversed(list(zip(items, names, strict=True))):
        start, end = item.start_mark.index, item.end_mark.index
        if name is None:
            header = header[: header.rfind("\n", 0, start)] + header[(header + "\n").index("\n", end) :]
        elif name != item.value:
            header = header[:start] + scalar(name) + header[end:]
    return header
