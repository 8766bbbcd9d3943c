"""Sentences, their tense, and the literals in them."""

import re

from trimtab.core.memory import cues

_PROTECTED = re.compile(
    r"`[^`\n]*`|\([^()\n]*\)|（[^（）\n]*）|「[^「」\n]*」|\"[^\"\n]*\"|\b(?:e\.g|i\.e|etc|vs|Dr|Mrs?|Ms|Fig|No|v)\."
)
_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])\s*|\n+")
_QUOTED = re.compile(r"`[^`\n]*`|「[^「」\n]*」|\"[^\"\n]*\"")
_LITERAL = re.compile(
    r"`[^`\n]+`|https?://[^\s，。)）]+|(?<![\w/])(?:~|\.{1,2})?/[\w.~/<>*-]+|[A-Z]:\\\S+|(?<![\w-])--?[a-z][\w-]*"
    r"|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[A-Za-z]\w*(?:_\w+|=[^\s,，。]+)|(?<!\w)[\w/-]*\.[a-z][a-z0-9]{1,5}\b(?<!e\.g)",
    re.ASCII,
)
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_SUBJECT_OR_START = re.compile(
    r"(?:^|[,;:.]\s*|\b(?:I|we|he|she|they|it|user|and|but|then|who|which)\s+(?:\w+ly\s+)?)$", re.IGNORECASE
)
_AFTER_VERB = re.compile(
    r"\s*(?:$|[,.;:)\d]|(?:the|an?|to|in|on|at|up|out|off|by|for|with|it|me|him|her|them|that|about|all|and|from|after|over|through"
    r"|every|our|his|their|two|three|fine|ok|again|back|late)\b)",
    re.IGNORECASE,
)


def uncuttable_hidden(text: str) -> str:
    """The text, at the same length, with code, brackets, quotations and abbreviations blanked out."""
    return _PROTECTED.sub(lambda match: "x" * len(match[0]), text)


def sentences(text: str) -> list[str]:
    """The text in pieces that join back into it."""
    ends = sorted({match.end() for match in _BREAK.finditer(uncuttable_hidden(text))} | {len(text)})
    return [text[start:end] for start, end in zip([0, *ends], ends, strict=False) if text[start:end]]


def prose(text: str) -> str:
    """The text without code and quotations, whose words say nothing about the sentence around them."""
    return _QUOTED.sub("X", text).replace("**", "")


def literals(text: str) -> set[str]:
    """Commands, paths, addresses, flags and identifiers."""
    return {match.strip("`").rstrip(".,") for match in _LITERAL.findall(text)}


def numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in _NUMBER.findall(text)}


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


def states(text: str) -> bool:
    """Whether the text says how things are."""
    return cues.PRESENT.search(prose(text)) is not None


def is_story(text: str) -> bool:
    """Whether the text only tells of what happened."""
    return past_verbs(text) > 0 and not directs(text) and not states(text)
