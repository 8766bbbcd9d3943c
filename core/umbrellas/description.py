"""An umbrella's description, from its members' own words. It is all that tells the model that they are there."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import zip_longest

from trimtab.core.domain.skills import LONG_SKILL_CHARS, MAX_DESCRIPTION, SKILL_FILE, Skill
from trimtab.core.safety.secrets import mask
from trimtab.core.skills.description import fault_in
from trimtab.core.skills.when_to_use import without_when_to_use
from trimtab.core.text.files import plain, text_or_nothing
from trimtab.core.text.stop_words import STOP_WORDS
from trimtab.core.text.words import CJK, WORD, fold, stem, terms

_GENERIC_WORDS = """add advanced agent ai analysis api app assistant audit auto automated automation basic best build
    check cli config configuration content create custom daily data debug debugging dev development edit expert find
    fix framework generate generation get guide helper integration kit local make manage management manager mode
    monthly multi new operations ops pattern pipeline pitfall practice pro process project quick report review run self
    service set setup simple skill smart system task template tool toolkit troubleshooting update util utility weekly
    workflow write"""
_GENERIC = frozenset(map(stem, _GENERIC_WORDS.split()))
_WORD = rf"[{CJK}]+|{WORD}"
_LONGEST_WORD = 20
_LEAST_ROOM = 60
_OPENING = 70  # characters of each member's description, where the host shows that much
_RECURRING = 4  # a word of the description that the skill has less often than this is incidental


def name_words(name: str) -> list[str]:
    return re.findall(_WORD, fold(name))


def is_generic(word: str) -> bool:
    """Whether a word of a name says what kind of skill it is, rather than what the skill is about."""
    return len(word) < 2 or word in STOP_WORDS or stem(word) in _GENERIC or bool(re.fullmatch(r"v?\d+", word))


class Describer:
    """`skills` are all of the home's, against which a word counts as rare or common."""

    def __init__(self, skills: Sequence[Skill], index_view: Callable[[str], str]) -> None:
        listed = (skill for skill in skills if skill.index.cost)
        self._spread = Counter(term for s in listed for term in set(terms(f"{s.name} {s.index.description}")))
        self._mentions: dict[str, Counter[str]] = {}
        lengths = range(1, MAX_DESCRIPTION + 1)
        self._shown = bisect_left(lengths, True, key=lambda length: index_view("x" * length) != "x" * length)

    def room(self, members: Sequence[Skill]) -> int:
        """The most characters to use: what the host shows whole, and no more than half of what the members have."""
        return min(self._shown, max(_LEAST_ROOM, sum(len(skill.description) for skill in members) // 2))

    def describe(self, name: str, members: Sequence[Skill]) -> str:
        """A phrase for each member. Each gets its best word before any gets a second."""
        room, offers = self.room(members), self._offers(name, members)
        listed = _listed(offers, self._phrases(offers, room)) or name
        full = f"{listed}. {'; '.join(_opening(skill.description) for skill in members)}"
        return listed if len(full) > room or fault_in(full, room) else full

    def unnamed(self, name: str, members: Sequence[Skill]) -> list[Skill]:
        """The members for which the description has no room."""
        phrases = self._phrases(self._offers(name, members), self.room(members))
        return [skill for skill, phrase in zip(members, phrases, strict=True) if not phrase]

    def _phrases(self, offers: Sequence[dict[str, int]], room: int) -> list[list[str]]:
        phrases: list[list[str]] = [[] for _ in offers]
        for turn, words in enumerate(zip_longest(*offers)):
            for phrase, word in zip(phrases, words, strict=True):
                if word and len(phrase) == turn:
                    phrase.append(word)
                    if len(_listed(offers, phrases)) > room:
                        phrase.pop()
        return phrases

    def _offers(self, name: str, members: Sequence[Skill]) -> list[dict[str, int]]:
        """Each member's words, the most telling first, each with its place in the member's phrase."""
        shared = Counter(term for skill in members for term in set(terms(f"{skill.name} {skill.index.description}")))
        return [self._words_of(skill, set(map(stem, name_words(name))), shared) for skill in members]

    def _words_of(self, skill: Skill, said: set[str], shared: Counter[str]) -> dict[str, int]:
        """The words of its name, then those of its description. What its text keeps saying is what it is about."""
        if skill.key not in self._mentions:
            text = plain(text_or_nothing(skill.folder / SKILL_FILE)[:LONG_SKILL_CHARS])
            self._mentions[skill.key] = Counter(terms(without_when_to_use(text)))

        def mentions(word: str) -> int:
            return min((self._mentions[skill.key][term] for term in terms(word)), default=0)

        def is_its_own(word: str) -> bool:
            return not is_generic(word) and all(shared[term] <= 1 for term in terms(word))

        def weight(word: str) -> float:
            return math.log1p(mentions(word)) / math.log(2 + max(self._spread[term] for term in terms(word)))

        def standing(word: str) -> tuple[bool, bool, bool, float]:
            return is_its_own(word), not is_generic(word), word in name_words(skill.folder.name), weight(word)

        named, described = name_words(mask(skill.name)), re.findall(_WORD, mask(skill.description))
        in_name = [word for word in named if terms(word)]
        in_description = [word for word in map(fold, described) if is_its_own(word) and mentions(word) >= _RECURRING]
        ranked = [*sorted(in_name, key=standing, reverse=True), *sorted(in_description, key=weight, reverse=True)]
        spellings = {fold(word): word for word in reversed(described) if not word.istitle()}
        words, seen = {}, set(said)
        for word in ranked:
            if stem(word) not in seen and len(word) <= _LONGEST_WORD:
                seen.add(stem(word))
                words[spellings.get(word, word)] = [*in_name, *in_description].index(word)
        return words


def _listed(offers: Sequence[dict[str, int]], phrases: Sequence[list[str]]) -> str:
    ordered = (sorted(phrase, key=places.__getitem__) for places, phrase in zip(offers, phrases, strict=True))
    return ", ".join(" ".join(words) for words in ordered if words)


def _opening(description: str) -> str:
    """The first sentence, cut at the end of a word."""
    sentence = re.split(r"\.\s|。", " ".join(mask(description).replace("`", "").split()))[0].rstrip(".")
    return (
        sentence if len(sentence) <= _OPENING else sentence[: _OPENING + 1].rsplit(" ", 1)[0][:_OPENING].rstrip(",;:")
    )
