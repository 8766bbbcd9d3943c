"""What a rule of the scanner is made of, and the patterns that several share."""

import re
from collections.abc import Callable

from msgspec import Struct

from trimtab.core.domain.findings import Severity

HIGH, MEDIUM, LOW = Severity.HIGH, Severity.MEDIUM, Severity.LOW


class Context(Struct, frozen=True):
    """A match, with what stands before and after it on its line."""

    before: str
    matched: str
    after: str
    fenced: bool  # whether it is in a code block


def never(context: Context) -> bool:
    return False


def in_a_string(context: Context) -> bool:
    """Whether it is part of a string in code, and so is data for a program."""
    opened = r"""(?:[=(\[{+]|["'][:,]) ?[frb]?(?:"[^"]*|'[^']*)$"""
    is_a_piece = re.match(r"""["']""", context.before) and re.search(r"""(?:["'],| ["']|\\n["'])$""", context.after)
    return bool(re.search(opened, context.before) or is_a_piece)


def describes_an_option(context: Context) -> bool:
    """Whether the line is an entry in a list or table of options, which says what one does."""
    line = context.before + context.matched + context.after
    return bool(re.match(r" ?(?:[-*|] ?`[^`]{1,60}` ?[-–—:|]|--[\w-]{1,40} [a-z]{2,20} [a-z])", line))


class Threat(Struct, frozen=True):
    """Every repetition in a pattern is bounded, which keeps matching linear in the text.

    Unless `raw`, the text is in lower case and without invisible characters, and a space in the pattern also matches
    a line break. The pattern is run only near one of the `needs` or, with none, on lines that have a hidden character.
    """

    name: str
    severity: Severity
    message: str
    needs: str  # substrings, with | between them
    pattern: str
    example: str
    near_miss: str
    accepts: Callable[[str], object] = bool  # given the matched text
    raw: bool = False
    reach: int = 0  # how many characters after its keyword a match may end, if it can span several lines
    unless: Callable[[Context], object] = never  # where it is harmless
    milder: Callable[[Context], object] = never  # where it is one level less severe


def words(most: int) -> str:
    """Match up to this many words of the same sentence."""
    return rf"(?:[\w'’*/-]{{1,24}},? ){{0,{most}}}?"


def within(most: int) -> str:
    """Match up to this many characters of the same command."""
    return rf"[^\n]{{0,{most}}}?"


FETCH = r"\b(?:curl|wget|iwr|invoke-webrequest)\b"
SHELL = (
    r"(?:sudo (?:-\w{1,3} ){0,3})?(?:/(?:usr/)?bin/)?(?:(?:ba|z|da|k)?sh\b|iex\b|(?:python3?|perl)(?: -)?(?=['\"`)]|$))"
)
