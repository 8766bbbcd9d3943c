"""Recognise a procedure by its shape, in any language, and split it into a title and steps."""

import re

from msgspec import Struct

from trimtab.core.memory.clauses import clauses
from trimtab.core.memory.cues import any_of
from trimtab.core.memory.directives import RuleLevel, rule_level
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import weight

_NUMBERINGS = (
    lazy_regex(r"(?<![\w.:/-])(?:step |\(|（)?([1-9]\d?)(?:[)）、]|[.:](?=\s))", re.IGNORECASE | re.ASCII),
    lazy_regex(r"([①-⑳])"),
)
_ARROW = lazy_regex(r"→|->")
_NOT_STEPS = any_of("rules? defaults? safety lessons? tiers? tiered priorit(?:y|ies) order", "规则 规矩 教训 顺序 方向")
_LEAST_WEIGHT = 60  # anything shorter costs little more than the pointer that would replace it


class Procedure(Struct, frozen=True):
    title: str  # empty if the entry has none
    steps: tuple[str, ...]


def split_steps(text: str) -> Procedure | None:
    """Read the entry as a procedure. Returns None if it is not one, or is a list of rules in the shape of one."""
    found = (_numbered(text) or _chained(text)) if weight(text) >= _LEAST_WEIGHT else None
    if found is None or _NOT_STEPS.search(found.title) or rule_level(found.title) is RuleLevel.RULE:
        return None
    rules = sum(rule_level(clauses(step)[0].text) is RuleLevel.RULE for step in found.steps if step)
    return None if rules * 4 >= len(found.steps) else found


def _numbered(text: str) -> Procedure | None:
    for numbering in _NUMBERINGS:
        marks: list[re.Match[str]] = []
        for mark in numbering.finditer(text):
            if (int(mark[1]) if mark[1].isdecimal() else ord(mark[1]) - ord("①") + 1) == len(marks) + 1:
                marks.append(mark)
        if len(marks) >= 3:
            ends = [mark.start() for mark in marks[1:]] + [len(text)]
            steps = [text[mark.end() : end] for mark, end in zip(marks, ends, strict=True)]
            return _procedure(text[: marks[0].start()], steps)
    return None


def _chained(text: str) -> Procedure | None:
    """Read steps that arrows join. In "a → b; c → d" the arrows map things to each other, so no clause has many."""
    parts = clauses(text)
    chain = next((part.text for part in parts[:2] if len(_ARROW.findall(part.text)) >= 4), None)
    return _procedure(parts[0].text if parts[0].is_label else "", _ARROW.split(chain)) if chain else None


def _procedure(title: str, steps: list[str]) -> Procedure:
    return Procedure(title.strip(" \n*:：#-"), tuple(step.strip() for step in steps))
