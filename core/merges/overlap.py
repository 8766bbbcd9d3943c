"""Whether two skills do the same job, and why.

Similar wording is not enough: two skills made from one template are worded alike and do different jobs. So a
pair is also asked whether each talks about what the other says that it is for. Rival tools, and different jobs in one
project, pass that test too. What gives them away is a word in one's name that the other has little to say about.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import Any

import numpy as np

from trimtab.core.merges.search_process import Score, SearchedSkill
from trimtab.core.merges.skill_terms import ASCII_BIT, Profile, TermIds
from trimtab.core.safety.secrets import mask
from trimtab.core.text.words import CJK, fold, has_cjk, stem, terms

# The score from which a pair is suggested. Short texts have fewer chances to share a word, so less is asked.
_SAME_JOB_LONG, SAME_JOB_SHORT = 0.34, 0.2
_LONG, _SHORT = 450, 150  # terms
_PLAINLY_ALIKE = 1.45  # times that score. Short of it, the names must agree as well
_HUGE = 2000  # terms. Two skills of this length share many words, whatever their jobs
_OFTEN, _SELDOM = 3, 1 / 3  # a skill's own subject is a word that it uses often, and the other a third as often

_TEMPLATED = 0.2  # share of three-word runs in common
_NEAR_COPY = 0.8
_COVERED = 0.6
_SIBLING_PENALTY = 0.25
# A job and its reverse are described in the same words.
_REVERSES = """backup/restore dump/restore import/export upload/download encrypt/decrypt encode/decode
    compress/decompress compress/extract pack/unpack install/uninstall mount/unmount start/stop enable/disable
    add/remove create/delete push/pull send/receive read/write deploy/rollback onboard/offboard upgrade/downgrade
    split/merge setup/teardown"""


def threshold(length: Any, other_lengths: Any) -> Any:
    """The score from which skills of these lengths do one job. The second may be an array."""
    return np.interp(np.sqrt(length * other_lengths), (_SHORT, _LONG), (SAME_JOB_SHORT, _SAME_JOB_LONG))


def shared_runs(*bodies: Sequence[int]) -> float:
    """The share of the shorter body's three-word runs that the other has too."""
    runs_a, runs_b = ({*zip(body, body[1:], body[2:], strict=False)} for body in bodies)
    return len(runs_a & runs_b) / max(min(len(runs_a), len(runs_b)), 1)


