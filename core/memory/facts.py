"""The parts of a text that can be checked exactly: its literals, its numbers and its words."""

import re
from functools import lru_cache

from msgspec import Struct

from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import CJK, CJK_PARTICLES, fold, terms

_LITERAL = lazy_regex(
    r"`[^`\n]{1,400}`"
    r"|\b[a-z][a-z0-9]{1,15}://[!#-&*-;=?-~<>]{1,400}"  # an address
    r"|(?<![\w/.~)\]>])(?:~|\.{1,2}|\$\w{1,40})/[\w.~/<>*{}$-]{1,300}"
    r"|(?<![^\s(:=,;'\"`])/[\w.][\w.~/<>*{}-]{1,300}|(?<![\w/.~)\]>])/[\w.-]{1,60}/[\w.~/<>*{}-]{0,300}"
    r"|\b[A-Z]:[\\/][\w.\\/~-]{0,300}"
    r"|(?<![\w-])--?[a-z][\w-]{0,60}"  # a flag
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64}){1,8}"
    r"|\b\d{1,3}(?:\.\d{1,3}){3}\b|(?<!\w)#[0-9A-Fa-f]{6}\b"
    r"|(?<![\w.-])(?:[\w-]{1,80}\.){1,8}[a-z][a-z0-9]{1,9}\b(?<!e\.g)"  # a file or a host
    r"|(?<!\w)\.[a-z]{2,20}\b|\b[A-Za-z][A-Za-z0-9]{0,60}_\w{1,80}"
    r"|\b(?=[A-Za-z]{0,40}\d)(?=\d{0,40}[A-Za-z])[A-Za-z0-9]{8,200}\b",  # an id
    re.ASCII,
)
_NUMBER = lazy_regex(r"(?:19|20)\d\d-\d\d-\d\d|\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.:]\d+)*")
_LIST_MARK = lazy_regex(
    r"(?<![^\s:：;；])(?<!\d:)(?:\(\d{1,2}\)|\d{1,2}\)|\d{1,2}\.(?= [^\d\s])(?<![a-z] \d\.)(?<![a-z] \d\d\.))"
)
_SPELLED = {
    word: str(number)
    for series in ("one two three four five six seven eight nine ten eleven twelve".split(), "一二三四五六七八九十")  # noqa: SIM905
    for number, word in enumerate(series, 1)
} | {"twice": "2", "两": "2", "once": "1", "twenty": "20", "thirty": "30", "sixty": "60", "half": "50"}
# Each group holds the spellings of one unit.
_UNIT = lazy_regex(
    r"(\d+(?:[.,:]\d+)*) ?-?(?:(ms|milliseconds?|毫秒)|(s|secs?|seconds?|秒)|(mins?|minutes?|分钟)|(h|hrs?|hours?|小时)"
    r"|(d|days?|天)|(wks?|weeks?|周)|(mo|months?|个月)|(yrs?|years?|年)|(kb)|(mb)|(gb)|(tb)|(am)|(pm)|(%|percent))(?![a-z])",
    re.IGNORECASE,
)
_UNSPACED = lazy_regex(f"[{CJK}]+")
_PREFIX = 4  # letters that a word shares with its short form


@lru_cache(maxsize=8192)
def literals(text: str) -> tuple[str, ...]:
    """Commands, paths, addresses, flags and identifiers, in order."""
    found = (match.strip("`").rstrip(".,;:") for match in _LITERAL.findall(text))
    return tuple(dict.fromkeys(filter(None, found)))


@lru_cache(maxsize=8192)
def numbers(text: str) -> tuple[str, ...]:
    """The numbers of the text in order, without those that only count the items of a list."""
    return tuple(dict.fromkeys(map(_plain_number, _NUMBER.findall(_LIST_MARK.sub(" ", text)))))


def values_in(text: str) -> tuple[str, ...]:
    """The text's literals, then the numbers outside them."""
    return literals(text) + numbers(without_literals(text))


def word_count(text: str) -> float:
    """How many content words the text has."""
    return Words(frozenset()).count(text)[1]


def all_numbers(text: str) -> set[str]:
    """Every number of the text, however it is written: in a literal, as part of a date, or as a word."""
    found = {*map(_plain_number, _NUMBER.findall(text)), *numbers(without_literals(text))}
    found |= {piece.lstrip("0") for number in found if "-" in number for piece in number.split("-")}
    return found | {_SPELLED[word] for word in re.findall(r"[a-z]+|.", text.lower()) if word in _SPELLED}


def units(text: str) -> set[tuple[str, int]]:
    """Each number that has a unit of time or size, with that unit."""
    return {(_plain_number(match[1]), match.lastindex or 0) for match in _UNIT.finditer(text)}


def without_literals(text: str) -> str:
    return _LITERAL.sub(" ", text)


def _plain_number(number: str) -> str:
    return re.sub(r"^0+(?=\d)", "", number.replace(",", ""))


class Words(Struct, frozen=True):
    """The words of one text, in which those of another can be looked up."""

    known: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Words":
        found = terms(text)
        singles = (run for run in _UNSPACED.findall(text) if len(run) == 1)
        return cls(frozenset([*found, *singles, *(f"{term[:_PREFIX]}*" for term in found if len(term) >= _PREFIX)]))

    def has(self, term: str) -> bool:
        """A short form matches too: `config` stands for `configuration`."""
        return term in self.known or (len(term) >= _PREFIX and term.isalpha() and f"{term[:_PREFIX]}*" in self.known)

    def count(self, text: str) -> tuple[float, float]:
        """How many of the text's words are here, and how many it has.

        Where words are not spaced, a character is half a word, and is here if it is here with a neighbour.
        """
        spaced = {term for term in terms(_UNSPACED.sub(" ", text)) if not term.isdigit()}
        here, total = float(sum(map(self.has, spaced))), float(len(spaced))
        for run in _UNSPACED.findall(CJK_PARTICLES.sub(" ", fold(text))):
            pairs = [run[index : index + 2] in self.known for index in range(len(run) - 1)]
            here += sum(before or after for before, after in zip([False, *pairs], [*pairs, False], strict=True)) / 2
            total += len(run) / 2 if pairs else 0
        return here, total

    def share(self, text: str) -> float:
        here, total = self.count(text)
        return here / total if total else 1.0
