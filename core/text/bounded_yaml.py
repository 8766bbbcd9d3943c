"""YAML from files that may be broken or built to explode."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable

MAX_DEPTH = 32
MAX_NODES = 100_000


class RunawayYaml(Unreadable):
    """YAML that is refused before it is built."""


class _Collection(Struct):
    """`start` and `size` count nodes, and `height` levels. It has no size until it is closed."""

    start: int
    size: int = 0
    height: int = 1


def parse_mapping(text: str, path: object, first_line: int = 1, loops: bool = False) -> dict[Any, Any]:
    """The mapping in `text`, empty for an empty document. Only with `loops` may a value hold itself."""
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        # Each level of nesting takes one of these marks, so a short text with few and no anchor needs no check.
        if "&" in text or "*" in text or len(text) > MAX_NODES // 10 or sum(map(text.count, "[{:-?")) > MAX_DEPTH:
            _check_bounds(yaml.parse(text, loader), path, loops)
        data = yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        # Not str(error): that quotes the line, which may hold a key.
        where = f" on line {error.problem_mark.line + first_line}" if error.problem_mark else ""
        raise Unreadable(path, f"not valid YAML{where}: {error.problem}") from error
    except (yaml.YAMLError, ValueError, KeyError, AttributeError) as error:
        # PyYAML lets the last three out of impossible dates and mistyped tags.
        raise Unreadable(path, f"not valid YAML: {str(error).splitlines()[0]}") from error
    if data is None:
        return {}
    if not isinstance(data, dict):
        raise Unreadable(path, "the YAML is not a mapping of keys to values")
    return data


def _check_bounds(events: Iterable[Any], path: object, loops: bool) -> None:
    """Count nodes and levels as if aliases were written out. The event parser neither recurses nor expands."""
    import yaml

    nodes = 0
    opened: list[_Collection] = []
    anchored: dict[str | None, _Collection] = {}
    for event in events:
        depth, size = len(opened), 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append(_Collection(nodes))
            anchored[event.anchor], depth = opened[-1], depth + 1
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = opened.pop()
            closed.size, depth = nodes - closed.start, depth + closed.height - 1
        elif isinstance(event, yaml.AliasEvent) and (named := anchored.get(event.anchor)):
            size = named.size
            depth += named.height if size or loops else MAX_DEPTH  # one that is still open would hold itself
        if opened:
            opened[-1].height = max(opened[-1].height, depth - len(opened) + 1)
        nodes += size
        if depth > MAX_DEPTH:
            raise RunawayYaml(path, f"YAML nested more than {MAX_DEPTH} deep")
        if nodes > MAX_NODES:
            raise RunawayYaml(path, f"YAML aliases expand to more than {MAX_NODES:,} values")
