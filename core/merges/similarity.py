"""TF-IDF cosines between all skills, in blocks so that memory stays flat."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from trimtab.core.merges.terms import Profile

_BLOCK = 256
_DENSE_TERMS = 500
_WHOLE_SHARE = 0.7  # the rest is name and description
_UNSEEN_SKILLS = 10  # keeps rarity meaningful in a home of two or three


class Rarity:
    """How much it says about a pair that both use a term."""

    def __init__(self, documents: Sequence[Mapping[str, int]]) -> None:
        self.holders = Counter(chain.from_iterable(documents))
        self._size = len(documents)

    def __call__(self, term: str) -> float:
        return math.log((self._size + _UNSEEN_SKILLS) / (self.holders[term] + 1))

    def lone_share(self) -> float:
        """A word that one skill alone uses is mostly its author's style, the more surely the larger the home."""
        return 0.2 + 0.8 * math.exp(-self._size / 15)


def nearest(profiles: Sequence[Profile], per_skill: int) -> Iterator[tuple[int, int, float]]:
    """Each skill's closest others, with a similarity from 0 to 1. A pair may come twice."""
    whole = _vectors([profile.whole for profile in profiles], discount_lone=True)
    head = _vectors([profile.head for profile in profiles], discount_lone=False)
    cjk = np.array([profile.cjk for profile in profiles])
    # Skills in different scripts can share only their commands and names, so only those are compared.
    latin = (
        _vectors([{t: n for t, n in p.whole.items() if t.isascii()} for p in profiles], True) if cjk.any() else whole
    )
    keep = min(per_skill, len(profiles) - 1)
    for start in range(0, len(profiles), _BLOCK):
        rows = slice(start, start + _BLOCK)
        block = _WHOLE_SHARE * whole.against_all(rows) + (1 - _WHOLE_SHARE) * head.against_all(rows)
        if cjk.any():
            across = _WHOLE_SHARE * latin.against_all(rows)
            block = np.where(cjk[rows, None] != cjk[None, :], np.maximum(block, across), block)
        for offset, row in enumerate(block):
            row[start + offset] = -1
            for other in np.argpartition(-row, keep)[:keep]:
                yield start + offset, int(other), float(row[other])


class _Vectors:
    """The terms that most skills have are nearly all of the work, and multiply far faster as a dense matrix."""

    def __init__(self, matrix: csr_array) -> None:
        by_spread = np.argsort(-np.bincount(matrix.indices, minlength=matrix.shape[1]), kind="stable")
        self._common, self._rare = matrix[:, by_spread[:_DENSE_TERMS]].toarray(), matrix[:, by_spread[_DENSE_TERMS:]]
        self._rare_by_term = self._rare.T.tocsr()

    def against_all(self, rows: slice) -> NDArray[np.float64]:
        return np.asarray(self._common[rows] @ self._common.T + (self._rare[rows] @ self._rare_by_term).toarray())


def _vectors(documents: Sequence[Mapping[str, int]], discount_lone: bool) -> _Vectors:
    rarity = Rarity(documents)
    columns = {term: index for index, term in enumerate(rarity.holders)}
    lone = rarity.lone_share() if discount_lone else 1
    weights = np.array([rarity(term) * (lone if holders == 1 else 1) for term, holders in rarity.holders.items()])
    indices = np.fromiter(map(columns.__getitem__, chain.from_iterable(documents)), np.int32)
    counts = np.fromiter(chain.from_iterable(document.values() for document in documents), np.float64)
    sizes = [len(document) for document in documents]
    values = (1 + np.log(counts)) * weights[indices]
    norms = np.sqrt(np.bincount(np.repeat(np.arange(len(sizes)), sizes), values**2, len(sizes)))
    values /= np.repeat(norms, sizes)
    return _Vectors(csr_array((values, indices, np.cumsum([0, *sizes])), shape=(len(documents), max(len(columns), 1))))
