"""Find and mask credentials."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache

from msgspec import Struct

from trimtab.core.safety.keywords import Keywords, Lines, Span
from trimtab.core.safety.secret_context import is_lookalike, may_be_an_example
from trimtab.core.safety.secret_labels import LABELS, Label
from trimtab.core.safety.secret_rules import HARMLESS_LABEL, RULES, SecretRule
from trimtab.core.safety.secret_shapes import is_distinct, stands_alone
from trimtab.core.text.files import digest

MASK = "••••••••"
ERASED = "••••0••••"  # where `history forget` took a secret out
PLACEHOLDER = re.compile(r"••••\d*••••")
_UNMISTAKABLE = ("private key", "provider key", "bot token")  # whatever stands around them
_TYPED_BY_PEOPLE = ("password", "login")
_REST_OF_LINE = r"(?:[^\w\n]{0,6}(?:is|是)?[^\w\n]{0,3}\n(?:\r?\n)?)?.{0,600}"
_REACH = 200  # characters, within which a value starts after its label
_SHORT = 1000  # characters
_LABELS_OF = {rule: tuple(label for label in LABELS if label.pattern in rule.pattern) for rule in RULES}
_KEYWORDS = Keywords[object](
    {label: label.words for label in LABELS} | {rule: rule.words.split("|") for rule in RULES if rule.words}
)


class Secret(Struct, frozen=True):
    """One that is not `sure` may be only an example, or only look like a secret. It is masked all the same."""

    start: int
    end: int
    rule: str
    sure: bool = True


def secret_id(value: str) -> str:
    """The same wherever the value is, and however its lines end."""
    return digest(f"secret value\n{''.join(value.split())}".encode(errors="replace"))[:8]


@cache
def _compiled(pattern: str, flags: int = re.IGNORECASE | re.MULTILINE) -> re.Pattern[str]:
    return re.compile(pattern, flags)


class _Search:
    """Tries each rule only where it could match: at its labels, or on the lines that have what it needs."""

    def __init__(self, text: str) -> None:
        self._text, self._lines = text, Lines(text)
        self._starts = _KEYWORDS.positions(text.replace("İ", "i").lower())  # no other letter grows in lower case
        self._labelled = cache(self._after_labels)

    def secrets(self, rule: SecretRule) -> Iterator[Secret]:
        if labels := _LABELS_OF[rule]:
            spans = (span for label in labels for span in self._labelled(label, rule.needs))
            matches = (_compiled(rule.pattern).match(self._text, *span) for span in spans)
            yield from filter(None, (_secret_in(match, rule) for match in matches if match))
            return
        for position, end in self._lines_for(rule):
            while match := _compiled(rule.pattern).search(self._text, position, end):
                if secret := _secret_in(match, rule):
                    yield secret
                position = match.end() if secret else match.start() + 1

    def _after_labels(self, label: Label, needs: str) -> list[Span]:
        """The rest of each label's line. One that ends its line may have its value on the next."""
        if needs:
            return [
                span for span in self._labelled(label, "") if self._has(needs, span[0], min(span[1], span[0] + _REACH))
            ]
        starts = self._starts.get(label, ())
        found = (_compiled(label.pattern + _REST_OF_LINE).match(self._text, start) for start in starts)
        return [match.span() for match in found if match]

    def _lines_for(self, rule: SecretRule) -> Iterable[Span]:
        if not rule.words:
            return self._lines.around(match.span() for match in _compiled(rule.needs, 0).finditer(self._text))
        lines = self._lines.around((start, start) for start in self._starts.get(rule, ()))
        return (span for span in lines if self._has(rule.needs, *span))

    def _has(self, needs: str, start: int, end: int) -> bool:
        return bool(_compiled(needs, 0).search(self._text, start, end))


