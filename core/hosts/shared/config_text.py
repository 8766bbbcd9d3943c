"""Set or remove one value in the text of a host's config, and leave every other byte alone."""

import json
import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct

Keys = tuple[str | int, ...]  # the way to a value, through mappings and lists

_SIMPLE_VALUE = re.compile(r"""["']?[\w.+~ -]*["']?""")
_BARE_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_BLANK_REST = re.compile(r"[ \t]*(?:(?:#|//)[^\r\n]*)?(?:\r\n|\r|\n|\Z)")
_COMMA = re.compile(r"\s*, ?")


class Node(Struct, frozen=True):
    """Where a value is in the text. `members` has, for each key or index, where that starts and its value."""

    start: int
    end: int
    members: dict[str | int, tuple[int, "Node"]] = {}
    bracketed: bool = False  # whether commas part its members, rather than lines


class Syntax(Struct, frozen=True):
    """`parse` gives a config's values and `outline` their places. Both raise ValueError."""

    parse: Callable[[str], Any]
    outline: Callable[[str], Node]
    indented: bool  # whether a mapping may go without braces, as in YAML

    def spell(self, value: object) -> str:
        """JSON's spelling suits every syntax."""
        return json.dumps(value, ensure_ascii=False)


def value_at(parsed: Any, keys: Keys) -> Any:
    """None if it is missing."""
    for key in keys:
        parsed = parsed.get(key) if isinstance(parsed, dict) else None
    return parsed


def is_written(text: str, syntax: Syntax, keys: Keys) -> bool:
    """A value that YAML merges in from another section is not."""
    return len(trail_to(text, syntax, keys)) > len(keys)


def spelling(text: str, syntax: Syntax, keys: Keys) -> str:
    """A value as it is written. Raises ValueError if it is missing, or more than a word or a number."""
    trail = trail_to(text, syntax, keys)
    node = trail[-1][1]
    if len(trail) <= len(keys) or not _SIMPLE_VALUE.fullmatch(text, node.start, node.end):
        raise ValueError("not a simple value")
    return text[node.start : node.end]


def with_value(text: str, syntax: Syntax, keys: Keys, value: str) -> str:
    """The sections that lead to it are added if they are missing. The caller checks the result by parsing it."""
    trail = trail_to(text, syntax, keys)
    (key_start, node), missing = trail[-1], keys[len(trail) - 1 :]
    if not missing:
        gap = "" if spelling(text, syntax, keys) else " "
        return text[: node.start] + gap + value + text[node.end :]
    if syntax.indented and not text.startswith("{", node.start) and (node.members or node.start == node.end):
        return _in_block(text, key_start if len(trail) > 1 else None, node, missing, value)
    first_key = next((start for start, _ in trail[0][1].members.values()), None)
    quoted = not syntax.indented and (first_key is None or text[first_key] == '"')
    names = [syntax.spell(key) if quoted or not _BARE_KEY.fullmatch(str(key)) else str(key) for key in missing]
    member = ": {".join(names) + f": {value}" + "}" * (len(names) - 1)
    if text.startswith("{", node.start):
        return _in_braces(text, node, member)
    return f"{text[: node.start]}{{{member}}}{text[node.end :]}"


def without_value(text: str, syntax: Syntax, keys: Keys) -> str:
    *_, (_, parent), member = trail_to(text, syntax, keys)
    return without_member(text, parent, *member)


def without_member(text: str, parent: Node, start: int, node: Node) -> str:
    """Take it out with its comma, and its line if nothing else is on that."""
    end = node.end
    if parent.bracketed:
        earlier = [other.end for key_start, other in parent.members.values() if key_start < start]
        if comma := _COMMA.match(text, end):
            end = comma.end()
        elif earlier and (comma := _COMMA.match(text, max(earlier))):  # the last member takes the comma before it
            text, start, end = text[: comma.start()] + text[comma.end() :], start - len(comma[0]), end - len(comma[0])
    indent, rest = before_on_line(text, start), _BLANK_REST.match(text, end)
    if not indent.strip() and rest and not rest[0].strip():
        start, end = start - len(indent), rest.end()
    return text[:start] + text[end:]


def trail_to(text: str, syntax: Syntax, keys: Keys) -> list[tuple[int, Node]]:
    """The whole config, then as many members on the way to the value as there are."""
    trail = [(0, syntax.outline(text))]
    for key in keys:
        if key not in trail[-1][1].members:
            break
        trail.append(trail[-1][1].members[key])
    return trail


def _in_block(text: str, key_start: int | None, section: Node, missing: Keys, value: str) -> str:
    """A member goes just under its section's name, so that no comment is parted from its line. A section goes last."""
    newline, sibling = newline_of(text), next((start for start, _ in section.members.values()), None)
    outer = "" if key_start is None else before_on_line(text, key_start) + "  "
    indent = outer if sibling is None else before_on_line(text, sibling)
    lines = newline.join(f"{indent}{'  ' * depth}{key}:" for depth, key in enumerate(missing)) + f" {value}"
    if key_start is None:
        return f"{text}{lines}{newline}" if text.endswith(("\n", "\r")) or not text else f"{text}{newline}{lines}"
    at = line_end(text, key_start)
    return f"{text[:at]}{newline}{lines}{text[at:]}"


def _in_braces(text: str, section: Node, member: str) -> str:
    """It goes first, on a line of its own if the others have theirs."""
    at, sibling = section.start + 1, next((start for start, _ in section.members.values()), None)
    if sibling is None:
        return text[:at] + member + text[at:]
    if _BLANK_REST.match(text, at) and not (indent := before_on_line(text, sibling)).strip():
        at = line_end(text, at)
        return f"{text[:at]}{newline_of(text)}{indent}{member},{text[at:]}"
    return f"{text[:sibling]}{member}, {text[sibling:]}"


def before_on_line(text: str, at: int) -> str:
    return text[max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1 : at]


def line_end(text: str, at: int) -> int:
    rest = _REST_OF_LINE.match(text, at)
    return rest.end() if rest else at


def newline_of(text: str) -> str:
    first = re.search(r"\r\n|\r|\n", text)
    return first[0] if first else "\n"
