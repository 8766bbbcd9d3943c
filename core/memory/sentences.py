"""Sentences, and what their tense and mood say of them."""

import re

from trimtab.core.memory import cues
from trimtab.core.memory.clauses import by_sentence, clauses
from trimtab.core.text.patterns import lazy_regex

_QUOTED = lazy_regex(r"`[^`\n]*`|「[^「」\n]*」|\"[^\"\n]*\"")
_SUBJECT_OR_START = lazy_regex(
    r"(?:^|[,;:.]\s*|\b(?:I|we|he|she|they|it|user|and|but|then|who|which)\s+(?:\w+ly\s+)?)$", re.IGNORECASE
)
_AFTER_VERB = lazy_regex(
    r"\s*(?:$|[,.;:)\d]|(?:the|an?|to|in|on|at|up|out|off|by|for|with|it|me|him|her|them|that|about|all|and|from|after|over|through"
    r"|every|our|his|their|two|three|fine|ok|again|back|late)\b)",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    """Split the text into sentences that join back into it."""
    parts = clauses(text)
    return ["".join(parts[index].text + parts[index].end for index in sentence) for sentence in by_sentence(parts)]


def prose(text: str) -> str:
    """The text without code and quotations, whose words say nothing about the sentence around them."""
    return _QUOTED.sub("X", text).replace("**", "")


def past_verbs(text: str) -> int:
    """How many times the text tells of something that happened."""
    text = prose(text)
    found = len(cues.PAST_ELSEWHERE.findall(text))
    for match in cues.PAST_WORD.finditer(text):
        before = text[max(match.start() - 30, 0) : match.start()]
        if cues.NOT_PAST_AFTER.search(before):
            continue
        regular = match[0].lower().endswith("ed")
        found += not regular or bool(_SUBJECT_OR_START.search(before) or _AFTER_VERB.match(text, match.end()))
    return found


def directs(text: str) -> bool:
    """Whether the text tells the agent what to do, or what somebody wants."""
    text = prose(text)
    return bool(cues.ORDER.search(text) or cues.WISH.search(text) or cues.IMPERATIVE.search(text))


def states_fact(text: str) -> bool:
    """Whether the text says how things are."""
    return cues.PRESENT.search(prose(text)) is not None
