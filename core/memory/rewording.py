"""What a rewording by somebody else's hand loses, or makes up."""

import re

from trimtab.core.memory import cues
from trimtab.core.memory.sentences import literals, numbers, sentences
from trimtab.core.memory.shorten import dropped, rule_of
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import fold, terms

_NAME = re.compile(r"(?<=[a-z,;] )[A-Z][\w-]+")
_ENOUGH = 1 / 3  # of a sentence's words, for it to count as still there
_DERIVED = 0.6  # of the new words, that must be the original's


def losses(original: str, wording: str) -> list[str]:
    """The literals, numbers, names, negations and whole sentences of the rule that the wording lacks."""
    rule, kept = rule_of(original), set(terms(wording))
    gone = dropped(original, wording) + [name for name in _NAME.findall(rule) if fold(name) not in fold(wording)]
    denials = cues.NEGATION.findall(rule)
    if len(cues.NEGATION.findall(wording)) < len(denials):
        gone += [word for word in denials if fold(word) not in fold(wording)] or denials[-1:]
    for sentence in sentences(rule):
        if (words := set(terms(sentence))) and len(words & kept) < len(words) * _ENOUGH:
            gone.append(f"“{excerpt(sentence, 200)}”")
    return list(dict.fromkeys(gone))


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
