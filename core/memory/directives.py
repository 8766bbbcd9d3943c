"""The words that mark a preference, a prohibition or a permission. Together these are called rules.

A word list cannot tell what a sentence means. So these lists only ever hold an edit back: a word that is wrongly
taken for a rule costs a little room, and never a fact.
"""

import re
from enum import IntEnum
from functools import lru_cache

from trimtab.core.memory import cues
from trimtab.core.memory.clauses import between_semicolons, by_sentence, clauses
from trimtab.core.memory.cues import NEGATION, WISHES, WISHES_IN_CHINESE, any_of
from trimtab.core.memory.facts import literals, numbers, without_literals
from trimtab.core.text.patterns import lazy_regex


class RuleLevel(IntEnum):
    """How much a clause reads as a rule."""

    NONE = 0
    MAYBE = 1  # it instructs, denies or sets a condition, as a technical note often does too
    RULE = 2


_RULE = any_of(
    f"""{WISHES} never always must(?:n't)? should(?:n't)? shall ought do_not may_not forbid\\w* prohibit\\w* banned off[-_]limits
    allowed permi(?:tted|ssion) approv\\w+ consent sign-?off authori[sz]ed free_to (?:ok|okay|fine)_to unasked
    ask(?:s|ed)?_(?:first|before|that|to|not|me) without_(?:asking|confirm\\w*) confirm(?:s|ation)?
    want dislike hate expect insist values appreciate favou?r would_(?:like|rather) annoy\\w+ frustrat\\w+ (?<!to_)avoid
    (?:the_)?user_(?:requires|needs|says|said) hands_off off_the_table out_of_bounds up_to_(?:me|you|him|her) leave_\\w+_alone
    ruled_out (?:is|are)_preferred (?:I|you|agent|ones?)_can address(?:ed)?_(?:\\w+_)?as call_(?:me|him|her|them)
    may(?!_(?:\\d|be|fail|need|take|have|hang|break|say))(?<=(?-i:may))
    nunca siempre jam[aá]s prohibido prefiere quiere debe sempre proibido prefere quer deve jamais toujours interdit
    préfère veut doit nie(?:mals)? immer verboten bevorzugt möchte darf muss soll mai vietato preferisce vuole""",
    f"""{WISHES_IN_CHINESE} 禁止 严禁 不得 不准 不许 不要(?!紧) 切勿 勿 绝不 必须 务必 (?<![无毋])须 一律 一定要 只能 只用 不接受 不考虑 反对
    不爱 反感 重视 在意 允许 可以 随便 随意 授权 同意 批准 确认后 先确认 先问 优先 称呼 (?:^|[，。；,;])别
    никогда всегда нельзя запрещ предпочита хочет долж обязательно можно
    必ず 絶対 ないで ならない 好む 好き てほしい 항상 절대 금지 반드시 않는다 않고 말고 원하 원한 싶어 선호 좋아 해야
    (?<!\\w)(?:không_được|không_bao_giờ|đừng|luôn|phải|muốn|thích|cấm|tự_làm)(?!\\w)""",
)
# These say that a rule follows, and are no part of it.
_ANNOUNCES = any_of(
    "a_rule from_now_on going_forward for_good (?:rules?|polic(?:y|ies)|conventions?|priority)(?=\\W*:) preferred preferences?",
    "铁律 红线 规矩 规范 原则 今后 以后都 규칙",
)
_OPENS_WITH_BAN = lazy_regex(
    r"[\W\d]{0,6}(?:(?:and|but|so|please) )?(?:no(?! longer)|don['’]t|only|nobody|nothing|não|ne|keine?|non|không|не) ",
    re.IGNORECASE,
)
_MAYBE = any_of(
    """only sole unless except without instead rather needs? required?s? ha(?:s|ve)_to use using defaults? whenever every each
    if when over before after until first critical important careful warn\\w* rules? style workflow cap limit max(?:imum)? minimum
    solo sólo sin antes si cuando apenas só sem seulement sans avant nur erst ohne vor wenn""",
    "→ -> => (?<=[^\\x00-\\x7f])> \\)> 用 走 先 才 需 要 应 只 仅 别 不 默认 统一 每 如果 若 时 前 后 上限 规则 约定 策略 风格 注意 только если 만 때 chỉ khi trước",
)
_REASON = lazy_regex(
    r"\W*(?:because|since|as|avoiding|so that|which|otherwise|e\.g|for example|such as|ya que|porque|parce|weil|vì)\b|因为|否则|不然|比如|例如",
    re.IGNORECASE,
)
_NAME = lazy_regex(r"(?<=[^\s.:：*] )[A-Z]|(?<=\w)[A-Z]|(?<=[^\x00-\x7f])[A-Za-z]")


def states_rule(text: str) -> bool:
    """Whether one clause reads as a rule, with no regard to those around it."""
    words = without_literals(text).replace("**", "")
    return bool(_RULE.search(words) or _OPENS_WITH_BAN.match(words))


def only_announces(text: str) -> bool:
    return _ANNOUNCES.fullmatch(text.strip("* ")) is not None


def rule_level(text: str) -> RuleLevel:
    """How much one clause reads as a rule. Pass a label with its colon."""
    words = without_literals(text).replace("**", "")
    if states_rule(text) or _ANNOUNCES.search(words):
        return RuleLevel.RULE
    return RuleLevel.MAYBE if _MAYBE.search(words) or NEGATION.search(words) or gives_order(text) else RuleLevel.NONE


def gives_order(text: str) -> bool:
    return cues.IMPERATIVE.search(f"{text} ") is not None


def is_reason(text: str) -> bool:
    """Whether a clause only gives a reason or an example."""
    return _REASON.match(text) is not None


def is_specific(text: str) -> bool:
    """Whether the text has a literal, a figure or a name. A fact does, and a taste such as "short answers" does not."""
    return bool(literals(text) or numbers(text) or _NAME.search(text))


@lru_cache(maxsize=4096)
def rule_levels(text: str) -> tuple[RuleLevel, ...]:
    """The level of each clause. A rule's word reaches to the next semicolon, or from a label to the sentence's end."""
    parts, found = clauses(text), list[RuleLevel]()
    for sentence in by_sentence(parts):
        labels = (rule_level(f"{parts[index].text}:") for index in sentence if parts[index].is_label)
        label = max(labels, default=RuleLevel.NONE)
        for stretch in between_semicolons(parts, sentence):
            own = {index: rule_level(parts[index].text) for index in stretch}
            shared = max(label, *(RuleLevel.NONE if parts[index].is_aside else own[index] for index in stretch))
            found += [max(level, shared) for level in own.values()]
    return tuple(found)


def holds_rule(text: str) -> bool:
    return RuleLevel.RULE in rule_levels(text)