def _value_of(match: re.Match[str], rule: SecretRule) -> str:
    """The whole of a password that has spaces or punctuation, but not the Markdown, or the rest of a URL, after it."""
    text, start, value = match.string, match.start("value"), match["value"]
    before = text[max(start - _REACH, 0) : start].rpartition("\n")[2]
    if "**" in value and before.count("**") % 2:
        value = value.partition("**")[0]
    elif re.search(r"[?&]\w+=$", before):
        value = value.partition("&")[0]
    elif rule.name in _TYPED_BY_PEOPLE and rule.accepts(value):
        is_quoted = before[-1:] in tuple("\"'`") and before.count(before[-1]) % 2
        rest = rf"[^\n{before[-1]}]{{1,40}}(?={before[-1]})" if is_quoted else r"[;,|][A-Za-z;,|]*\d[\w;,|!#%*]*(?!\S)"
        if more := _compiled(rest).match(text, start + len(value)):
            value += more[0]
    return re.sub(r"&#x?[0-9A-F]+$|(?:\\[nr])+$", "", value).rstrip(".:\r\n ")


def _secret_in(match: re.Match[str], rule: SecretRule) -> Secret | None:
    text, start, value = match.string, match.start("value"), _value_of(match, rule)
    end = start + len(value)
    if (
        not (value and (rule.accepts(value) or (len(value) > len(match["value"]))))
        or _compiled(HARMLESS_LABEL, re.IGNORECASE).search(text, max(match.start(), start - 24), start)
        or (rule.name == "login" and "://" in text[max(start - _REACH, 0) : start].rpartition(" ")[2])  # in a URL
        or (rule.name not in _UNMISTAKABLE and is_lookalike(text, start, end))
    ):
        return None
    return Secret(start, end, rule.name, rule.sure and not may_be_an_example(text, start, end))


def _search(text: str, rules: Iterable[SecretRule] = RULES) -> tuple[Secret, ...]:
    search = _Search(text)
    found = [secret for rule in rules for secret in search.secrets(rule)]
    disjoint = _disjoint(found)
    return tuple(_disjoint([*disjoint, *_repeats(text, disjoint)]))


def _repeats(text: str, found: Sequence[Secret]) -> Iterator[Secret]:
    """A value that has a label in one place may have none in the next."""
    known = {text[secret.start : secret.end]: secret for secret in found if secret.sure}
    if values := {value: [value] for value in known if is_distinct(value) and value.isprintable()}:
        for value, starts in Keywords(values).positions(text).items():
            places = (start for start in starts if stands_alone(text, start, value))
            yield from (Secret(start, start + len(value), known[value].rule) for start in places)


def _disjoint(found: Iterable[Secret]) -> list[Secret]:
    disjoint: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, -secret.end, not secret.sure)):
        if not disjoint or secret.start >= disjoint[-1].end:
            disjoint.append(secret)
    return disjoint


_in_short_text, _in_long_text = lru_cache(4096)(_search), lru_cache(32)(_search)  # a cache keeps its texts in memory


def find_secrets(text: str) -> tuple[Secret, ...]:
    """Return the secrets in order, with no overlaps."""
    return _in_short_text(text) if len(text) < _SHORT else _in_long_text(text)


def has_secret(text: str) -> bool:
    return bool(find_secrets(text))


def replace_secrets(text: str, replacement: Callable[[str], str]) -> str:
    return _replaced(text, find_secrets(text), replacement)


def _replaced(text: str, secrets: Sequence[Secret], replacement: Callable[[str], str]) -> str:
    parts, end = [], len(text)
    for secret in reversed(secrets):
        parts += [text[secret.end : end], replacement(text[secret.start : secret.end])]
        end = secret.start
    return text[:end] + "".join(reversed(parts))


def mask(text: str) -> str:
    """Hide the secrets in the text, and keep its line count."""
    return with_masks(text, find_secrets(text))


def with_masks(text: str, secrets: Sequence[Secret]) -> str:
    return _replaced(text, secrets, lambda value: "\n".join(MASK for _ in value.split("\n")))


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
