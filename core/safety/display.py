"""Untrusted text, made safe for a terminal."""

import re

from trimtab.core.safety.secrets import mask

# Controls, bidi overrides, invisible separators, lone surrogates and tag characters. Words need joiners.
UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)


def escaped(text: str) -> str:
    """Spell out every character that a terminal would obey or hide."""
    return UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text).expandtabs(4)


def shown(text: str, reveal: bool = False) -> str:
    """The text as it may be displayed: escaped, and with secrets masked."""
    return escaped(text if reveal else mask(text))


def excerpt(text: str, length: int = 60) -> str:
    """Shorten the text to one line for quoting. It is masked first, since a cut secret is not recognised."""
    line = " ".join(mask(text).split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
