"""Find a known secret again, also where nothing says that it is one."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence

from trimtab.core.safety.keywords import Span
from trimtab.core.safety.secret_labels import KEY, PASSWORD
from trimtab.core.safety.secret_shapes import is_distinct, stands_alone
from trimtab.core.safety.secrets import MASK, find_secrets
from trimtab.core.text.patterns import lazy_regex

_LABELLED = lazy_regex(rf"(?:{PASSWORD}|{KEY})\W{{0,3}}[:=：]\W{{0,4}}\Z", re.IGNORECASE)


def occurrences(text: str, spellings: Collection[str]) -> list[Span]:
    """In order. A longer secret that starts with this one is another secret."""
    if not any(spelling in text for spelling in spellings):
        return []
    found = [(secret.start, secret.end) for secret in find_secrets(text)]
    bare = (span for span in _beside(found, text, spellings) if stands_alone(text, span[0], text[slice(*span)]))
    return sorted([*(span for span in found if text[slice(*span)] in spellings), *bare])


def replaced(text: str, spans: Sequence[Span], replacement: str) -> str:
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    return replacement.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def values_in(texts: Iterable[str]) -> set[str]:
    return {text[secret.start : secret.end] for text in texts for secret in find_secrets(text)}


def without_repeats(text: str, values: Collection[str]) -> str:
    """Mask these values where no rule would. Where one does, the text is left for the usual, reversible mask."""
    found = [(secret.start, secret.end) for secret in find_secrets(text)]
    return replaced(text, list(_beside(found, text, values)), MASK)


def _beside(found: Sequence[Span], text: str, values: Collection[str]) -> Iterator[Span]:
    """The places that overlap none of those that were found. A value that is not distinct must follow a label."""
    present = sorted((value for value in values if value in text), key=len, reverse=True)
    for match in re.finditer("|".join(map(re.escape, present)), text) if present else ():
        last = bisect_left(found, (match.end(), 0)) - 1
        means_it = is_distinct(match[0]) or _LABELLED.search(text, max(match.start() - 40, 0), match.start())
        if means_it and (last < 0 or found[last][1] <= match.start()):
            yield match.span()
