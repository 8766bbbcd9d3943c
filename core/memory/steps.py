"""Recognise a procedure by its shape, in any language, and split it into a title and steps."""

import re

from msgspec import Struct

from trimtab.core.memory import cues
from trimtab.core.memory.cues import either
from trimtab.core.memory.sentences import prose
from trimtab.core.text.words import weight

_NUMBERINGS = (
    re.compile(r"(?<![\w.:/-])(?:step |\(|（)?([1-9]\d?)(?:[)）、]|[.:](?=\s))\s*", re.IGNORECASE | re.ASCII),
    re.compile(r"([①-⑳])\s*"),
    re.compile(r"(?<![^\s：:；;，。])第?([一二三四五六七八九])(?:、|步[，：:]?)\s*"),
    re.compile(r"(?<!\S)([a-i])[.)]\s+"),
)
_ORDINALS = ("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳", "一二三四五六七八九", "abcdefghi")
_BULLET = re.compile(r"\n\s*[-*•]\s+")
_ARROW = re.compile(r"\s*(?:→|->|=>|⇒)\s*|\s>\s")
_CLAUSE = re.compile(r"[,;]\s+(?![^()]*\))|[，；。]|\.\s+")
_LABEL = re.compile(r"([^\n:：]{2,90}?)\**\s*(?:[:：]\**(?!//|\d|\\)|\s[=—]\s|\n)\s*")
_HOW_TO = either(
    "how_to steps? procedure process workflow checklist routine runbook recipe in_that_order",
    "流程 步骤 方法 做法 手順 절차 ablauf pasos",
)
_TASK = either("upgrad(?:e|ing) releas(?:e|ing) deploy(?:ing)? restor(?:e|ing) install(?:ing)? rollback onboarding")
_THEN = either("first then next after(?:wards|_that) finally lastly", "先 然后 接着 再 之后 随后 最后")
_NOT_STEPS = either(
    """rules? preferences? prefers? priorit(?:y|ies) precedence fallback principles? goals? states? stages? hosts?
    servers? chain route path safety guardrails? boundaries limits polic(?:y|ies) conventions? constraints?""",
    "规则 偏好 优先级 原则 要求 禁忌 红线 注意事项 约定",
)
_STANDING = either("always never don't do_not must no prefers? only", "不要 必须 禁止 不得 一律")
_MIN_WEIGHT = 60  # anything shorter costs little more than the pointer that would replace it


class Procedure(Struct, frozen=True):
    title: str  # empty if the entry has none
    steps: tuple[str, ...]


def split_steps(text: str) -> Procedure | None:
    """The entry as a procedure, or None if it is not one."""
    if weight(text) < _MIN_WEIGHT:
        return None
    found = _numbered(text) or _unnumbered(text)
    if found is None or (_NOT_STEPS.search(found.title) and not _HOW_TO.search(found.title)):
        return None
    standing = sum(_STANDING.search(prose(step)) is not None for step in (found.title, *found.steps))
    return None if standing * 3 > len(found.steps) else found


def _numbered(text: str) -> Procedure | None:
    for numbering in _NUMBERINGS:
        marks: list[re.Match[str]] = []
        for mark in numbering.finditer(text):
            if _ordinal(mark[1]) == len(marks) + 1:
                marks.append(mark)
        if len(marks) >= 3:
            ends = [mark.start() for mark in marks[1:]] + [len(text)]
            steps = [text[mark.end() : end] for mark, end in zip(marks, ends, strict=True)]
            title = text[: marks[0].start()]
            if len(marks) > 3 or _acts(title, steps):
                return _procedure(title, steps)
    return None


def _unnumbered(text: str) -> Procedure | None:
    label = _LABEL.match(text)
    title, body = (label[1], text[label.end() :]) if label else ("", text)
    bullets = [step for step in _BULLET.split(f"\n{body}") if step.strip()]
    if len(bullets) >= 4:
        task = _HOW_TO.search(title) or _TASK.search(title) or title.lower().startswith("to ")
        return _procedure(title, bullets) if task else None
    links = _ARROW.split(body)
    # In "a → b; c → d" the arrows map things to each other instead of leading on.
    if len(links) >= 5 and sum(bool(re.search(r"[;；,，|]|\.\s", link)) for link in links[1:-1]) <= 1:
        return _procedure(title, links)
    if re.search(r"[.。]\s*[^.。:：]{2,20}[:：]\s", body):  # several labelled lists
        return None
    clauses = [clause for clause in _CLAUSE.split(body) if clause.strip()]
    sequence = len(_THEN.findall(prose(body)))
    announced = bool(
        _HOW_TO.search(title) or "in that order" in text.lower() or re.match(r"\W*to \w+", text, re.IGNORECASE)
    )
    commands = sum(cues.IMPERATIVE.match(re.sub(r"^(?:and |then )+", "", clause)) is not None for clause in clauses)
    told = len(cues.PAST_ELSEWHERE.findall(body)) + len(re.findall(r"\b(?:was|were|had|I|we)\b", body))
    commands = max(commands, sum(bool(re.match(r"(?:and )?[a-z]+ing ", clause)) for clause in clauses))
    occasion = bool(title or re.match("(?:after|when|for|on) ", text, re.IGNORECASE))
    evidence = min(sequence, 3) + 2 * announced + (commands >= 3) + (len(clauses) >= 6) - told
    evidence += commands >= 4 and occasion
    return _procedure(title, clauses) if len(clauses) >= 4 and evidence >= 3 else None


def _acts(title: str, steps: list[str]) -> bool:
    commands = sum(bool(cues.IMPERATIVE.match(step)) or "`" in step for step in steps)
    return bool(_HOW_TO.search(title)) or title.lower().startswith("to ") or commands >= 2


def _ordinal(mark: str) -> int:
    return int(mark) if mark.isdecimal() else max(series.find(mark) for series in _ORDINALS) + 1


def _procedure(title: str, steps: list[str]) -> Procedure:
    return Procedure(title.strip(" \n*:：#-"), tuple(step.strip() for step in steps))
