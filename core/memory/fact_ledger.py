"""Account for every fact of some entries in the wording that takes their place: kept, moved or dropped."""

import re
from collections.abc import Set
from functools import lru_cache

from msgspec import Struct

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.memory.clauses import Clause, as_fact, clauses
from trimtab.core.memory.cues import NEGATION, any_of
from trimtab.core.memory.directives import states_rule
from trimtab.core.memory.distortions import ENOUGH_WORDS, content_words, denials_in, distortions
from trimtab.core.memory.facts import Words, all_numbers, literals, numbers, without_literals, word_count
from trimtab.core.memory.protection import is_condition, protected_clauses
from trimtab.core.safety.secrets import mask
from trimtab.core.text.patterns import lazy_regex

_CONDITION = lazy_regex(
    r"\b(?:unless|except|without|until|before|after|when|whenever|while|if|but|and|or|only|than|instead of|because)\b"
    r"|除非|除了|如果",
    re.IGNORECASE,
)
_SCOPE = lazy_regex(r"\b(?:on|in|for|during) (?:the |an? )?([a-z][\w-]*(?: [a-z][\w-]*)?)|^(\w{2,6})的")
_ONLY = any_of(
    "only unless except just sole solely exclusively nothing_else solo sólo apenas só seulement nur",
    "只 仅 除 才 만 chỉ",
)
_CONSENT = any_of(
    "ask\\w*(?!_for) approv\\w+ confirm\\w* permission consent sign-?off ok yes", "同意 批准 确认 问 过目"
)
# What follows one of these explains a rule, or names what it is preferred to.
_TAIL = lazy_regex(r"\b(?:because|since|as it|to avoid|so that|such as|instead of|rather than)\b", re.IGNORECASE)
_BRACKETS = lazy_regex(r"\([^()]*\)|（[^（）]*）")
_SOFT_DENIAL = lazy_regex(r"(?i)instead of|rather than|skip|zero|[无未非免没]")
_NAME = lazy_regex(r"(?<=[a-z] )[A-Z][A-Za-z]{2,40}")


class Ledger(Struct, frozen=True):
    """A fact is a clause, or a literal or number that is missing from a clause which stays."""

    kept: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    literals_gone: tuple[str, ...] = ()  # numbers too, whether alone or with their clause
    rules_gone: tuple[str, ...] = ()  # what may be a preference, a prohibition or a permission
    faults: tuple[str, ...] = ()  # what the wording changes or makes up, in words that complete "It …"


@lru_cache(maxsize=1024)
def ledger(entries: tuple[Entry, ...], wording: str, also_known: str = "") -> Ledger:
    """The wording may use what is in `also_known` without making it up. Secrets are masked first."""
    wording, texts = mask(wording), [mask(entry.text) for entry in entries]
    words, figures = Words.of(wording), all_numbers(wording)
    kept, gone, exact, rules = list[str](), list[str](), list[str](), list[str]()
    for entry, text in zip(entries, texts, strict=True):
        guarded = protected_clauses(text, entry.target is Target.USER)
        for index, part in enumerate(clauses(text)):
            if not re.search(r"\w", fact := as_fact(part)):
                continue
            core = _core(part) if index in guarded else None
            missing = _values_missing(part.text, wording, figures)
            stays = bool(wording) and (fact in wording or _is_said(part.text, core, words, wording))
            names = [name for name in _NAME.findall(without_literals(part.text)) if not words.share(name)]
            kept += [fact] if stays else []
            gone += [*missing, *names] if stays else [fact]
            exact += missing
            if core is not None:
                loses_name = any(name in core and not name.isupper() for name in names)
                if not stays or loses_name or _values_missing(core, wording, figures):
                    rules.append(fact)
    faults = distortions(texts, wording, also_known) if wording else ()
    return Ledger(*(tuple(dict.fromkeys(found)) for found in (kept, gone, exact, rules, faults)))


def _values_missing(text: str, wording: str, figures: Set[str]) -> list[str]:
    missing = [literal for literal in literals(text) if literal not in wording]
    return missing + [number for number in numbers(without_literals(text)) if number not in figures]


def _is_said(clause: str, core: str | None, words: Words, wording: str) -> bool:
    """Whether the wording still says a clause. Only a rule has a `core`.

    Each condition of a rule must be there too: "Never migrate" is not "Never migrate without a backup".
    """
    if not word_count(clause):
        return not numbers(clause) or not all_numbers(wording).isdisjoint(numbers(clause))
    if core is None:
        return words.share(content_words(clause)) >= ENOUGH_WORDS
    if words.share(content_words(core)) < (0.01 if is_condition(core) and not states_rule(core) else ENOUGH_WORDS):
        return False
    still_denied, denial = Words.of(" ".join(scope for _, scope in denials_in(wording)[0])), NEGATION.search(core)
    firm = [scope for _, scope in denials_in(core)[0]] if denial and not _SOFT_DENIAL.fullmatch(denial[0]) else []
    if any(not NEGATION.search(wording) or not still_denied.share(scope) for scope in firm):
        return False
    limited = all(limit.search(wording) for limit in (_ONLY, _CONSENT) if limit.search(without_literals(core)))
    scoped = all(words.share(content_words(where or whose)) for where, whose in _SCOPE.findall(core))
    return limited and scoped and all(_has_own_words(words, core, piece) for piece in _CONDITION.split(core))


def _has_own_words(words: Words, rule: str, piece: str) -> bool:
    """Whether a word that only this piece has is kept. "bucket" keeps neither half of "old bucket or new bucket"."""
    elsewhere = Words.of(rule.replace(piece, " ", 1))
    own = " ".join(word for word in content_words(piece).split() if elsewhere.share(word) < 1)
    return words.share(own or content_words(piece)) > 0


def _core(rule: Clause) -> str:
    """The rule without its reason, and without what stands in brackets unless that limits it."""

    def unless_it_limits(aside: re.Match[str]) -> str:
        return aside[0] if _ONLY.search(aside[0]) or states_rule(aside[0]) else " "

    return _TAIL.split(rule.text if rule.is_aside else _BRACKETS.sub(unless_it_limits, rule.text))[0]
