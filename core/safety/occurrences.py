"""Find a known secret again, also where nothing says that it is one."""

import re
from collections.abc import Collection, Iterable, Iterator

from trimtab.core.safety.keywords import Span
from trimtab.core.safety.secret_shapes import randomness
from trimtab.core.safety.secrets import MASK, find_secrets


def is_distinct(value: str) -> bool:
    """Whether the value means the secret wherever it stands. A word or a short number has other meanings."""
    return len(value) >= (14 if value.isalpha() or value.isdecimal() else 8)


def occurrences(text: str, spellings: Collection[str]) -> list[Span]:
    """In order. A longer secret that starts with this one is another secret."""
    if not any(spelling in text for spelling in spellings):
        return []
    found = [(secret.start, secret.end) for secret in find_secrets(text)]
    own = [(start, end) for start, end in found if text[start:end] in spellings]
    for start, end in _unlabelled(text, spellings):
        inside_another = any(low <= start and end <= high for low, high in found)
        if not inside_another and not any(low < end and start < high for low, high in own):
            own.append((start, end))
    return sorted(own)


def replaced(text: str, spans: Iterable[Span], replacement: str) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def values_in(texts: Iterable[str]) -> set[str]:
    return {text[secret.start : secret.end] for text in texts for secret in find_secrets(text)}


def without_repeats(text: str, values: Collection[str]) -> str:
    """Mask these values where no rule would. Where one does, the text is left for the usual, reversible mask."""
    found = [(secret.start, secret.end) for secret in find_secrets(text)]
    bare = (
        span for span in occurrences(text, values) if not any(low < span[1] and span[0] < high for low, high in found)
    )
    return replaced(text, bare, MASK)


def _unlabelled(text: str, spellings: Collection[str]) -> Iterator[Span]:
    for value in sorted(filter(is_distinct, spellings), key=len, reverse=True):
        for match in re.finditer(rf"{re.escape(value)}(?![-_]?[A-Za-z0-9])", text):
            before = text[max(match.start() - 3, 0) : match.start()]
            if randomness(value) or re.search(r"(?:^|[^A-Za-z0-9]|\\[nrt]| -p)\Z", before):
                yield match.span()
