"""What a rewording by somebody else's hand loses, or makes up."""

import re
from collections.abc import Iterator

from trimtab.core.memory import cues
from trimtab.core.memory.sentences import literals, numbers, sentences
from trimtab.core.memory.shorten import dropped, rule_of
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import fold, terms

_NAME = re.compile(r"(?<=[a-z,;] )[A-Z][\w-]+")
_EXCEPTION = re.compile(r"\b(?:only|unless|except|until)\b|除非|除了|只", re.IGNORECASE)
_CONDITION = re.compile(
    rf"(?:(?P<exception>{_EXCEPTION.pattern})"
    r"|\b(?:without|before|after|if|when|while|during|between|instead of)\b|如果)"
    r"(?P<clause>[^,;:，；。]{0,200})",
    re.IGNORECASE,
)
_ENOUGH = 1 / 3  # of a sentence's words, for it to count as still there
_DERIVED = 0.6  # of the new words, that must be the original's


def losses(original: str, wording: str) -> list[str]:
    """The literals, numbers, names, negations, conditions and whole sentences of the rule that the wording lacks."""
    rule, kept = rule_of(original), set(terms(wording))
    gone = dropped(original, wording) + [name for name in _NAME.findall(rule) if fold(name) not in fold(wording)]
    denials = cues.NEGATION.findall(rule)
    if len(cues.NEGATION.findall(wording)) < len(denials):
        gone += [word for word in denials if fold(word) not in fold(wording)] or denials[-1:]
    for sentence in sentences(rule):
        if (words := set(terms(sentence))) and len(words & kept) < len(words) * _ENOUGH:
            gone.append(f"“{excerpt(sentence, 200)}”")
        else:
            gone += _conditions_lost(sentence, wording, kept)
    return list(dict.fromkeys(gone))


def _conditions_lost(sentence: str, wording: str, kept: set[str]) -> Iterator[str]:
    """ "Never migrate" is not "Never migrate without a backup"."""
    for match in _CONDITION.finditer(sentence):
        words, exception = set(terms(match["clause"])), match["exception"]
        if (words and words.isdisjoint(kept)) or (exception and not _EXCEPTION.search(wording)):
            yield f"“{excerpt(match[0], 200)}”"


def inventions(original: str, wording: str) -> list[str]:
    """What the wording says that the original does not."""
    added = new_literals(original, wording) + sorted(numbers(wording) - numbers(original))
    if len(denials := cues.NEGATION.findall(wording)) > len(cues.NEGATION.findall(original)):
        added.append(denials[-1])
    words = list(dict.fromkeys(terms(wording)))
    if len(set(words) & set(terms(original))) < len(words) * _DERIVED:
        added.append("words that the entry does not have")
    return added


def new_literals(source: str, text: str) -> list[str]:
    return [literal for literal in sorted(literals(text)) if literal not in source]
