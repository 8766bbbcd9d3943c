"""Find the skills that do the same job."""

import os
from collections.abc import Callable, Sequence

from msgspec import Struct

from trimtab.core.changes.decisions import Decisions
from trimtab.core.domain.skills import Skill
from trimtab.core.merges.groups import Group, Pair, group_pairs
from trimtab.core.merges.search_process import Score, SearchedSkill, search
from trimtab.core.text.cache import WORTH_KEEPING, Cache, is_settled
from trimtab.core.text.files import digest


class _Scores(Struct, frozen=True):
    signature: str
    pairs: list[Score]


class OverlapFinder:
    """Reuses its scores between calls and between processes, until a skill changes."""

    def __init__(self, cache: Cache | None = None, progress: Callable[[float], None] = lambda share: None) -> None:
        self._cache, self._progress = cache, progress
        self._scores = (cache and cache.load("overlaps", _Scores)) or _Scores("", [])

    def best(self, skills: Sequence[Skill], limit: int) -> list[Pair]:
        """The most alike pairs of live skills, whatever their score or owner."""
        return self._pairs(skills, limit)[:limit]

    def suggested(self, skills: Sequence[Skill], decisions: Decisions) -> list[Pair]:
        """Pairs that do one job, of which at least one skill is the operator's."""
        return [
            pair
            for pair in self._pairs(skills, 0)
            if pair.same_job
            and not (pair.a.file.problem or pair.b.file.problem)
            and (pair.a.origin.owned or pair.b.origin.owned)
            and not decisions.keeps_apart(pair.a.path, pair.b.path)
        ]

    def groups(self, skills: Sequence[Skill], decisions: Decisions) -> list[Group]:
        return group_pairs(self.suggested(skills, decisions), decisions.keeps_apart, {skill.key for skill in skills})

    def _pairs(self, skills: Sequence[Skill], at_least: int) -> list[Pair]:
        live = [skill for skill in skills if skill.live]
        signature = digest(ascii((at_least, [(skill.key, skill.file.revision) for skill in live])).encode())
        if self._scores.signature != signature:
            settled = all(is_settled(skill.file.revision) for skill in live if skill.file.revision)
            searched = [
                SearchedSkill(position, os.fsencode(skill.key), skill.name, skill.description, skill.file.revision)
                for position, skill in enumerate(live)
            ]
            scores = search(searched, at_least, self._cache, self._progress)
            scores.sort(key=lambda pair: (-pair.score, live[pair.a].path, live[pair.b].path))
            self._scores = _Scores(signature, scores)
            if self._cache and settled and len(live) >= WORTH_KEEPING:
                self._cache.store("overlaps", self._scores)
        return [Pair(live[pair.a], live[pair.b], pair.score, pair.same_job, pair.reason) for pair in self._scores.pairs]
