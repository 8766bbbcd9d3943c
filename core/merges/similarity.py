"""TF-IDF cosines between skills."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trimtab.core.merges.skill_terms import ASCII_BIT, Profile

Array = NDArray[Any]

_BLOCK = 256  # rows multiplied at once, so that memory stays flat
_FEW_ROWS = 32  # are quicker to multiply one by one than to build an index for
_DENSE_TERMS = 1000
_WHOLE_SHARE = 0.7  # the rest is name and description
_UNSEEN_SKILLS = 10  # keeps rarity meaningful in a home of two or three


class _Vectors:
    """A sparse matrix with a row of unit length for each skill, and a column for each term."""

    def __init__(self, sizes: Sequence[int], columns: Array, weights: Array) -> None:
        self._size, self._width = len(sizes), columns.max(initial=0) + 1
        self._starts = [0, *np.cumsum(sizes).tolist()]
        self._sizes, self._columns = np.array(sizes), columns
        self.norms = np.sqrt(self._row_sums(weights**2))
        self._values = weights / np.repeat(np.where(self.norms, self.norms, 1), sizes)

    def cosines(self, row: int, others: Sequence[int]) -> Array:
        vector = self._vector(row)
        return np.array([vector[self._columns[span]] @ self._values[span] for span in map(self._span, others)])

    def against_all(self, rows: Sequence[int], indexed: bool) -> Array:
        """The cosines of these rows with every row. With the index they are faster, and good to six digits."""
        if not indexed:
            return np.array([self._row_sums(self._vector(row).take(self._columns) * self._values) for row in rows])
        dense, starts, counts, holders, values = self._index
        block: Array = dense[rows] @ dense.T
        for cosines, span in zip(block, map(self._span, rows), strict=True):
            columns = self._columns[span]
            sizes = counts[columns]
            entries = np.repeat(starts[columns] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
            cosines += np.bincount(holders[entries], values[entries] * np.repeat(self._values[span], sizes), self._size)
        return block

    @cached_property
    def _index(self) -> tuple[Array, ...]:
        """The commonest terms, which are nearly all of the work, as a dense matrix. The rest are listed by term."""
        rows = np.repeat(np.arange(self._size), self._sizes)
        counts = np.bincount(self._columns, minlength=self._width)
        ranks = np.argsort(np.argsort(-counts))
        common = (ranks < _DENSE_TERMS)[self._columns]
        dense = np.zeros((self._size, min(_DENSE_TERMS, self._width)), np.float32)
        dense[rows[common], ranks[self._columns[common]]] = self._values[common]
        counts[ranks < _DENSE_TERMS] = 0
        rare = np.flatnonzero(~common)[np.argsort(self._columns[~common])]
        return dense, np.cumsum(counts) - counts, counts, rows[rare], self._values[rare]

    def _row_sums(self, entries: Array) -> Array:
        sums, filled = np.zeros(self._size), np.flatnonzero(self._sizes)
        sums[filled] = np.add.reduceat(entries, (np.cumsum(self._sizes) - self._sizes)[filled])
        return sums

    def _span(self, row: int) -> slice:
        return slice(self._starts[row], self._starts[row + 1])

    def _vector(self, row: int) -> Array:
        vector = np.zeros(self._width)
        vector[self._columns[self._span(row)]] = self._values[self._span(row)]
        return vector


class Similarity:
    """How alike any two skills are, from 0 to 1. A skill is known by its position among the profiles."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._cjk = np.array([profile.cjk for profile in profiles])
        ids = np.frombuffer(b"".join(profile.term_ids for profile in profiles), np.uint32)
        counts = np.frombuffer(b"".join(profile.term_counts for profile in profiles), np.uint32)
        sizes = [len(profile.term_ids) // ids.itemsize for profile in profiles]
        self._terms, holders = np.unique(ids, return_counts=True)
        self._rarities = np.log((len(profiles) + _UNSEEN_SKILLS) / (holders + 1))
        # A word that one skill alone uses is mostly its author's style, the more surely the larger the home.
        discounts = np.where(holders == 1, 0.2 + 0.8 * math.exp(-len(profiles) / 15), 1)
        columns = self._terms.searchsorted(ids)
        weights = (1 + np.log(counts)) * (self._rarities * discounts)[columns]
        self._whole = _Vectors(sizes, columns, weights)
        # Skills in different scripts can share only their commands and names, so only those are compared.
        self._ascii = _Vectors(sizes, columns, weights * (ids & ASCII_BIT)) if self._cjk.any() else None

        stated = [term for profile in profiles for term in profile.purpose]
        counts = np.array([count for profile in profiles for count, _ in profile.purpose.values()])
        _, columns, holders = np.unique(stated, return_inverse=True, return_counts=True)
        weights = (1 + np.log(counts)) * np.log((len(profiles) + _UNSEEN_SKILLS) / (holders + 1))[columns]
        self._purpose = _Vectors([len(profile.purpose) for profile in profiles], columns, weights)
        self.norms: list[float] = (self._whole.norms * self._purpose.norms).tolist()

    def rarity(self, term: int) -> float:
        """How much it says about a pair that both use this term."""
        return float(self._rarities[self._terms.searchsorted(np.uint32(term))])

    def between(self, row: int, others: Sequence[int]) -> Array:
        return self._blend(lambda vectors: vectors.cosines(row, others), self._cjk[row] != self._cjk[others])

    def against_all(self, rows: Sequence[int]) -> Iterator[tuple[int, Array]]:
        """Each of these skills with its similarity to every skill, to five digits. That to itself is -1."""
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            cosines = partial(_Vectors.against_all, rows=block, indexed=len(rows) > _FEW_ROWS)
            similarities = self._blend(cosines, self._cjk[block, None] != self._cjk).round(5)
            similarities[range(len(block)), block] = -1
            yield from zip(block, similarities, strict=True)

    def _blend(self, cosines: Callable[[_Vectors], Array], scripts_differ: Array) -> Array:
        blend = _WHOLE_SHARE * cosines(self._whole) + (1 - _WHOLE_SHARE) * cosines(self._purpose)
        if self._ascii and scripts_differ.any():
            return np.where(scripts_differ, np.maximum(blend, _WHOLE_SHARE * cosines(self._ascii)), blend)
        return blend
