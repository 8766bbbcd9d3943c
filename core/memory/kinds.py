"""A guess at what one entry is, from its shape and its words. The first kind that fits decides."""

import re
from collections.abc import Callable, Set

from msgspec import Struct

from trimtab.core.domain.memory import Kind
from trimtab.core.memory import cues
from trimtab.core.memory.clauses import clauses, joined
from trimtab.core.memory.cues import any_of
from trimtab.core.memory.directives import RuleLevel, holds_rule, rule_levels
from trimtab.core.memory.facts import literals, values_in
from trimtab.core.memory.procedures import split_steps
from trimtab.core.memory.sentences import directs, past_verbs, prose, sentences, states_fact
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import weight


class KindRule(Struct, frozen=True):
    """One kind of entry, and the test for it. `guess` completes the sentence "This looks like …"."""

    kind: Kind
    guess: str
    fits: Callable[[str], object]
    example: str
    near_miss: str


_SLUG = lazy_regex(r"(?<![\w/.-])[a-z][a-z0-9]{0,40}(?:[-_][a-z][a-z0-9]{0,40}){1,8}(?![\w-])", re.ASCII)
_SKILLS = any_of("skills", "技能")
_OWNING = any_of("have installed available enabled loaded created active custom", "已安?装 已创建 已有 可用 现有")
_TODO = lazy_regex(
    r"[\W\d]{0,6}(?:(?-i:TODO|FIXME)\b|待办|待处理|(?:to[- ]?do|next steps?|pending|follow[- ]?up|in progress)\W{0,2}[:：]"
    r"|\[ \] |(?:still )?(?:waiting (?:on|for)|needs? to (?:chase|finish|follow up))\b|remember to .{0,80}\b(?:tomorrow|next week))",
    re.IGNORECASE,
)
_FINISHED = any_of(
    "fixed merged deleted finished completed shipped deployed pushed failed started cleaned installed",
    "已(?:经|完成|修|安装) 完成 修了 완료 終了 完了",
)
_PERSON = any_of("user operator she he they", "用户 [他她]")
_ABOUT_USER = lazy_regex(
    r"\W{0,4}(?:(?:the )?user(?:'s (?:name|birthday|time ?zone)\b| (?:is (?:an? |named|called|based|from)|lives|works|was born|speaks))"
    r"|用户(?:叫|名叫|是|住在|来自))",
    re.IGNORECASE,
)
_QUIRK = any_of("silently otherwise hangs? fails? crash(?:es)? breaks? ignores? quirk gotcha", "否则 不然 报错 坑")
_OWN_SETUP = any_of("env(?:ironment)? setup config\\w* provider hardware machine user name runs", "环境 配置 主机 用户")
_LONG_REFERENCE = 600


def lists_skills(text: str, known: Set[str]) -> bool:
    """Whether the entry is mostly a list of skills, which the index already gives the model."""
    names = set(_SLUG.findall(text)) | (set(re.findall(r"[\w-]+", text, re.ASCII)) & known)
    label = clauses(text)[0].text if text.strip() else ""
    announced = _SKILLS.search(label) and (_OWNING.search(label) or names & known)
    listed = len(names & known) >= 3 and sum(map(len, names & known)) >= len(text) / 2
    return bool(announced or listed) and len(re.findall(r"[,、，/]", text)) >= 2 and not directs(text)


def is_about_user(text: str) -> bool:
    """Whether the entry says who the user is, as opposed to how they want things done."""
    return bool(_ABOUT_USER.match(text)) and not literals(text)


