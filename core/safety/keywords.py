"""Find the few lines of a text on which a slow pattern could match."""

from bisect import bisect_right
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Generic, TypeVar

from ahocorasick_rs import AhoCorasick

Key = TypeVar("Key", bound=Hashable)
Span = tuple[int, int]


class Keywords(Generic[Key]):
    """Several lists of words, which are all searched for in one pass."""

    def __init__(self, lists: Mapping[Key, Collection[str]]) -> None:
        self._owners: dict[str, list[Key]] = {}
        for key, words in lists.items():
            for word in words:
                self._owners.setdefault(word, []).append(key)

    @cached_property
    def _automaton(self) -> AhoCorasick:
        return AhoCorasick(list(self._owners))

    def positions(self, text: str) -> dict[Key, list[int]]:
        """For each list that has a word in the text, where those words start, in order."""
        owners, found = list(self._owners.values()), dict[Key, list[int]]()
        encodable = text if text.isascii() else text.encode(errors="replace").decode()
        for word, start, _ in self._automaton.find_matches_as_indexes(encodable, overlapping=True):
            for key in owners[word]:
                found.setdefault(key, []).append(start)
        return {key: sorted(set(starts)) for key, starts in found.items()}


class Lines:
    """Where each line of a text starts."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._length = len(text)

    def number(self, position: int) -> int:
        """Counted from 1."""
        return bisect_right(self._starts, min(max(position, 0), self._length))

    def span(self, first: int, last: int) -> Span:
        """From the start of one line to the end of another, without its line break."""
        return self._starts[first - 1], self._starts[min(last, len(self._starts) - 1)] - 1

    def around(self, spans: Iterable[Span]) -> Iterator[Span]:
        """The whole lines that these spans touch. They come in order, and those that overlap become one."""
        start = end = -1
        for low, high in spans:
            if high <= end:
                continue
            low, high = self.span(self.number(low), self.number(high))
            if low > end:
                if end >= 0:
                    yield start, end
                start = low
            end = high
        if end >= 0:
            yield start, end
