"""What one entry is, judged on its own. The first rule that fits decides; an entry that fits none is kept."""

import re
from collections.abc import Callable, Set

from msgspec import Struct

from trimtab.core.domain.memory import Kind
from trimtab.core.memory import cues
from trimtab.core.memory.cues import either
from trimtab.core.memory.events import is_dated_event, is_history
from trimtab.core.memory.sentences import (
    directs,
    literals,
    numbers,
    past_verbs,
    prose,
)
from trimtab.core.memory.steps import split_steps
from trimtab.core.memory.tasks import is_todo
from trimtab.core.text.words import weight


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

_PROJECT = either(
    """project feature deal status draft results? params parameters experiment trial pilot ablation campaign budget quoted? quotes
    tender bid hiring candidates? milestone roadmap phase sprint launch redesign so_far eval proposal dispute grant
    revision estimate plan(?:ned|ning)? strategy prototype spec scope unit_order agenda itinerary programme outline chapter
    contract sponsor tbc tbd round backlog leaning lean_towards break-even est signed_up booked branch PR Q[1-4]""",
    "项目 方案 报价 预算 进度 进展 [一二三]期 初步 打算 计划 试验 实验 草稿 初稿 第.版 候选 目标 供应商 样品 毛利 活动 案：",
)
_MONEY = re.compile(r"[$€£¥]\s?\d|\d\s?(?:元|万|块|EUR|USD|CZK|k\b)")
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


def _procedure(text: str) -> bool:
    return split_steps(text) is not None


def _project_detail(text: str) -> bool:
    body = prose(text)
    if _FIRM.search(body) or cues.PLACE.search(text) or cues.WISH.search(body) or weight(text) < 90:
        return False
    signs = len({word.lower() for word in _PROJECT.findall(body)}) + bool(_MONEY.search(body))
    figures = len(numbers(body))
    facts = len(re.findall(r"[,;，；、]|\.\s|。", body)) + 1
    orders = len(cues.IMPERATIVE.findall(body)) + len(cues.ORDER.findall(body))
    worked_out = weight(text) >= 200 and facts >= 5 and not orders and (signs or past_verbs(body))
    if worked_out and re.match(r"[^.。]{4,60}[:：]", text) and past_verbs(body) <= 3 and figures >= 2:
        return True
    return facts >= 3 and signs >= 1 and figures >= 1 and signs * 2 + min(figures, 4) - orders * 2 >= 5


def _long_reference(text: str) -> bool:
    table = text.count("\n|") >= 4
    return (table or weight(text) > _LONG_REFERENCE) and not directs(text) and past_verbs(text) < 2


RULES = (
    Rule(
        Kind.TODO,
        "A task, which goes out of date. It belongs in the handoff file.",
        is_todo,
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
        is_dated_event,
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
        is_history,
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
    if directs(text) and not cues.PLACE.search(text):
        return Kind.CONVENTION, "A standing rule."
    return Kind.ENVIRONMENT, "Reads as a lasting fact, and nothing shows it to be spare."
