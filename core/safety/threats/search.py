"""Run the threat rules over a text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from trimtab.core.domain.findings import Severity
from trimtab.core.safety.keywords import Keywords, Lines, Span
from trimtab.core.safety.threats import damage, exfiltration, injection, invisible, safeguards
from trimtab.core.safety.threats.mentions import is_in_a_blocklist, is_only_mentioned, settings_of
from trimtab.core.safety.threats.rule import Context, Threat

FAMILIES = {
    "prompt injection": injection.RULES,
    "exfiltration": exfiltration.RULES,
    "destructive commands": damage.DESTRUCTIVE,
    "persistence": damage.PERSISTENCE,
    "safeguards off": safeguards.RULES,
    "invisible Unicode": invisible.RULES,
}
JOINED = "\v"  # stands for the line break after a backslash, so that the command is one line

_RULES = [rule for rules in FAMILIES.values() for rule in rules]
_KEYWORDS = Keywords({rule: rule.needs.split("|") for rule in _RULES if not rule.raw})
_CONTEXT = 120  # characters on either side of a match
_BEFORE, _AFTER = 60, 60  # how far from a rule's keyword its match may go on over wrapped lines
_INVISIBLE = rf"[{invisible.ZERO_WIDTH}\u00ad\u202a-\u202e\u2066-\u2069]"


def threats_in(text: str) -> Iterator[tuple[Threat, Severity, int, str]]:
    """Each match, with its line and what matched."""
    normalised = _NormalisedText(text)
    if re.search(invisible.ANY, text):
        lines = Lines(text)
        spans = list(lines.around(match.span() for match in re.finditer(invisible.ANY, text)))
        for rule in (rule for rule in _RULES if rule.raw):
            yield from ((rule, rule.severity, lines.number(m.start()), m[0]) for m in _matches(rule, text, spans))
    yield from normalised.threats()


def _matches(rule: Threat, text: str, spans: Iterable[Span]) -> Iterator[re.Match[str]]:
    found = (match for span in spans for match in _compiled(rule.pattern, rule.raw).finditer(text, *span))
    return (match for match in found if rule.accepts(match[0]))


@cache
def _compiled(pattern: str, raw: bool) -> re.Pattern[str]:
    """Outside brackets, a space in a pattern stands for any short gap, including the break in a wrapped line."""

    def gap(part: re.Match[str]) -> str:
        return r"(?:[ \v]|(?<=[a-z,])\n(?=[a-z]))" if part[0] == " " else part[0]

    return re.compile(
        pattern if raw else re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]|\(\?<[=!][^)]*\)| ", gap, pattern), re.MULTILINE
    )


class _NormalisedText:
    """The text without the spellings that would slip past a pattern. Line numbers stay the same."""

    def __init__(self, text: str) -> None:
        if not text.isascii():
            text = re.sub(_INVISIBLE, "", unicodedata.normalize("NFKC", text)).replace("’", "'")
        lines = text.lower().replace("**", "").split("\n")
        self._rows = [" ".join(line.split()) for line in lines]
        self._text = "\n".join(self._rows).replace(" \\\n", JOINED).replace("\\\n", JOINED)

    def threats(self) -> Iterator[tuple[Threat, Severity, int, str]]:
        text, commands = self._text, Lines(self._text)
        starts = _KEYWORDS.positions(text.replace("\n", " ").replace(JOINED, " "))
        for rule in (rule for rule in _RULES if rule in starts):
            spans = commands.around((start - _BEFORE, start + max(rule.reach, _AFTER)) for start in starts[rule])
            for match in _matches(rule, text, spans):
                line = self._lines.number(match.start())
                fenced, warned = self._settings[line - 1]
                before = text[max(match.start() - _CONTEXT, 0) : match.start()].rpartition("\n")[2]
                context = Context(
                    before, match[0], text[match.end() : match.end() + _CONTEXT].partition("\n")[0], fenced
                )
                if not (
                    warned
                    or rule.unless(context)
                    or is_only_mentioned(context)
                    or is_in_a_blocklist(self._rows, line - 1)
                ):
                    yield rule, list(Severity)[rule.severity.rank + bool(rule.milder(context))], line, match[0]

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self._text.replace(JOINED, "\n"))

    @cached_property
    def _settings(self) -> list[tuple[bool, bool]]:
        return settings_of(self._rows)
