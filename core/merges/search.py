"""Score skills against each other, redoing only what the changes since the last search can have affected.

The cache says which pairs are worth scoring. Their scores are always worked out afresh, because any change to a
home moves the weight of every term a little.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.merges.overlap import SAME_JOB_SHORT, Judge, shared_runs, threshold
from trimtab.core.merges.search_process import Score, SearchedSkill
from trimtab.core.merges.similarity import Array, Similarity
from trimtab.core.merges.skill_terms import Profile, TermIds, profile_of
from trimtab.core.text.cache import Cache, Revision, is_settled
from trimtab.core.text.files import read_text

_NEIGHBOURS = 8  # a skill is paired with its nearest ones only
_SPARE_NEIGHBOURS = 4  # are kept as well, in case the order shifts
_MARGIN = 0.04  # a pair this far under its threshold is kept as well, in case it rises
_MAX_DRIFT = 0.03  # of a skill's norm, past which its neighbours are looked for again
_MAX_CHANGED = 0.1  # the share of skills that may change before all are compared again
_WORTH_A_LOOK = 0.15
_STRIDE = 200  # skills or pairs between reports of progress


class _IndexedSkill(Struct, array_like=True, gc=False):
    revision: Revision  # empty if the file may have changed since without getting another
    profile: Profile
    norm: float = 0  # of its vector, when its neighbours were found
    neighbours: dict[bytes, float | None] = {}  # by folder, each with their share of copied wording, if that is known


class _Index(Struct):
    skills: dict[bytes, _IndexedSkill] = {}  # by folder
    changes: int = 0  # since all skills were last compared


class Search:
    """With no `at_least`, it finds the pairs that do one job. Otherwise it finds that many or more, however weak."""

    def __init__(self, skills: Sequence[SearchedSkill], at_least: int, progress: Callable[[float], None]) -> None:
        self._skills, self._at_least, self._progress = list(skills), at_least, progress
        self._term_ids = TermIds()
        self._bodies: dict[bytes, list[int]] = {}

    def run(self, cache: Cache | None) -> list[Score]:
        index = (cache and cache.load("terms", _Index)) or _Index()
        changed = self._update_profiles(index)
        if len(self._skills) < 2:
            return []
        self._entries = [index.skills[skill.folder] for skill in self._skills]
        self._lengths = np.array([entry.profile.length for entry in self._entries])
        self._similarity = Similarity([entry.profile for entry in self._entries])
        self._per_skill = _NEIGHBOURS + 4 * self._at_least // len(self._skills)
        index.changes += len(changed)
        if self._at_least or index.changes > _MAX_CHANGED * len(self._skills):
            index.changes, rows = 0, list(range(len(self._skills)))
        else:
            rows = self._affected_by(changed)
        for done, (row, similarities) in enumerate(self._similarity.against_all(rows)):
            self._report(done, len(rows), 0.5, 0.9)
            self._entries[row].norm = self._similarity.norms[row]
            self._entries[row].neighbours = {self._skills[n].folder: None for n in self._nearest(row, similarities)}
        scores = self._scores()
        if cache and not self._at_least:
            cache.store("terms", index)
        return scores

    def _update_profiles(self, index: _Index) -> set[bytes]:
        """Read the skills that are new or edited. Returns their folders, and those of the skills that are gone."""
        known, index.skills = index.skills, {}
        changed = set(known)
        for done, skill in enumerate(self._skills):
            if (entry := known.get(skill.folder)) and entry.revision and entry.revision == skill.revision:
                index.skills[skill.folder] = entry
                changed.discard(skill.folder)
                continue
            self._report(done, len(self._skills), 0, 0.5)
            revision = skill.revision if is_settled(skill.revision) else ()
            if profile := self._read(skill):
                index.skills[skill.folder] = _IndexedSkill(revision, profile)
                changed.add(skill.folder)
        self._skills = [skill for skill in self._skills if skill.folder in index.skills]
        return changed

    def _read(self, skill: SearchedSkill) -> Profile | None:
        with suppress(Unreadable):  # the snapshot reports it
            if (source := read_text(Path(os.fsdecode(skill.folder), SKILL_FILE))) is not None:
                profile, self._bodies[skill.folder] = profile_of(skill.name, source, self._term_ids)
                return profile
        return None

    def _affected_by(self, changed: set[bytes]) -> list[int]:
        """The skills whose vectors have moved, and those that had or may now have one of them as a neighbour."""
        norms = self._similarity.norms
        drifted = [abs(norm - e.norm) > _MAX_DRIFT * e.norm for norm, e in zip(norms, self._entries, strict=True)]
        moved = [row for row, skill in enumerate(self._skills) if skill.folder in changed or drifted[row]]
        folders = changed | {self._skills[row].folder for row in moved}
        affected = np.array([not folders.isdisjoint(entry.neighbours) for entry in self._entries])
        paired = np.array([bool(entry.neighbours) for entry in self._entries])
        for row, similarities in self._similarity.against_all(moved):
            floors = np.where(paired, SAME_JOB_SHORT, threshold(self._lengths[row], self._lengths))
            affected |= similarities >= floors - _MARGIN
        return sorted({*moved, *np.flatnonzero(affected).tolist()})

    def _nearest(self, row: int, similarities: Array) -> list[int]:
        """The skills that could do this one's job, and any that could keep those from being among its nearest."""
        near = np.flatnonzero(similarities >= (0 if self._at_least else SAME_JOB_SHORT - _MARGIN))
        if not self._at_least:
            floors = threshold(self._lengths[row], self._lengths[near]) - _MARGIN
            near = near[similarities[near] >= floors[similarities[near] >= floors].min(initial=np.inf)]
        return sorted(near[np.argsort(-similarities[near], kind="stable")[: self._per_skill + _SPARE_NEIGHBOURS]])

    def _scores(self) -> list[Score]:
        rows = {skill.folder: row for row, skill in enumerate(self._skills)}
        close: dict[tuple[int, int], float] = {}
        for row, entry in enumerate(self._entries):
            if others := sorted(rows[folder] for folder in entry.neighbours):
                similarities = self._similarity.between(row, others).round(12)
                for n in np.argsort(-similarities, kind="stable")[: self._per_skill]:
                    close[min(row, others[n]), max(row, others[n])] = float(similarities[n])
        if self._at_least:
            ranked = sorted(close, key=close.__getitem__, reverse=True)
            pairs = [pair for n, pair in enumerate(ranked) if close[pair] >= _WORTH_A_LOOK or n < 3 * self._at_least]
        else:  # a pair's score is never above its similarity
            pairs = [(a, b) for a, b in close if close[a, b] >= threshold(self._lengths[a], self._lengths[b])]
        judge, scores = Judge(self._similarity.rarity, self._term_ids), []
        for done, (a, b) in enumerate(sorted(pairs)):
            self._report(done, len(pairs), 0.9, 1)
            copied = self._copied(a, b) if close[a, b] >= SAME_JOB_SHORT else 0
            profiles = self._entries[a].profile, self._entries[b].profile
            scores.append(judge.score(self._skills[a], self._skills[b], *profiles, close[a, b], copied))
        return [score for score in scores if self._at_least or score.same_job]

    def _copied(self, a: int, b: int) -> float:
        """Word order is not cached, so this reads both skills unless it was worked out before."""
        owner, neighbour = (a, b) if self._skills[b].folder in self._entries[a].neighbours else (b, a)
        known, folder = self._entries[owner].neighbours, self._skills[neighbour].folder
        if known[folder] is None:
            skills = self._skills[a], self._skills[b]
            if all(skill.folder in self._bodies or self._read(skill) for skill in skills):
                known[folder] = shared_runs(*(self._bodies[skill.folder] for skill in skills))
        return known[folder] or 0

    def _report(self, done: int, total: int, start: float, end: float) -> None:
        if done % _STRIDE == _STRIDE - 1:
            self._progress(start + (end - start) * done / total)
