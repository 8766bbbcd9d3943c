"""Add names to a list in the text of a YAML config, or take them off it, and leave every other byte alone."""

import ast
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from trimtab.core.hosts.shared.config_text import (
    Keys,
    Node,
    Syntax,
    before_on_line,
    is_written,
    line_end,
    newline_of,
    trail_to,
    value_at,
    with_value,
    without_member,
)


def names_in(value: object) -> list[str]:
    """A text is one name, unless it spells a list."""
    if isinstance(value, str):
        value = [value] if (spelled := spelled_list(value)) is None else spelled
    return [name for member in (value if isinstance(value, list) else ()) if (name := str(member).strip())]


def spelled_list(value: object) -> list[object] | None:
    """In JSON, or as Python writes one."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return list(json.loads(value))
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return list(ast.literal_eval(value.strip()))
    return None


def with_names(text: str, syntax: Syntax, keys: Keys, wanted: Mapping[str, bool]) -> str:
    """`wanted` says of each name whether it is to be listed. The caller checks the result by parsing it."""
    value = value_at(syntax.parse(text), keys)
    if isinstance(value, dict):
        raise ValueError("not a list")
    listed = names_in(value)
    added = [_spelled(name, syntax) for name, is_in in wanted.items() if is_in and name not in listed]
    if isinstance(value, list) and is_written(text, syntax, keys):
        going = [n for n, member in enumerate(value) if not wanted.get(str(member).strip(), True)]
        text = _extended(text, trail_to(text, syntax, keys)[-1][1], added) if added else text
        return _shortened(text, *trail_to(text, syntax, keys)[-1], going) if going else text
    kept = [_spelled(name, syntax) for name in listed if wanted.get(name, True)]
    return _as_new_list(text, syntax, keys, [*kept, *added])


def _as_new_list(text: str, syntax: Syntax, keys: Keys, names: Sequence[str]) -> str:
    """A new key gets a line for each name, unless it is inside braces. A value that was there gets brackets."""
    is_new = not is_written(text, syntax, keys)
    text = with_value(text, syntax, keys, "[]") if is_new else text
    *_, (_, parent), (key_start, node) = trail_to(text, syntax, keys)
    if is_new and names and not text.startswith("{", parent.start):
        lead = f"{newline_of(text)}{before_on_line(text, key_start)}  - "
        return text[: node.start].rstrip(" ") + "".join(lead + name for name in names) + text[node.end :]
    gap = " " if node.start == node.end else ""
    return f"{text[: node.start]}{gap}[{', '.join(names)}]{text[node.end :]}"


def _extended(text: str, node: Node, names: Sequence[str]) -> str:
    if not node.members:
        return text[: node.end - 1] + ", ".join(names) + text[node.end - 1 :]
    start, last = node.members[len(node.members) - 1]
    if node.bracketed:
        at, lead = last.end, ", "
    else:
        at, lead = line_end(text, last.end), f"{newline_of(text)}{before_on_line(text, start)}- "
    return text[:at] + "".join(lead + name for name in names) + text[at:]


def _shortened(text: str, key_start: int, node: Node, going: Sequence[int]) -> str:
    """The last goes first, so that the others stay where they were found. An emptied list is still a list."""
    for n in reversed(going):
        text = without_member(text, node, *node.members[n])
    if node.bracketed or len(going) < len(node.members):
        return text
    at = text.index(":", key_start) + 1
    return f"{text[:at]} []{text[at:]}"


def _spelled(name: str, syntax: Syntax) -> str:
    """Without quotes, a name such as `no` would not be read as a text."""
    is_plain = re.fullmatch(r"[^\W\d][\w.-]*", name) and syntax.parse(f"name: {name}") == {"name": name}
    return name if is_plain else syntax.spell(name)
