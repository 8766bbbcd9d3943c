"""What one entry is, judged on its own. The first rule that fits decides; an entry that fits none is kept."""

import re
from collections.abc import Callable, Set
from enum import StrEnum

from msgspec import Struct

from trimtab.core.memory import cues
from trimtab.core.memory.cues import DATE, MONTH, WEEKDAY, either
from trimtab.core.memory.sentences import (
    directs,
    is_story,
    literals,
    numbers,
    past_verbs,
    prose,
    sentences,
    states,
)
from trimtab.core.memory.steps import split_steps
from trimtab.core.text.words import weight


class Kind(StrEnum):
    PREFERENCE = "preference"
    CONVENTION = "convention"
    ENVIRONMENT = "environment"
    QUIRK = "quirk"
    POINTER = "pointer"
    HEADING = "heading"
    CONFLICT = "conflict"
    USER_FACT = "user-fact"
    PROCEDURE = "procedure"
    TODO = "todo"
    PROJECT_DETAIL = "project-detail"
    HISTORY = "history"
    REFERENCE = "reference"
    DATED_EVENT = "dated-event"
    SKILL_INVENTORY = "skill-inventory"
    DUPLICATE = "duplicate"
    SUPERSEDED = "superseded"
    COVERED = "covered"
    SECRET = "secret"


class Rule(Struct, frozen=True):
    kind: Kind
    reason: str
    fits: Callable[[str], object]
    example: str
    near_miss: str


