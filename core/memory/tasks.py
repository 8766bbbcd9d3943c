"""Recognise a task: something to do once, which then goes out of date."""

import re

from trimtab.core.memory import cues
from trimtab.core.memory.cues import MONTH, WEEKDAY, either
from trimtab.core.memory.sentences import directs, literals, numbers, past_verbs, prose, states
from trimtab.core.text.words import weight

_TODO_LABEL = re.compile(
    r"^[\W\d]{0,6}(?:(?-i:TODO|FIXME|WIP)\b|待办|待处理|待跟进|未完成|下一步|やること|할 일|(?:to[- ]?do|next(?: steps?| up)?|pending"
    r"|open(?: items?| tasks?)?|follow[- ]?up|action items?|in progress|outstanding|pendiente|pendente|à faire|offen"
    r"|zu erledigen|da fare|сделать)(?: ?\([^)]*\))?\W{0,2} ?[:：])|\[ \]",
    re.IGNORECASE,
)
_DEADLINE = either(
    rf"""(?:by|before|until|due|due_on|after)_(?:{WEEKDAY}|tomorrow|tonight|the_\d+(?:st|nd|rd|th)|{MONTH}_\d+|\d+_{MONTH}|20\d\d-\d\d-\d\d|(?:the_)?end_of|eod|month_end)
    tomorrow next_(?:week|month|session|{WEEKDAY}) this_{WEEKDAY} is_due""",
    "明天 后天 下周 下个?月 (?:周[一二三四五六日]|月底|年底|[0-9]_?[号日])之?前",
)
_SOON = either("tomorrow next_(?:week|month)", "明天 后天 下周 下个?月 月底之?前")
_UNFINISHED = either(
    """still_(?:needs?|hasn't|haven't|waiting|to|have_to|has_to|owes?|missing|pending|open|outstanding) (?:waiting|blocked)_(?:on|for) awaiting
    halfway midway part-?way pick_up_at left_off resume_(?:at|from) yet_to not_yet (?:has|have)(?:_not|n't)_(?:been_)?\\w+(?:_\\w+){0,6}_yet
    overdue pending$ unbooked owe \\d+_of_\\d+_done left_to_do got_as_far_as in_the_middle_of (?:has|have)n't_(?:come_back|replied) promised_to""",
    "还没 尚未 未(?:报名|处理|提交|回复|确认) 还差 还剩 还得 回头 到一半 等.{1,12}(?:回复|回来|到货) 待(?:确认|补|续) 抽空 有空",
)
_ERRAND = re.compile(
    r"^(?:(?:user |she |he |we |I )?(?:still )?needs? to|(?:remember|don't forget) to|remind|ask|send|chase|call|email|book|order|renew"
    r"|buy|follow up|finish|cancel|pay|submit|schedule|记得|别忘|提醒)",
    re.IGNORECASE,
)
_CHASING = re.compile(
    r"(?:still )?need to (?:chase|follow up|finish|get back|renew|book|order|email|call|send|ask)\b(?!.*\b(?:before|first)\b)",
    re.IGNORECASE,
)
_ONE_OFF = re.compile(
    r"\bonce (?:\w+ ){1,3}(?:has|have|is|are)\b|\b(?:before|after) \w+ #?\d+ (?:is|goes|ships)\b",
    re.IGNORECASE,
)
_RECURRING = either(
    f"every each whenever always never daily weekly monthly yearly annually any all {WEEKDAY}s if when unless must should don't",
    "每 一律 总是 永远 凡是 所有 任何 必须 不要 如果",
)


def is_todo(text: str) -> bool:
    if _TODO_LABEL.search(text):
        return True
    text = prose(text)
    opening = re.split(r"[;；。]|\.\s", re.sub("^don't forget", "", text, flags=re.IGNORECASE))[0]
    if _RECURRING.search(opening) or cues.WISH.search(text):
        return False
    if _SOON.search(opening) and not directs(text) and not past_verbs(text) and not states(text):
        return True
    if _CHASING.match(text) and not literals(text):
        return True
    if _ERRAND.match(text) and (_DEADLINE.search(text) or _ONE_OFF.search(text)):
        return True
    unfinished = _UNFINISHED.search(text) and not cues.ORDER.search(text) and not cues.PLACE.search(text)
    return bool(unfinished) and len(numbers(text)) <= 3 and weight(text) < 200
