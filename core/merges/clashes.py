"""Where two skills that are to be merged disagree."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from rapidfuzz import fuzz, process

from trimtab.core.memory.facts import numbers
from trimtab.core.merges.recency import is_newer
from trimtab.core.merges.warnings import BAN, warns
from trimtab.core.safety.display import excerpt
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.outline import line_key
from trimtab.core.skills.package import Package
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import terms

_ALIKE = 85  # per cent, of two lines that say one thing with different values
_FEWEST_TERMS = 3
_MOST_LINES = 2000
_BANNED = lazy_regex(
    r"\W*(?:(?:use|using|run|call)\b|使用|用|运行)((?:(?![,;:.]\s| - )[^，；：。(（—])+)", re.IGNORECASE
)


class Clash(Struct, frozen=True):
    """`newer` is the name of the skill that was written later, if that is known."""

    survivor: str
    survivor_says: str
    absorbed: str
    absorbed_says: str
    newer: str | None

    def __str__(self) -> str:
        first, second = (f"{name} (newer)" if name == self.newer else name for name in (self.survivor, self.absorbed))
        own, other = excerpt(self.survivor_says, 120), excerpt(self.absorbed_says, 120)
        return f"{first} says “{own}”, but {second} says “{other}”."


def find_clashes(survivor: Package, absorbed: Package) -> list[Clash]:
    """One forbids what the other does, or they have one line with different numbers or the opposite sense."""
    a, b = survivor.skill, absorbed.skill
    newer = a.name if is_newer(a, b) else b.name if is_newer(b, a) else None
    ours, theirs = _lines(survivor), _lines(absorbed)
    only_ours, only_theirs = _without(ours, theirs), _without(theirs, ours)
    pairs = [
        *((done, ban) for ban, done in _forbidden(only_theirs, only_ours)),
        *_forbidden(only_ours, only_theirs),
        *_reworded(only_ours, only_theirs),
    ]
    return [Clash(a.name, own, b.name, other, newer) for own, other in dict.fromkeys(pairs)]


def _lines(package: Package) -> list[str]:
    lines = (line_key(line) for line in parse_skill(package.text).body.split("\n") if not line.lstrip().startswith("#"))
    return list(dict.fromkeys(line for line in lines if terms(line)))[:_MOST_LINES]


def _without(lines: Sequence[str], others: Sequence[str]) -> list[str]:
    shared = set(others)
    return [line for line in lines if line not in shared]


def _forbidden(banning: Sequence[str], doing: Sequence[str]) -> Iterator[tuple[str, str]]:
    """A ban on using something, and the first line of the other skill that uses it without a warning."""
    for line in banning:
        ban = BAN.search(line)
        banned = _BANNED.match(line, ban.end()) if ban else None
        if banned and (thing := set(terms(banned[1]))):
            versions = {word for word in thing if re.fullmatch(r"v\d+", word)}
            uses = [other for other in doing if (versions or thing) <= set(terms(other))]
            if uses and not any(map(warns, uses)):
                yield line, uses[0]


def _reworded(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[str, str]]:
    for line in theirs:
        match = process.extractOne(line, ours, scorer=fuzz.ratio, score_cutoff=_ALIKE)
        if match and len(terms(line)) >= _FEWEST_TERMS:
            own, other = set(numbers(match[0])), set(numbers(line))
            other_numbers = own - other and other - own and _words(line) == _words(match[0])
            if other_numbers or bool(BAN.search(line)) != bool(BAN.search(match[0])):
                yield match[0], line


def _words(line: str) -> set[str]:
    return set(terms(re.sub(r"\d+", "", line)))
