"""Find and mask credentials."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import groupby

from msgspec import Struct

from trimtab.core.safety.secret_rules import CANDIDATE_LINE, HARMLESS_LABEL, ID_TOKEN_LABEL, LABELS, RULES, SecretRule

MASK = "••••••••"
ERASED = "••••0••••"  # where `history forget` took a secret out
PLACEHOLDER = re.compile(r"••••\d*••••")
_RULE_LABELS = [(rule, [label for label in LABELS if label in rule.pattern]) for rule in RULES]


class Secret(Struct, frozen=True):
    start: int
    end: int
    rule: str


@cache
def _compiled(pattern: str, flags: int = re.IGNORECASE | re.MULTILINE) -> re.Pattern[str]:
    return re.compile(pattern, flags)


def _rules_for(text: str, start: int, end: int) -> Iterator[SecretRule]:
    """Select the rules that could match between these positions. The others are neither compiled nor run."""
    has = cache(lambda pattern: bool(_compiled(pattern).search(text, start, end)))
    return (rule for rule, labels in _RULE_LABELS if has(rule.needs) and (not labels or any(map(has, labels))))


def _candidate_spans(text: str) -> Iterator[tuple[int, int]]:
    """Find the runs of lines that could hold a secret."""
    position, search = 0, _compiled(CANDIDATE_LINE).search
    for is_candidate, lines in groupby(text.splitlines(keepends=True), lambda line: bool(search(line))):
        start, position = position, position + sum(map(len, lines))
        if is_candidate:
            yield start, position


def _matches(rule: SecretRule, text: str, position: int, end: int) -> Iterator[Secret]:
    while match := _compiled(rule.pattern).search(text, position, end):
        value, start = match["value"].rstrip(".:\r\n "), match.start("value")
        if text.endswith("**", 0, start):
            value = value.removesuffix("**")
        if rule.accepts(value) and not (
            _compiled(HARMLESS_LABEL, re.IGNORECASE).search(text, max(match.start(), start - 24), start)
            or _compiled(ID_TOKEN_LABEL, re.IGNORECASE).search(text, max(start - 24, 0), start)
            or (rule.name == "login" and "://" in text[max(start - 200, 0) : start].rpartition(" ")[2])  # in a URL
            or text.endswith(f"://{value}:", 0, start)  # a default, as in postgres://postgres:postgres@
        ):
            yield Secret(start, start + len(value), rule.name)
            position = match.end()
        else:
            position = match.start() + 1


def _search(text: str) -> tuple[Secret, ...]:
    searches = ((rule, span) for span in _candidate_spans(text) for rule in _rules_for(text, *span))
    found = [secret for rule, span in searches for secret in _matches(rule, text, *span)]
    disjoint: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, -secret.end)):
        if not disjoint or secret.start >= disjoint[-1].end:
            disjoint.append(secret)
    return tuple(disjoint)


_in_short_text, _in_long_text = lru_cache(4096)(_search), lru_cache(32)(_search)  # a cache keeps its texts in memory


def find_secrets(text: str) -> tuple[Secret, ...]:
    """Return the secrets in order, with no overlaps."""
    return _in_short_text(text) if len(text) < 1000 else _in_long_text(text)


def has_secret(text: str) -> bool:
    return bool(find_secrets(text))


def replace_secrets(text: str, replacement: Callable[[str], str]) -> str:
    for secret in reversed(find_secrets(text)):
        text = text[: secret.start] + replacement(text[secret.start : secret.end]) + text[secret.end :]
    return text


def mask(text: str) -> str:
    """Hide the secrets in the text, and keep its line count."""
    return replace_secrets(text, lambda value: "\n".join(MASK for _ in value.split("\n")))


class Masked:
    """A text that can be edited with its secrets hidden behind numbered placeholders."""

    def __init__(self, text: str) -> None:
        self._values: dict[str, str] = {}
        self.text = replace_secrets(text, self._hide)

    def _hide(self, value: str) -> str:
        placeholder = f"••••{len(self._values) + 1}••••"
        self._values[placeholder] = value
        return placeholder

    def unmask(self, edited: str) -> str:
        return PLACEHOLDER.sub(lambda match: self._values.get(match[0], match[0]), edited)
