"""Find and mask credentials."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import groupby

from msgspec import Struct

from trimtab.core.safety.secret_rules import LABELS, NAMES_A_THING, NOT_SECRET, RULES, WORTH_READING, SecretRule

MASK = "••••••••"
ERASED = "••••0••••"  # where `history forget` took a secret out
PLACEHOLDER = re.compile(r"••••\d*••••")
_LABELLED = [(rule, {label for label in LABELS if label in rule.pattern}) for rule in RULES]


class Secret(Struct, frozen=True):
    start: int
    end: int
    rule: str


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


def _rules_for(text: str, start: int, end: int) -> Iterator[SecretRule]:
    """Most rules need a label, and are neither compiled nor run without one."""
    present = {label for label in LABELS if _compiled(label).search(text, start, end)}
    return (rule for rule, labels in _LABELLED if not labels or not present.isdisjoint(labels))


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """The runs of lines that could hold a secret."""
    position = 0
    for worth, lines in groupby(text.splitlines(keepends=True), lambda line: bool(_worth_reading().search(line))):
        start, position = position, position + sum(map(len, lines))
        if worth:
            yield start, position


@lru_cache(maxsize=1)
def _worth_reading() -> re.Pattern[str]:
    return re.compile(WORTH_READING, re.IGNORECASE)


def _matches(rule: SecretRule, pattern: re.Pattern[str], text: str, position: int, end: int) -> Iterator[Secret]:
    while match := pattern.search(text, position, end):
        value, start = match["value"].rstrip(".:\r\n "), match.start("value")
        if text.endswith("**", 0, start):
            value = value.removesuffix("**")
        labelled_harmless = NOT_SECRET.search(text, max(match.start(), start - 24), start)
        in_address = rule.name == "login" and "://" in text[max(start - 200, 0) : start].rpartition(" ")[2]
        stock = text.endswith(f"://{value}:", 0, start)  # as in postgres://postgres:postgres@
        an_id = NAMES_A_THING.search(text, max(start - 24, 0), start)
        if rule.accepts(value) and not (labelled_harmless or in_address or stock or an_id):
            yield Secret(start, start + len(value), rule.name)
            position = match.end()
        else:
            position = match.start() + 1


@lru_cache(maxsize=4096)
def find_secrets(text: str) -> tuple[Secret, ...]:
    """The secrets in `text`, in order and not overlapping."""
    found = [
        secret
        for start, end in _stretches(text)
        for rule in _rules_for(text, start, end)
        for secret in _matches(rule, _compiled(rule.pattern), text, start, end)
    ]
    apart: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, -secret.end)):
        if not apart or secret.start >= apart[-1].end:
            apart.append(secret)
    return tuple(apart)


def has_secret(text: str) -> bool:
    return bool(find_secrets(text))


def replace_secrets(text: str, stand_in: Callable[[str], str]) -> str:
    for secret in reversed(find_secrets(text)):
        text = text[: secret.start] + stand_in(text[secret.start : secret.end]) + text[secret.end :]
    return text


def mask(text: str) -> str:
    """The text with its secrets hidden and its line count unchanged."""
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
