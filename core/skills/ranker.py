"""Which line of a skills index fits a request best, by shared words. A stand-in for the model's choice."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from heapq import nsmallest

from trimtab.core.domain.skills import Skill
from trimtab.core.text.words import terms


class Ranker:
    """`index` has each skill's description as the model sees it, by its name."""

    def __init__(self, index: Mapping[str, str]) -> None:
        self._postings: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
        for name, description in index.items():
            counts = _term_counts(f"{name} {description}")
            for term, times in counts.items():
                self._postings[term].append((name, (1 + math.log(times)) / len(counts) ** 0.25))
        self._size = len(index)

    @classmethod
    def of(cls, skills: Iterable[Skill]) -> "Ranker":
        return cls({skill.name: skill.index.description for skill in skills})

    def first(self, request: str) -> set[str]:
        """The names that fit best: several if they tie, and none if no line shares a word with the request."""
        scores = self._scores(request)
        best = max(scores.values(), default=0)
        return {name for name, score in scores.items() if math.isclose(score, best)}

    def ranking(self, request: str, limit: int) -> list[tuple[str, float]]:
        """The names that fit best, with their scores."""
        return nsmallest(limit, self._scores(request).items(), key=lambda pair: (-pair[1], pair[0]))

    def _scores(self, request: str) -> dict[str, float]:
        scores: defaultdict[str, float] = defaultdict(float)
        for term in _term_counts(request):
            lines = self._postings.get(term, ())
            for name, weight in lines:
                scores[name] += weight * math.log(1 + self._size / len(lines))
        return scores


@lru_cache(maxsize=60_000)
def _term_counts(text: str) -> Counter[str]:
    return Counter(terms(text))
