"""Which clauses of an entry must stay in memory, whatever a model says."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache

from trimtab.core.domain.memory import Kind
from trimtab.core.memory.clauses import Clause, between_semicolons, by_sentence, clauses, has_label, joined
from trimtab.core.memory.cues import NEGATION, any_of
from trimtab.core.memory.dates import dates_in, ending_of
from trimtab.core.memory.directives import (
    RuleLevel,
    gives_order,
    is_reason,
    is_specific,
    only_announces,
    rule_level,
    states_rule,
)
from trimtab.core.memory.facts import literals, values_in, word_count
from trimtab.core.memory.kinds import matching_rule
from trimtab.core.memory.languages import UNKNOWN, language_of, without_false_friends
from trimtab.core.text.patterns import lazy_regex

_CONDITION = lazy_regex(
    r"\W*(?:when|whenever|if|unless|for|on|in|while|during|before|after|until)\b|.*(?:如果|若|时$)", re.IGNORECASE
)
_FIRM = any_of("never must always do_not don't", "禁 勿 不得 不要 必须")
_DESCRIBES = any_of("is are was were has had lives works runs holds owns", "是 在 有 已 曾 =")
_WAY_OF_WORKING = any_of("workflow conventions? style defaults?", "约定 风格")
_PASSING = (Kind.TODO, Kind.PROCEDURE, Kind.DATED_EVENT, Kind.HISTORY)
_TIME_OF_DAY = lazy_regex(r"\b\d{1,2}(?::\d\d| ?[ap]m\b)")  # in the user's file, it is mostly part of a wish
_TERSE = 4  # words


@lru_cache(maxsize=4096)
def protected_clauses(text: str, about_user: bool) -> frozenset[int]:
    """The indexes of each rule's clauses, and of those that may be a rule although no word marks them.

    In a language that the word lists do not know, that is all of them.
    """
    parts = clauses(readable := without_false_friends(text))
    if language_of(text) == UNKNOWN:
        return frozenset(range(len(parts)))
    rule = matching_rule(text)
    passing = (rule and rule.kind in _PASSING) or ending_of(text, date.max)
    instructs = has_label(readable) and _WAY_OF_WORKING.search(parts[0].text) and not passing
    found = set[int]()
    for sentence in by_sentence(parts):
        found.update(marked := list(_marked_rules(parts, sentence)))
        if instructs or (marked and any(parts[index].is_label for index in sentence) and not passing):
            found.update(index for index in sentence if _is_criterion(parts[index]))
        said = joined(parts, sentence)
        is_detail = len(values_in(_TIME_OF_DAY.sub("", said))) >= 3 if about_user else len(values_in(said)) >= 2
        if not passing and not is_detail:
            found.update(_unmarked_rules(parts, sentence, about_user))
    return frozenset(found)


def is_condition(text: str) -> bool:
    return _CONDITION.match(text) is not None


def _is_criterion(part: Clause) -> bool:
    """Beside a rule in one list, a bare figure is a rule too: "Laptop: under 1.4 kg, must have HDMI"."""
    return not (part.is_label or part.is_aside or is_reason(part.text) or literals(part.text))


def _marked_rules(parts: Sequence[Clause], sentence: range) -> Iterator[int]:
    """Yield each clause that has a rule's word, the clauses that it lists after that, and any condition before it."""
    announced = False
    for stretch in between_semicolons(parts, sentence):
        reached, conditions = announced, list[int]()
        for index in stretch:
            part = parts[index]
            after_dash = index > stretch.start and "—" in parts[index - 1].end
            if part.is_aside and not part.is_label:
                yield from [index] if _FIRM.search(part.text) else ()
            elif states_rule(part.text) and not is_reason(part.text):
                yield from (*conditions, index)
                reached = True
            elif is_reason(part.text) or (after_dash and not gives_order(part.text)):
                reached = False
            elif reached and not part.is_label and not only_announces(part.text):
                yield index
            elif is_condition(part.text) and not (part.is_label and dates_in(part.text)):
                conditions.append(index)
            if part.is_label and rule_level(f"{joined(parts[sentence.start : index + 1])}:") is RuleLevel.RULE:
                announced = reached = True


def _unmarked_rules(parts: Sequence[Clause], sentence: range, about_user: bool) -> Iterator[int]:
    """Yield each order that has no command in it. Of the user, also a denial, a habit, or a taste such as "metric"."""
    for stretch in between_semicolons(parts, sentence):
        said = [at for at in stretch if not (parts[at].is_aside or parts[at].is_label or is_reason(parts[at].text))]
        text = joined(parts, said)
        denies = NEGATION.search(text)
        is_habit = about_user and rule_level(text) is RuleLevel.MAYBE and not literals(text)
        if gives_order(text) and (about_user or denies or not literals(text)):
            yield from said
        elif about_user and (denies or is_habit or not _describes(text)):
            yield from (at for at in said if len(said) == 1 or _may_be_taste(parts[at].text))


def _describes(text: str) -> bool:
    """Whether the text says how things are. One name is not enough: "Jargon tires Sam" has that too."""
    unnumbered = re.sub(r"(?<![\w.])\d[\d:]*-?", "", text)
    names = sum(is_specific(f"a {word}") for word in unnumbered.split()[1:])
    ends_in_name = is_specific(" ".join(unnumbered.split()[-2:]))
    return bool(_DESCRIBES.search(text) or values_in(unnumbered) or names > 1 or ends_in_name)


def _may_be_taste(text: str) -> bool:
    return rule_level(text) > RuleLevel.NONE or word_count(text) <= _TERSE
