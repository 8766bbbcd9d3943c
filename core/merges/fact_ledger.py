"""Which commands, paths, numbers and warnings of the sources are in a merged skill that was written afresh."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from trimtab.core.memory.facts import all_numbers, literals, numbers, units, without_literals
from trimtab.core.merges.warnings import BAN, banned_words, warnings_in, warns
from trimtab.core.skills.description import INLINE_SHELL
from trimtab.core.skills.outline import Section, Unit, outline
from trimtab.core.text.markdown import introduces
from trimtab.core.text.words import count, terms

_SAME_WORDS = 0.6  # the share of a sentence's words that a rewording of it has
_COMMENT = r"(?:^|\s)(?:#|//)\s.*"
_STEPS = 30  # a new number up to this, with no unit, only counts steps


class Facts(Struct, frozen=True):
    values: frozenset[str] = frozenset()  # lines of code, and the commands, paths and numbers in prose
    warnings: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.values or self.warnings)


class FactLedger(Struct, frozen=True):
    facts: Facts
    missing: Facts
    invented: tuple[str, ...]

    def __str__(self) -> str:
        values, warnings = len(self.facts.values), len(self.facts.warnings)
        text = f"Its text has {values - len(self.missing.values):,} of {values:,} commands, paths and numbers"
        text += " (the rest go to a reference file)" if self.missing.values else ""
        text += f", and {warnings - len(self.missing.warnings):,} of {count(warnings, 'warning')}" if warnings else ""
        return text + (" (the rest are put back)." if self.missing.warnings else ".")


class Wording:
    """A text, for asking what it says."""

    def __init__(self, body: str) -> None:
        self._text, self._numbers, sections = _flat(body), all_numbers(body), outline(body)
        self._sections = [set(terms(" ".join([s.title, *(unit.key for unit in s.units)]))) for s in sections]
        placed = ((unit, section) for section in sections for unit in section.units)
        self._units = [  # the words of each, and those that it forbids
            (words := set(terms(unit.key)), words if BAN.search(section.title) else banned_words(unit.key, lists=True))
            for unit, section in placed
            if not unit.code
        ]

    def lacks(self, facts: Facts) -> Facts:
        values = (value for value in facts.values if not self._has_value(value))
        return Facts(
            frozenset(values), frozenset(text for text in facts.warnings if not self._has_warning(text, facts.warnings))
        )

    def says(self, unit: Unit, section: Section) -> bool:
        """Whether it has every fact of the unit, and most of its words in one section."""
        own = set(terms(unit.key))
        has_words = _is_fenced(unit) or introduces(unit.key) or any(_covers(words, own) for words in self._sections)
        return has_words and not self.lacks(facts_in(unit, section))

    def _has_value(self, value: str) -> bool:
        if value in self._numbers or value.isdecimal():
            return value in self._numbers
        return re.search(rf"(?<![A-Za-z0-9]){re.escape(_flat(value))}(?![A-Za-z0-9])", self._text) is not None

    def _has_warning(self, sentence: str, all_warnings: Iterable[str]) -> bool:
        """A ban must still forbid the same thing. Any warning needs a word that sets it apart from those like it."""
        if warns(sentence) and _flat(sentence) in self._text:
            return True
        own = set(terms(BAN.sub(" ", sentence)))
        banned = banned_words(sentence) if warns(sentence) else own  # otherwise its heading forbids it
        twins = [words for other in all_warnings if _covers(words := set(terms(other)), own) and own - words]
        return any(
            (_covers(forbidden, banned) if banned else _covers(words, own))
            and all(words & (own - twin) for twin in twins)
            for words, forbidden in self._units
        )


def facts_in(unit: Unit, section: Section) -> Facts:
    if _is_fenced(unit):
        lines = (re.sub(_COMMENT, "", line).strip() for line in unit.lines[1:])
        return Facts(frozenset(_flat(line) for line in lines if terms(line)))
    values = (*INLINE_SHELL.findall(unit.key), *literals(unit.key), *numbers(without_literals(unit.key)))
    return Facts(frozenset(values), frozenset(warnings_in(unit, section)))


def check_facts(sources: Sequence[str], body: str) -> FactLedger:
    """`sources` and `body` are Markdown without frontmatter."""
    known = "\n\n".join(sources)
    facts, new = _all_facts(sources), Wording(known).lacks(Facts(_all_facts([body]).values | {*_asides(body)})).values
    invented = [value for value in new if not (value.isdecimal() and int(value) <= _STEPS)]
    invented += [number for number, _ in units(body) if number not in all_numbers(known)]
    return FactLedger(facts, Wording(body).lacks(facts), tuple(sorted(set(invented))))


def _all_facts(bodies: Sequence[str]) -> Facts:
    found = [facts_in(unit, section) for body in bodies for section in outline(body) for unit in section.units]
    return Facts(
        frozenset().union(*(each.values for each in found)), frozenset().union(*(each.warnings for each in found))
    )


def _asides(body: str) -> Iterator[str]:
    """The commands and paths in headings and in comments. They may be left out, but none may be made up."""
    yield from INLINE_SHELL.findall(body)
    for section in outline(body):
        code = (line for unit in section.units if _is_fenced(unit) for line in unit.lines)
        for text in (section.title, *(comment for line in code for comment in re.findall(_COMMENT, line))):
            yield from literals(text)


def _is_fenced(unit: Unit) -> bool:
    return unit.code and unit.lines[0].lstrip().startswith(("```", "~~~"))


def _covers(words: set[str], own: set[str]) -> bool:
    return len(own & words) >= _SAME_WORDS * len(own)


def _flat(text: str) -> str:
    """Without differences of spacing, or of where a command is broken over lines."""
    return " ".join(word for word in text.split() if word != "\\")
