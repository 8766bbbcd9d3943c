"""YAML from files that may be broken or built to explode."""

from collections.abc import Iterable
from typing import Any

from trimtab.core.domain.errors import Unreadable

MAX_DEPTH = 32
MAX_NODES = 100_000


class RunawayYaml(Unreadable):
    """YAML that is refused before it is built."""


def parse_mapping(text: str, path: object, first_line: int = 1) -> dict[Any, Any]:
    """The mapping in `text`, empty for an empty document."""
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        # Each level of nesting takes one of these marks, so a short text with few and no anchor needs no check.
        if "&" in text or "*" in text or len(text) > MAX_NODES // 10 or sum(map(text.count, "[{:-?")) > MAX_DEPTH:
            _check_bounds(yaml.parse(text, loader), path)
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


def _check_bounds(events: Iterable[Any], path: object) -> None:
    """Count nodes as if aliases were written out. The event parser neither recurses nor expands."""
    import yaml

    nodes = 0
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = nodes - start
        nodes += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH:
            raise RunawayYaml(path, f"YAML nested more than {MAX_DEPTH} deep")
        if nodes > MAX_NODES:
            raise RunawayYaml(path, f"YAML aliases expand to more than {MAX_NODES:,} values")
