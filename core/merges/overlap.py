"""Whether two skills do the same job, and why.

Similar wording is not enough: two skills made from one template are worded alike and do different jobs. So a
pair is also asked whether each talks about what the other says that it is for.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from trimtab.core.domain.skills import Skill
from trimtab.core.merges.groups import Pair
from trimtab.core.merges.similarity import Rarity, nearest
from trimtab.core.merges.terms import Profile
from trimtab.core.text.words import CJK, fold, has_cjk, stem

# The score from which a pair is suggested. Short texts have fewer chances to share a word, so less is asked.
_SAME_JOB_LONG, _SAME_JOB_SHORT = 0.34, 0.2
_LONG, _SHORT = 450, 150  # terms

_NEIGHBOURS = 8
_WORTH_A_LOOK = 0.15
_TEMPLATED = 0.2  # share of three-word runs in common
_NEAR_COPY = 0.8
_COVERED = 0.6
_SIBLING_PENALTY = 0.25
_STRIDE = 1000  # pairs between reports of progress
# A job and its reverse are described in the same words.
_REVERSES = """backup/restore dump/restore import/export upload/download encrypt/decrypt encode/decode
    compress/decompress compress/extract pack/unpack install/uninstall mount/unmount start/stop enable/disable
    add/remove create/delete push/pull send/receive read/write deploy/rollback onboard/offboard upgrade/downgrade
    split/merge setup/teardown"""
_REVERSE_STEMS = [tuple(map(stem, pair.split("/"))) for pair in _REVERSES.split()]


def score_pairs(
    skills: Sequence[Skill], profiles: Sequence[Profile], at_least: int, progress: Callable[[float], None]
) -> list[Pair]:
    """The pairs worth a look, best first, and weaker ones as well if it takes them to make `at_least`."""
    if len(skills) < 2:
        return []
    per_skill = _NEIGHBOURS + 4 * at_least // len(skills)
    close = {}
    for done, (i, j, similarity) in enumerate(nearest(profiles, per_skill), 1):
        close[min(i, j), max(i, j)] = similarity
        if done % _STRIDE == 0:
            progress(i / len(skills) / 2)
    ranked = sorted(close.items(), key=lambda entry: -entry[1])
    ranked = [entry for rank, entry in enumerate(ranked) if entry[1] >= _WORTH_A_LOOK or rank < 3 * at_least]
    rarity = Rarity([profile.whole for profile in profiles])
    pairs = []
    for done, ((i, j), similarity) in enumerate(ranked, 1):
        pairs.append(_judge(skills[i], skills[j], profiles[i], profiles[j], similarity, rarity))
        if done % _STRIDE == 0:
            progress((1 + done / len(ranked)) / 2)
    return sorted(pairs, key=lambda pair: (-pair.score, pair.a.path, pair.b.path))


def _judge(first: Skill, second: Skill, a: Profile, b: Profile, similarity: float, rarity: Rarity) -> Pair:
    a_covered, b_covered = _coverage(a, b, rarity), _coverage(b, a, rarity)
    most, least = max(a_covered, b_covered), min(a_covered, b_covered)
    copied = _shared_runs(a, b) if similarity >= _SAME_JOB_SHORT else 0
    siblings = copied >= _TEMPLATED and (
        (most < 0.85 and min(_own_subjects(a, b), _own_subjects(b, a)) >= 2)
        or (most < _COVERED and copied < _NEAR_COPY)
    )
    only_a, only_b = a.name - b.name, b.name - a.name
    reverse = any((x in only_a and y in only_b) or (y in only_a and x in only_b) for x, y in _REVERSE_STEMS)
    siblings |= reverse
    # An umbrella covers the narrow skill and not the reverse, so the better direction counts for more.
    agreement = 0.65 * most + 0.35 * least
    score = similarity * (_SIBLING_PENALTY if siblings else 0.4 + 0.6 * max(agreement, copied))
    same_job = score >= _threshold(a, b) and not siblings
    topic = _topic(first, second, a, b, rarity)
    if reverse:
        reason = "One does the reverse of the other."
    elif siblings:
        reason = "Made from one template, for different jobs."
    elif copied >= _NEAR_COPY:
        reason = f"Near-copies: {copied:.0%} of the shorter one's wording is in the other."
    elif not same_job:
        reason = f"Related at most{f', by {topic}' if topic else ''}."
    elif most - least > 0.2 and (len(a.body) - len(b.body)) * (b_covered - a_covered) > 0:
        narrow, broad = (first, second) if a_covered > b_covered else (second, first)
        reason = f"{broad.name} covers what {narrow.name} is for{f': {topic}' if topic else ''}."
    else:
        how = "two languages" if a.cjk != b.cjk else "other words" if copied < _TEMPLATED else "much the same words"
        reason = f"One job in {how}{f': both are about {topic}' if topic else ''}."
    return Pair(first, second, min(score, 1), same_job, reason)


def _threshold(a: Profile, b: Profile) -> float:
    length = math.sqrt(len(a.body) * len(b.body))
    longness = min(max((length - _SHORT) / (_LONG - _SHORT), 0), 1)
    return _SAME_JOB_SHORT + longness * (_SAME_JOB_LONG - _SAME_JOB_SHORT)


def _coverage(one: Profile, other: Profile, rarity: Rarity) -> float:
    """How much of one's name and description the other talks about. Words that its body repeats weigh most."""
    total = found = 0.0
    for term in one.head:
        if one.cjk == other.cjk or term.isascii():
            weight = rarity(term) * math.log(1 + one.whole[term]) ** 1.5 * (2 if term in one.name else 1)
            total += weight
            found += weight * min(1, math.sqrt(other.whole[term] / min(one.whole[term], 3)))
    return found / total if total else 0


def _own_subjects(one: Profile, other: Profile) -> int:
    """How often one's body mentions something that its name or description is about and the other never names."""
    return sum(one.body.count(term) for term in one.head if term not in other.whole)


def _shared_runs(a: Profile, b: Profile) -> float:
    runs_a, runs_b = ({*zip(body, body[1:], body[2:], strict=False)} for body in (a.body, b.body))
    return len(runs_a & runs_b) / max(min(len(runs_a), len(runs_b)), 1)


def _topic(first: Skill, second: Skill, a: Profile, b: Profile, rarity: Rarity) -> str:
    """The telling words that both use, spelled as in their names and descriptions."""
    said = fold(f"{first.name} {second.name} {first.description} {second.description}")
    spelled = {stem(word): word for word in reversed(re.findall(r"[a-z][a-z0-9]+", said))}
    shared = Counter({term: rarity(term) * math.log(1 + min(a.whole[term], b.whole[term])) for term in a.head | b.head})
    words = [
        spelled.get(term, term)
        for term, weight in shared.most_common(8)
        if weight and (term in spelled or not term.isascii())
    ]
    # Two characters side by side need not be a word, so CJK is quoted in whole stretches that both have.
    stretches = _common_stretches(fold(first.description), fold(second.description))
    words = [word if word.isascii() else next((run for run in stretches if word in run), "") for word in words]
    return ", ".join([*dict.fromkeys(filter(None, words))][:4])


def _common_stretches(one: str, other: str) -> list[str]:
    if not (has_cjk(one) and has_cjk(other)):
        return []
    blocks = SequenceMatcher(None, one[:200], other[:200]).get_matching_blocks()
    return [run for block in blocks for run in re.findall(f"[{CJK}]{{2,}}", one[block.a : block.a + block.size])]
