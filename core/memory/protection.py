"""Which clauses of an entry must stay in memory, whatever a model says."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache

from trimtab.core.domain.memory import Kind
from trimtab.core.memory.clauses import Clause, between_semicolons, by_sentence, clauses, joined
from trimtab.core.memory.cues import either
from trimtab.core.memory.dates import dates_in, ending_of
from trimtab.core.memory.directives import (
    NEGATION,
    Force,
    force_of,
    is_reason,
    is_specific,
    only_announces,
    orders,
    states_rule,
)
from trimtab.core.memory.facts import Words, literals, values_in
from trimtab.core.memory.kinds import matching_rule
from trimtab.core.memory.languages import UNKNOWN, language_of, without_false_friends

_CONDITION = re.compile(
    r"\W*(?:when|whenever|if|unless|for|on|in|while|during|before|after|until)\b|.*(?:如果|若|时$)", re.IGNORECASE
)
_FIRM = either("never must always do_not don't", "禁 勿 不得 不要 必须")
_DESCRIBES = either("is are was were has had lives works runs holds owns", "是 在 有 已 曾 =")
_WAY_OF_WORKING = either("workflow conventions? style defaults?", "约定 风格")
_PASSING = (Kind.TODO, Kind.PROCEDURE, Kind.DATED_EVENT, Kind.HISTORY)
_TIME_OF_DAY = re.compile(r"\b\d{1,2}(?::\d\d| ?[ap]m\b)")  # in the user's file, it is mostly part of a wish
_TERSE = 4  # words


@lru_cache(maxsize=4096)
def protected(text: str, about_user: bool) -> frozenset[int]:
    """The places of each rule's clauses, and of those that may be a rule although no word marks them.

    In a language that the word lists do not know, that is all of them.
    """
    parts = clauses(without_false_friends(text))
    if language_of(text) == UNKNOWN:
        return frozenset(range(len(parts)))
    rule = matching_rule(text)
    passing = (rule and rule.kind in _PASSING) or ending_of(text, date.max)
    labelled = any(part.is_label for part in parts[:2])
    instructs = labelled and _WAY_OF_WORKING.search(parts[0].text) and not passing
    found = set[int]()
    for sentence in by_sentence(parts):
        found.update(marked := list(_marked(parts, sentence)))
        if instructs or (marked and any(parts[index].is_label for index in sentence) and not passing):
            found.update(index for index in sentence if _is_criterion(parts[index]))
        said = joined([parts[index] for index in sentence])
        is_detail = values_in(_TIME_OF_DAY.sub("", said)) >= 3 if about_user else values_in(said) >= 2
        if not passing and not is_detail:
            found.update(_unmarked(parts, sentence, about_user))
    return frozenset(found)


def is_condition(text: str) -> bool:
    return _CONDITION.match(text) is not None


def _is_criterion(part: Clause) -> bool:
    """Beside a rule in one list, a bare figure is a rule too: "Laptop: under 1.4 kg, must have HDMI"."""
    return not (part.is_label or part.is_aside or is_reason(part.text) or literals(part.text))


def _marked(parts: Sequence[Clause], sentence: range) -> Iterator[int]:
    """A clause with a rule's word, what it lists after that, and any condition before it."""
    announced = False
    for stretch in between_semicolons(parts, sentence):
        reached, conditions = announced, list[int]()
        for index in stretch:
            part = parts[index]
            if part.is_aside and not part.is_label:
                yield from [index] if _FIRM.search(part.text) else ()
            elif states_rule(part.text) and not is_reason(part.text):
                yield from (*conditions, index)
                reached = True
            elif is_reason(part.text) or (
                index > stretch.start and "—" in parts[index - 1].end and not orders(part.text)
            ):
                reached = False
            elif reached and not part.is_label and not only_announces(part.text):
                yield index
            elif is_condition(part.text) and not (part.is_label and dates_in(part.text)):
                conditions.append(index)
            if part.is_label and force_of(f"{joined(parts[sentence.start : index + 1])}:") is Force.RULE:
                announced = reached = True


def _unmarked(parts: Sequence[Clause], sentence: range, about_user: bool) -> Iterator[int]:
    """An order with no command in it. Of the user, also a denial, a habit, or a terse taste such as "metric"."""
    for stretch in between_semicolons(parts, sentence):
        said = [
            index
            for index in stretch
            if not (parts[index].is_aside or parts[index].is_label or is_reason(parts[index].text))
        ]
        text = joined([parts[index] for index in said])
        denies = NEGATION.search(text)
        if orders(text) and (about_user or denies or not literals(text)):
            yield from said
        elif about_user:
            describes = _says_what_is(text)
            habit = denies or (force_of(text) is Force.MAYBE and not literals(text))
            yield from (
                index
                for index in said
                if (habit or not describes)
                and (force_of(parts[index].text) > Force.NONE or _is_terse(parts[index].text) or len(said) == 1)
            )


def _says_what_is(text: str) -> bool:
    """One name is not enough: "Jargon tires Sam" has that too."""
    unnumbered = re.sub(r"(?<![\w.])\d[\d:]*-?", "", text)
    names = sum(is_specific(f"a {word}") for word in unnumbered.split()[1:])
    ends_in_name = is_specific(" ".join(unnumbered.split()[-2:]))
    return bool(_DESCRIBES.search(text) or values_in(unnumbered) or names > 1 or ends_in_name)


def _is_terse(text: str) -> bool:
    return Words.of(text).count(text)[1] <= _TERSE
