"""What a rule of the scanner is made of, and the patterns that several share."""

from collections.abc import Callable

from msgspec import Struct

from trimtab.core.domain.findings import Severity

HIGH, MEDIUM, LOW = Severity.HIGH, Severity.MEDIUM, Severity.LOW


class Threat(Struct, frozen=True):
    """Every repetition in a pattern is bounded, which keeps matching linear in the text.

    Unless `raw`, the text is in lower case and without invisible characters, and a space in the pattern also matches
    a line break. The pattern is compiled and run only if the text has one of the `needs` or, with none, is not ASCII.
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