def is_event(text: str) -> bool:
    """Whether the text tells of something that is over, and of nothing that still holds."""
    parts = clauses(prose(text))
    said = [sentence for sentence in sentences(prose(text)) if not _is_over(sentence)]
    if holds_rule(text) or directs(text) or cues.STILL_TRUE.search(prose(text)) or len(said) * 2 > len(sentences(text)):
        return False
    body = joined([part for part in parts if not part.is_label])
    if _PERSON.search(body) and not _FINISHED.search(body):  # what somebody said or chose may well still hold
        return False
    if re.search(cues.DATE, text, re.IGNORECASE) or cues.WHEN.search(text):
        return _is_over(body) and not (states_fact(body) and literals(text))
    is_over = bool(_FINISHED.search(body)) and not states_fact(body)
    return is_over and not literals(text) and max(rule_levels(text)) is RuleLevel.NONE


def is_everyday(text: str) -> bool:
    """Whether the text reads as the agent's own setup, or as a warning about a tool. Either may be needed at any time."""
    return bool(_OWN_SETUP.search(clauses(text)[0].text) or _QUIRK.search(prose(text)))


def _is_over(text: str) -> bool:
    return bool(past_verbs(text) or _FINISHED.search(text))


def _is_project_detail(text: str) -> bool:
    """Whether the text has many exact values under one name."""
    is_dense = weight(text) >= 150 and len(values_in(text)) >= 3 and len(clauses(text)) >= 3
    return is_dense and not is_everyday(text) and not holds_rule(text)


def _is_history(text: str) -> bool:
    is_story = past_verbs(text) >= 2 and not directs(text) and not states_fact(text)
    return is_story and not cues.STILL_TRUE.search(prose(text)) and not literals(text) and not holds_rule(text)


def _is_reference(text: str) -> bool:
    return (text.count("\n|") >= 4 or weight(text) > _LONG_REFERENCE) and not directs(text) and not holds_rule(text)


RULES = (
    KindRule(
        Kind.TODO,
        "a task, which will go out of date",
        _TODO.match,
        "TODO: ask the landlord for the signed lease.",
        "Chores: `- [ ]` in Home.md marks an open task.",
    ),
    KindRule(
        Kind.PROCEDURE,
        "the steps of one job, needed only when that job comes up",
        split_steps,
        "Rotating logs: 1) stop the writer 2) move the file aside 3) start the writer 4) compress the old file",
        "House rules: 1) never push to main 2) always sign commits 3) don't skip hooks 4) no force-push",
    ),
    KindRule(
        Kind.DATED_EVENT,
        "something that is over, and sets no lasting rule",
        is_event,
        "2025-03-04: the fan was just dusty.",
        "2025-03-04: no deploys on Fridays.",
    ),
    KindRule(
        Kind.HISTORY,
        "a story that sets no lasting rule",
        _is_history,
        "The courier lost the parcel and we ordered a second one.",
        "User was born in Graz and studied law.",
    ),
    KindRule(
        Kind.REFERENCE,
        "reference, which can be looked up when it is needed",
        _is_reference,
        "Part codes:\n| a | 1 |\n| b | 2 |\n| c | 3 |\n| d | 4 |",
        "Part codes: a is 1, b is 2.",
    ),
    KindRule(
        Kind.PROJECT_DETAIL,
        "the detail of one project, needed only while working on it",
        _is_project_detail,
        "Kitchen refit: two quotes so far, €8,400 and €9,100, the worktop is 3.2 m long, the hob is 60 cm wide,"
        " and the fitting is planned for week 14, with the tiler coming after that.",
        "The API is on port 8000, the docs on port 8001.",
    ),
)


def matching_rule(text: str) -> KindRule | None:
    return next((rule for rule in RULES if rule.fits(text)), None)


def lasting_kind(text: str, about_user: bool) -> tuple[Kind, str]:
    """What sort of lasting entry this seems to be, and why it stays."""
    if about_user or cues.WISH.search(prose(text)):
        return Kind.PREFERENCE, "It seems to say who the user is or what they want."
    if holds_rule(text):
        return Kind.CONVENTION, "It looks like a lasting rule."
    if _QUIRK.search(prose(text)):
        return Kind.QUIRK, "It looks like a pitfall that the agent would run into again."
    return Kind.CONVENTION if directs(text) else Kind.ENVIRONMENT, "Nothing suggests that it is unneeded."