_SLUG = re.compile(r"(?<![\w/.-])[a-z][a-z0-9]*(?:[-_][a-z][a-z0-9]*)+(?![\w/-])", re.ASCII)
_SKILL_WORD = either("skills?", "技能 スキル 스킬")
_SKILLS_LABEL = re.compile(r"[^.:：。]{0,30}(?:skills|技能)[^.:：。]{0,25}[:：—]", re.IGNORECASE)
_OWNING = either(
    "have on_hand installed available enabled loaded created active custom", "已安装 已创建 已有 可用 现有"
)
_ROUTING = re.compile(r"→|->|=>|\b(?:for|use|load|see|when|if|before|first)\b(?!:)|见|先|时", re.IGNORECASE)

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
    """still_(?:needs?|waiting|to|have_to|has_to|owes?|missing|pending|open|outstanding) (?:waiting|blocked)_(?:on|for) awaiting
    halfway midway part-?way pick_up_at left_off resume_(?:at|from) yet_to not_yet (?:has|have)(?:_not|n't)_(?:been_)?\\w+(?:_\\w+){0,6}_yet
    overdue pending$ unbooked owe \\d+_of_\\d+_done left_to_do got_as_far_as in_the_middle_of (?:has|have)n't_(?:come_back|replied) promised_to""",
    "还没 尚未 未(?:报名|处理|提交|回复|确认) 还差 还剩 还得 回头 到一半 等.{1,12}(?:回复|回来|到货) 待(?:确认|补|续) 抽空 有空",
)
_ERRAND = re.compile(
    r"^(?:(?:user |she |he |we |I )?(?:still )?needs? to|(?:remember|don't forget) to|remind|ask|send|chase|call|email|book|order|renew"
    r"|buy|follow up|finish|cancel|pay|submit|schedule|记得|别忘|提醒)",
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

_STAMP = re.compile(rf"^[\W_]{{0,4}}(?:(?:on|am|le|el|em|il)\s)?(?:{DATE}|[01]?\d/[0-3]?\d\s)", re.IGNORECASE)
_YESTERDAY = re.compile(
    r"\W*(?:(?:yesterday|gestern|ayer|ontem|ieri|вчера|hôm qua)\b(?!'s)|昨[天晚日]|어제)", re.IGNORECASE
)
_FROM_THEN_ON = re.compile(
    rf"\b(?:since|from|as of|starting|effective|until|before|after|ab|seit|desde|depuis)\s(?:the \w+ on )?{DATE}|{DATE}\s?(?:起|以[后前来]|之[后前]|開始|から|以降|부터)|[自从]\s?{DATE}",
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

_PROJECT = either(
    """project feature deal status draft results? params parameters experiment trial pilot ablation campaign budget quoted? quotes
    tender bid hiring candidates? milestone roadmap phase sprint launch redesign so_far eval proposal dispute grant
    revision estimate plan(?:ned|ning)? strategy prototype spec scope unit_order agenda itinerary programme outline chapter
    contract sponsor tbc tbd round backlog leaning lean_towards break-even est signed_up booked branch PR Q[1-4]""",
    "项目 方案 报价 预算 进度 进展 [一二三]期 初步 打算 计划 试验 实验 草稿 初稿 第.版 候选 目标 供应商 样品 毛利 活动 案：",
)
_MONEY = re.compile(r"[$€£¥]\s?\d|\d\s?(?:元|万|块|EUR|USD|CZK|k\b)")
_PLACE = re.compile(
    r"(?<![\w/])~?/[\w.]+/|\b\d{1,3}(?:\.\d{1,3}){3}\b|\bport\b|(?<!\d):\d{2,5}\b|[A-Z]:\\|端口|\bssh\b|localhost",
    re.IGNORECASE,
)
_FIRM = either("always never must don't do_not cannot unless no_exceptions", "必须 务必 不要 不得 禁止 一律 不能")
_LONG_REFERENCE = 600

_ABOUT_USER = re.compile(
    r"^\W{0,4}(?:(?:the )?(?:user|operator)(?:'s (?:\w+ )?(?:name|birthday|time ?zone|wife|husband|partner|son|daughter|kids?|job|role|pronouns|language)\b"
    r"| (?:name|time ?zone):| (?:is (?:an? |named|called|based|from|married|vegan|vegetarian|allergic|\d+ years|left-handed|colou?r-?blind)"
    r"|lives|works (?:as|at|for)|was born|speaks|goes by|studies|teaches|has (?:an? |\w+ )(?:kids?|children|sons?|daughters?|dogs?|cats?)))"
    r"|用户(?:叫|名叫|姓|是|住在|来自|在.{1,10}(?:工作|上班)|今年|的?(?:生日|时区|名字|职业)))",
    re.IGNORECASE,
)
_QUIRK = either(
    "silently otherwise hangs? fails? crash(?:es)? breaks? ignores? rejects? quirk bug gotcha exits? segfaults? expires? wrong",
    "否则 不然 报错 失败 失效 坑",
)


def lists_skills(text: str, known: Set[str]) -> bool:
    """Whether the entry is a list of skills, which the index already gives the model."""
    names = set(_SLUG.findall(text)) | (set(re.findall(r"[\w-]+", text, re.ASCII)) & known)
    commas = len(re.findall(r"[,、，/;；·|]|\n\s*[-*]", text))
    if commas < 2 or cues.ORDER.search(prose(text)) or len(_ROUTING.findall(text)) > 1:
        return False
    label = _SKILLS_LABEL.match(text)
    if label and (names & known or _OWNING.search(label[0])):
        return True
    listed = sum(map(len, names)) >= len(text) * 0.3
    return len(names) >= 3 and listed and bool(_SKILL_WORD.search(text) or len(names & known) >= 3)


def _todo(text: str) -> bool:
    if _TODO_LABEL.search(text):
        return True
    text = prose(text)
    opening = re.split(r"[;；。]|\.\s", re.sub("^don't forget", "", text, flags=re.IGNORECASE))[0]
    if _RECURRING.search(opening) or cues.WISH.search(text):
        return False
    if _SOON.search(opening) and not directs(text) and not past_verbs(text) and not states(text):
        return True
    if _ERRAND.match(text) and (_DEADLINE.search(text) or _ONE_OFF.search(text)):
        return True
    unfinished = _UNFINISHED.search(text) and not cues.ORDER.search(text) and not _PLACE.search(text)
    return bool(unfinished) and len(numbers(text)) <= 3 and weight(text) < 200


def _procedure(text: str) -> bool:
    return split_steps(text) is not None


def _lasts(text: str) -> bool:
    """Whether any part of the entry reaches beyond the occasion that it tells of."""
    closing = sentences(text)[1:][-1:]
    if any(not past_verbs(part) and _CONDITION.search(part) for part in closing):
        return True
    return directs(text) or bool(_FROM_THEN_ON.search(text) or _OCCASION.search(text))


def _dated_event(text: str) -> bool:
    if _lasts(text):
        return False
    body = prose(text)
    first = sentences(body)[0]
    told = past_verbs(text)
    if cues.STILL_TRUE.search(first):
        return False
    if _STAMP.match(text):
        return told > 0 and not _PLACE.search(text) if states(text) else bool(told) or not literals(text)
    dated = re.search(DATE, first, re.IGNORECASE) or cues.WHEN.search(first)
    if _YESTERDAY.match(text):
        return not (states(text) and literals(text))
    if dated and past_verbs(first) and told > len(cues.PRESENT.findall(body)) - 1:
        return not (states(text) and literals(text))
    if cues.DONE.search(first) and _REFERENCE_NUMBER.search(text) and is_story(text):
        return True
    return bool(_PASSING.search(first)) and bool(numbers(text) or told) and not _PLACE.search(text)


def _history(text: str) -> bool:
    told = past_verbs(text)
    if _lasts(text) or cues.STILL_TRUE.search(prose(text)) or _PLACE.search(text):
        return False
    return told >= 2 and is_story(text) and not cues.NEGATION.search(text) and "=" not in text


def _project_detail(text: str) -> bool:
    body = prose(text)
    if _FIRM.search(body) or _PLACE.search(text) or cues.WISH.search(body) or weight(text) < 90:
        return False
    signs = len({word.lower() for word in _PROJECT.findall(body)}) + bool(_MONEY.search(body))
    figures = len(numbers(body))
    facts = len(re.findall(r"[,;，；、]|\.\s|。", body)) + 1
    orders = len(cues.IMPERATIVE.findall(body)) + len(cues.ORDER.findall(body))
    return facts >= 3 and signs >= 1 and figures >= 1 and signs * 2 + min(figures, 4) - orders * 2 >= 5


def _long_reference(text: str) -> bool:
    table = text.count("\n|") >= 4
    return (table or weight(text) > _LONG_REFERENCE) and not directs(text) and past_verbs(text) < 2


RULES = (
    Rule(
        Kind.TODO,
        "A task, which goes out of date. It belongs in the handoff file.",
        _todo,
        "Still waiting on the landlord for the signed lease.",
        "Send the report by Friday every week.",
    ),
    Rule(
        Kind.PROCEDURE,
        "A procedure is needed only when that job comes up. A skill is loaded just then.",
        _procedure,
        "Rotating logs: 1) stop the writer 2) move the file aside 3) start the writer 4) compress the old file",
        "House rules: 1) never push to main 2) always sign commits 3) don't skip hooks 4) no force-push",
    ),
    Rule(
        Kind.DATED_EVENT,
        "Tells of one occasion and sets no lasting rule.",
        _dated_event,
        "2025-03-04: the fan was just dusty.",
        "Since 2025-03-04 the fan runs at full speed.",
    ),
    Rule(
        Kind.PROJECT_DETAIL,
        "Detail of one project, needed only while working on it.",
        _project_detail,
        "Kitchen project: two quotes so far, €8,400 and €9,100, worktop is 3.2 m, fitting planned for week 14.",
        "The project uses Python 3.12, Postgres 16 and Redis 7; the API is on port 8000, the docs on port 8001.",
    ),
    Rule(
        Kind.HISTORY,
        "Tells of what happened and sets no lasting rule.",
        _history,
        "The courier lost the parcel and we sent a second one.",
        "User was born in Graz and studied law.",
    ),
    Rule(
        Kind.REFERENCE,
        "Long reference, which can be looked up when it is needed.",
        _long_reference,
        "Part codes:\n| a | 1 |\n| b | 2 |\n| c | 3 |\n| d | 4 |",
        "Part codes: a is 1, b is 2.",
    ),
)


def matching_rule(text: str) -> Rule | None:
    return next((rule for rule in RULES if rule.fits(text)), None)


def is_about_user(text: str) -> bool:
    """Whether the entry says who the user is, as opposed to how they want things done."""
    return bool(_ABOUT_USER.match(text)) and not _FIRM.search(text) and not literals(text)


def lasting_kind(text: str, about_user: bool) -> tuple[Kind, str]:
    """What sort of lasting entry this is, and why it stays."""
    body = prose(text)
    if _QUIRK.search(body):
        return Kind.QUIRK, "A quirk that would catch the agent out again."
    if about_user or cues.WISH.search(body):
        return Kind.PREFERENCE, "Says who the user is or what they want."
    if directs(text) and not _PLACE.search(text):
        return Kind.CONVENTION, "A standing rule."
    return Kind.ENVIRONMENT, "Reads as a lasting fact, and nothing shows it to be spare."
