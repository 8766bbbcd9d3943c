"""Recognise an entry that tells of what happened and sets no lasting rule."""

import re

from trimtab.core.memory import cues
from trimtab.core.memory.cues import DATE, either
from trimtab.core.memory.sentences import directs, is_story, literals, numbers, past_verbs, prose, sentences, states
from trimtab.core.text.words import has_cjk

_STAMP = re.compile(rf"^[\W_]{{0,4}}(?:(?:on|am|le|el|em|il)\s)?(?:{DATE}|[01]?\d/[0-3]?\d\s)", re.IGNORECASE)
_YESTERDAY = re.compile(
    r"\W*(?:(?:yesterday|gestern|ayer|ontem|ieri|вчера|hôm qua)\b(?!'s)|昨[天晚日]|어제)", re.IGNORECASE
)
_FROM_THEN_ON = re.compile(
    rf"\b(?:since|from|as of|starting|effective|until|before|after|ab|seit|desde|depuis)\s(?:the \w+ on )?{DATE}|{DATE}\s?(?:起|以[后前来]|之[后前]|開始|から|以降|부터)|[自从]\s?{DATE}",
    re.IGNORECASE,
)
_REPORT = re.compile(
    r"\W*(?:cleared|cleaned|freed|fixed|finished|completed|sent|shipped|delivered|submitted|processed|reviewed|helped)\b",
    re.IGNORECASE,
)
_CONDITION = either("if when before after until over under above below", "→ 如果 之?前 时 高于 低于 超过")
_OCCASION = either(
    other="birthday anniversary deadline expires? renews? holiday 生日 纪念日 到期 截止 geburtstag cumpleaños"
)
_REFERENCE_NUMBER = re.compile(
    r"\bcommit [0-9a-f]{6,}|\b(?:PR|MR|issue|ticket) ?#?\d+|#\d{2,}|\bv\d+\.\d+", re.IGNORECASE
)
_PASSING = either(
    "at_the_moment right_now this_(?:week|morning|afternoon) tonight today today's is_back_up is_queued",
    "此刻 眼下 今[天晚早日] 本周 这周 这两天",
)


def _lasts(text: str) -> bool:
    """Whether any part of the entry reaches beyond the occasion that it tells of."""
    closing = sentences(text)[1:][-1:]
    if any(not past_verbs(part) and _CONDITION.search(part) for part in closing):
        return True
    return directs(text) or bool(_FROM_THEN_ON.search(text) or _OCCASION.search(text))


def is_dated_event(text: str) -> bool:
    if _lasts(text):
        return False
    body = prose(text)
    first = sentences(body)[0]
    told = past_verbs(text)
    if cues.STILL_TRUE.search(first):
        return bool(_STAMP.match(text)) and told >= 4 and not cues.PLACE.search(text)
    reported = _REPORT.match(text) or (has_cjk(text) and cues.DONE.search(first))
    if reported and numbers(text) and not literals(text) and not cues.NEGATION.search(text):
        return True
    if _STAMP.match(text):
        return told > 0 and not cues.PLACE.search(text) if states(text) else bool(told) or not literals(text)
    dated = re.search(DATE, first, re.IGNORECASE) or cues.WHEN.search(first)
    if _YESTERDAY.match(text):
        return not (states(text) and literals(text))
    if dated and past_verbs(first) and told > len(cues.PRESENT.findall(body)) - 1:
        return not (states(text) and literals(text))
    if cues.DONE.search(first) and _REFERENCE_NUMBER.search(text) and is_story(text):
        return True
    return bool(_PASSING.search(first)) and bool(numbers(text) or told) and not cues.PLACE.search(text)


def is_history(text: str) -> bool:
    told = past_verbs(text)
    if _lasts(text) or cues.STILL_TRUE.search(prose(text)) or cues.PLACE.search(text):
        return False
    return told >= 2 and is_story(text) and not cues.NEGATION.search(text) and "=" not in text
