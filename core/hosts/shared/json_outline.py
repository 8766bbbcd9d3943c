"""Where the values are in a JSON or JSON5 text."""

import re
from collections.abc import Iterator

import pyjson5

from trimtab.core.hosts.shared.config_text import Node

_TOKEN = re.compile(
    r"""//[^\r\n\u2028\u2029]*|/\*.*?\*/|("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[{}\[\]]|[^\s{}\[\]:,/"']+)""",
    re.DOTALL,
)


def outline(text: str) -> Node:
    """The text has been parsed already, so its commas and colons can be passed over."""
    tokens = (token for token in _TOKEN.finditer(text) if token[1])
    first = next(tokens, None)
    return _node(first, tokens) if first else Node(len(text), len(text))


def _node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
    if first[0] not in ("{", "["):
        return Node(*first.span())
    members: dict[str | int, tuple[int, Node]] = {}
    while (token := next(tokens))[0] not in ("}", "]"):
        if first[0] == "[":
            members[len(members)] = token.start(), _node(token, tokens)
        else:
            key = pyjson5.decode(token[0]) if token[0][0] in "\"'" else token[0]
            members[key] = token.start(), _node(next(tokens), tokens)
    return Node(first.start(), token.end(), members, bracketed=True)
