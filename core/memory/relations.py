"""Entries that repeat, replace or contradict each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from enum import Enum, auto

from msgspec import Struct

from trimtab.core.domain.memory import Entry
from trimtab.core.memory import cues
from trimtab.core.memory.cues import either
from trimtab.core.memory.gist import Gist, gist
from trimtab.core.text.diff import hunks
from trimtab.core.text.words import fold, has_cjk

_CHANGED = either(
    """now no_longer no_more anymore replaces? replaced supersedes? switched moved migrated changed updated?
    correction raised lowered tightened took_over is_gone
    retired dropped discontinued closed has_left given_up since""",
    "改[发用为成到走在]? 换成 换到 换用 现在 现已 不再 停用 弃用 迁[移到] 转到 更新为 更正",
)
_RETIRED = re.compile(
    r"(?:no more|no longer(?: uses?| using)?|instead of|replace[sd]|(?:moved|switched|migrated)(?: away)? (?:from|off)"
    r"|has left|given up|took over[^.]{0,40} from|不再用?)\s*(?P<after>[^.,;()，。；]{2,40})"
    r"|(?P<before>[^.,;:()，。；：]{2,40}?)\s*(?:(?:is|are|was|has been) )?"
    r"(?:gone|retired|dropped|closed|discontinued|decommissioned|已?停用|已?弃用)",
    re.IGNORECASE,
)
_FIRM = either("never must don't do_not always", "不要 必须 不得 禁止")
_SETTING = re.compile(r"^(.{6,60}?)(?: is (called |named )?|: |是|：)(\S{2,30}?)[.。]?$")
_PARTNERS = 40  # per entry, so that a huge file is not compared pair by pair
_COMMON = 200


class Bond(Enum):
    DUPLICATE = auto()
    SUPERSEDED = auto()
    CONFLICT = auto()


class Relation(Struct, frozen=True):
    """`entry` repeats `other`, is replaced by it, or disagrees with it."""

    bond: Bond
    entry: Entry
    other: Entry


def relations(entries: Sequence[Entry]) -> Iterator[Relation]:
    """Every relation, for entries given in file order. A conflict comes once for each side."""
    gists = [gist(entry.text) for entry in entries]
    for i, j in _candidates(gists):
        first, second, a, b = entries[i], entries[j], gists[i], gists[j]
        if _plain(first.text) == _plain(second.text):
            yield Relation(Bond.DUPLICATE, second, first)
        elif first.target is second.target and _supersedes(second.text, b, first.text, a):
            yield Relation(Bond.SUPERSEDED, first, second)
        elif _disagree(a, b) or _set_differently(first.text, second.text):
            yield Relation(Bond.CONFLICT, first, second)
            yield Relation(Bond.CONFLICT, second, first)
        else:
            ways = [
                (second, first, _repeated(b, a, second.text)),
                (first, second, _repeated(a, b, first.text)),
            ]
            entry, other, share = max(ways, key=lambda way: way[2])
            if share:
                yield Relation(Bond.DUPLICATE, entry, other)


def _plain(text: str) -> str:
    return (
        " ".join(text.split()).rstrip(".。")
        if re.search(r"[/`_]|\s-", text)
        else " ".join(fold(text).split()).rstrip(".。")
    )


def _candidates(gists: Sequence[Gist]) -> Iterator[tuple[int, int]]:
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for j, current in enumerate(gists):
        keys = sorted(current.terms | current.numbers)
        shared = Counter(i for key in keys for i in holders[key][-_COMMON:])
        yield from ((i, j) for i in sorted(i for i, _ in shared.most_common(_PARTNERS)))
        for key in keys:
            holders[key].append(j)


def _opposed(a: Gist, b: Gist) -> bool:
    """Whether what they share is negated in one only, or stands the other way round."""
    shared = a.terms & b.terms
    if bool(a.negated & shared) != bool(b.negated & shared):
        return True
    if any((side in a.sides - b.sides) and (side ^ 1 in b.sides - a.sides) for side in range(6)):
        return True
    if len(a.words) == len(b.words) and a.terms == b.terms:
        moved = [index for index, (one, other) in enumerate(zip(a.words, b.words, strict=True)) if one != other]
        if len(moved) == 2:  # "A backs up to B" and "B backs up to A"
            return True
    if a.terms == b.terms and a.numbers == b.numbers and a.words == b.words and a.figures != b.figures:
        return True
    return any(_swapped(*a.pivots[pivot], *b.pivots[pivot]) for pivot in a.pivots.keys() & b.pivots.keys())


def _swapped(left: Set[str], right: Set[str], other_left: Set[str], other_right: Set[str]) -> bool:
    return bool((left - right) & (other_right - other_left) and (right - left) & (other_left - other_right))


def _disagree(a: Gist, b: Gist) -> bool:
    if a.terms != b.terms or not a.terms:
        return False
    return _opposed(a, b) or (len(a.numbers - b.numbers) == 1 and len(b.numbers - a.numbers) == 1)


def _set_differently(first: str, second: str) -> bool:
    """As in "Default editor is vim" and "Default editor is helix"."""
    a, b = _SETTING.match(first), _SETTING.match(second)
    if not (a and b) or fold(a[1]) != fold(b[1]) or (len(gist(a[1]).terms) < 2 and not (a[2] and b[2])):
        return False
    return gist(a[3]).terms != gist(b[3]).terms


def _repeated(entry: Gist, survivor: Gist, text: str) -> float:
    """The share of the entry that the survivor says too, or 0 if the entry is no duplicate of it."""
    shared, extra = entry.terms & survivor.terms, entry.terms - survivor.terms
    if len(shared) < 2 or _opposed(entry, survivor):
        return 0
    if not (entry.numbers <= survivor.numbers and entry.literals <= survivor.literals):
        return 0
    if {6, 7} & (entry.sides - survivor.sides):
        return 0
    if (entry.foreign or survivor.foreign) and entry.terms != survivor.terms and not has_cjk(text):
        return 0
    share = len(shared) / len(entry.terms)
    if not extra:
        # "Run the tests" is not repeated by "Run the tests in Docker on Fridays": that one is narrower.
        return share if len(shared) >= 4 or len(survivor.terms) <= len(shared) + (len(shared) > 2) else 0
    names = {term for name in re.findall(r"(?<=[a-z,] )[A-Z]\w+", text) for term in gist(name).terms}
    if names & extra or _one_pattern(entry, survivor):
        return 0
    enough = 0.5 if has_cjk(text) else 0.55
    return share if share >= enough and len(shared) >= (6 if has_cjk(text) else 4) else 0


def _one_pattern(a: Gist, b: Gist) -> bool:
    """Whether one is the other with a word swapped or added: the same form for another fact."""
    changes = list(hunks(a.words, b.words))
    moved = {word for change in changes for word in a.words[change.start : change.end]} & b.terms
    return len(changes) <= 2 and not moved


def _supersedes(later: str, new: Gist, earlier: str, old: Gist) -> bool:
    if not _CHANGED.search(later) or not old.terms or len(old.terms) > (30 if has_cjk(earlier) else 16):
        return False
    shared = old.terms & new.terms
    if _FIRM.search(earlier) or (cues.NEGATION.search(earlier) and old.terms != shared):
        return False
    retired = {term for match in _RETIRED.finditer(later) for term in gist(match["after"] or match["before"]).terms}
    names = {term for name in re.findall(r"(?<=[\w,:→] )[A-Z]\w+", earlier) for term in gist(name).terms}
    mostly_about_it = len(shared) * 4 >= len(old.terms) and (shared - retired or retired & names)
    if retired & old.terms and mostly_about_it and not _CHANGED.search(earlier):
        return True
    same_subject = old.words[:2] == new.words[:2] and len(shared) >= len(old.terms) * 0.5
    same_measure = len(shared) >= 3 and len(shared) >= len(old.terms) * 0.5 and old.words[0] in new.terms
    new_figures = bool(old.numbers and new.numbers) and not old.numbers <= new.numbers
    new_value = len(old.terms - shared) <= 2 and bool(old.terms - shared) and not old.numbers
    return (new_figures and (same_subject or same_measure or old.terms == shared)) or (same_subject and new_value)