class Judge:
    def __init__(self, rarity: Callable[[int], float], ids: TermIds) -> None:
        self._rarity, self._ids = cache(rarity), ids
        self._reverses = [[ids[stem(word)] for word in pair.split("/")] for pair in _REVERSES.split()]

    def score(
        self, first: SearchedSkill, second: SearchedSkill, a: Profile, b: Profile, similarity: float, copied: float
    ) -> Score:
        a_covered, b_covered = self._coverage(a, b), self._coverage(b, a)
        most, least = max(a_covered, b_covered), min(a_covered, b_covered)
        siblings = copied >= _TEMPLATED and (
            (most < 0.85 and min(_own_subjects(a, b), _own_subjects(b, a)) >= 2)
            or (most < _COVERED and copied < _NEAR_COPY)
        )
        only_a, only_b = {*a.name} - {*b.name}, {*b.name} - {*a.name}
        reverse = any(
            (do in only_a and undo in only_b) or (undo in only_a and do in only_b) for do, undo in self._reverses
        )
        siblings |= reverse
        # An umbrella covers the narrow skill and not the reverse, so the better direction counts for more.
        agreement = 0.65 * most + 0.35 * least
        score = similarity * (_SIBLING_PENALTY if siblings else 0.4 + 0.6 * max(agreement, copied))
        alike = float(score / threshold(a.length, b.length))
        apart = _difference(first, second, a, b, alike) if alike >= 1 and copied < _NEAR_COPY else None
        same_job = alike >= 1 and not siblings and not apart
        topic = "" if siblings or copied >= _NEAR_COPY else self._topic(first, second, a, b)
        if reverse:
            reason = "One does the reverse of the other."
        elif siblings:
            reason = "Made from one template, for different jobs."
        elif copied >= _NEAR_COPY:
            reason = f"Near-copies: {copied:.0%} of the shorter one's wording is in the other."
        elif apart:
            reason = f"Related{f' by {topic}' if topic else ''}, but {apart}."
        elif not same_job:
            reason = f"Related at most{f', by {topic}' if topic else ''}."
        elif most - least > 0.2 and (a.length - b.length) * (b_covered - a_covered) > 0:
            narrow, broad = (first, second) if a_covered > b_covered else (second, first)
            reason = f"{broad.name} covers what {narrow.name} is for{f': {topic}' if topic else ''}."
        else:
            how = "two languages" if a.cjk != b.cjk else "other words" if copied < _TEMPLATED else "much the same words"
            reason = f"They describe the same job in {how}{f': both are about {topic}' if topic else ''}."
        return Score(first.position, second.position, min(score, 1), same_job, reason)

    def _coverage(self, a: Profile, b: Profile) -> float:
        """How much of a's name and description b talks about. Words that a's body repeats weigh most."""
        total = found = 0.0
        for term in a.purpose:
            if a.cjk == b.cjk or term & ASCII_BIT:
                count = a.count(term)
                weight = self._rarity(term) * math.log(1 + count) ** 1.5 * (2 if term in a.name else 1)
                total += weight
                found += weight * min(1, math.sqrt(b.count(term) / min(count, 3)))
        return found / total if total else 0

    def _topic(self, first: SearchedSkill, second: SearchedSkill, a: Profile, b: Profile) -> str:
        """The telling words that both use, spelled as in their names and descriptions. None is part of a secret."""
        about_a, about_b = fold(mask(first.description)), fold(mask(second.description))
        said = re.findall(r"[a-z][a-z0-9]+", f"{fold(first.name)} {fold(second.name)} {about_a} {about_b}")
        spelled = {stem(word): word for word in reversed(said)}
        shared = {
            term: self._rarity(term_id) * math.log(1 + min(a.count(term_id), b.count(term_id)))
            for term in terms(f"{first.name} {about_a} {second.name} {about_b}")
            if (term_id := self._ids[term]) in a.purpose or term_id in b.purpose
        }
        # Two characters side by side need not be a word, so CJK is quoted in whole stretches that both have.
        stretches = _common_stretches(about_a, about_b)
        telling = (term for term, weight in Counter(shared).most_common(8) if weight)
        words = [spelled.get(t) if t.isascii() else next((run for run in stretches if t in run), None) for t in telling]
        return ", ".join([*dict.fromkeys(filter(None, words))][:4])


def _difference(first: SearchedSkill, second: SearchedSkill, a: Profile, b: Profile, alike: float) -> str | None:
    """Why two skills that are worded alike may still have different jobs."""
    owners = [skill.name for skill, own, other in ((first, a, b), (second, b, a)) if _is_named_apart(own, other)]
    if len(owners) == 2 and alike < 2:
        return "each is named for something that the other hardly mentions"
    if alike >= _PLAINLY_ALIKE or min(a.length, b.length) < _SHORT or a.cjk != b.cjk:
        return None
    if owners:
        return f"{owners[0]} is named for something that the other hardly mentions"
    if min(a.length, b.length) > _HUGE:
        return "both are long enough to hold jobs of their own"
    by_chance = min(a.length, b.length) >= _LONG and {*a.name}.isdisjoint(b.name)
    return "their names have nothing in common" if by_chance else None


def _is_named_apart(a: Profile, b: Profile) -> bool:
    mentions = ((a.purpose[term][1], b.count(term)) for term in {*a.name} - {*b.name})
    return any(own >= _OFTEN and other < own * _SELDOM for own, other in mentions)


def _own_subjects(a: Profile, b: Profile) -> int:
    """How often a's body mentions something that its name or description is about and b never names."""
    return sum(in_body for term, (_, in_body) in a.purpose.items() if not b.count(term))


def _common_stretches(first: str, second: str) -> list[str]:
    if not (has_cjk(first) and has_cjk(second)):
        return []
    blocks = SequenceMatcher(None, first[:200], second[:200]).get_matching_blocks()
    return [run for block in blocks for run in re.findall(f"[{CJK}]{{2,}}", first[block.a : block.a + block.size])]
