"""The words that mark a preference, a prohibition or a permission. Together these are called rules.

A word list cannot tell what a sentence means. So these lists only ever hold an edit back: a word that is wrongly
taken for a rule costs a little room, and never a fact.
"""

import re
from enum import IntEnum
from functools import lru_cache

from trimtab.core.memory import cues
from trimtab.core.memory.clauses import between_semicolons, by_sentence, clauses
from trimtab.core.memory.cues import either
from trimtab.core.memory.facts import literals, numbers, without_literals


class Force(IntEnum):
    """How much a clause reads as a rule."""

    NONE = 0
    MAYBE = 1  # it instructs, denies or sets a condition, as a technical note often does too
    RULE = 2


_RULE = either(
    """never always must(?:n't)? should(?:n't)? shall ought do_not may_not forbid\\w* prohibit\\w* banned off[-_]limits
    allowed permi(?:tted|ssion) approv\\w+ consent sign-?off authori[sz]ed free_to (?:ok|okay|fine)_to unasked
    ask(?:s|ed)?_(?:first|before|that|to|not|me) without_(?:asking|confirm\\w*) confirm(?:s|ation)?
    prefers? wants? likes dislikes? hates? loves expects? insists? values appreciates? favou?rs? would_(?:like|rather)
    (?:does|do)(?:_not|n't)_(?:like|want) annoy\\w+ frustrat\\w+ (?<!to_)avoid (?:the_)?user_(?:requires|needs|says|said)
    hands_off off_the_table out_of_bounds up_to_(?:me|you|him|her) leave_\\w+_alone
    ruled_out (?:is|are)_preferred (?:I|you|agent|ones?)_can address(?:ed)?_(?:\\w+_)?as call_(?:me|him|her|them)
    may(?!_(?:\\d|be|fail|need|take|have|hang|break|say))(?<=(?-i:may))
    nunca siempre jam[aá]s prohibido prefiere quiere debe sempre proibido prefere quer deve jamais toujours interdit
    préfère veut doit nie(?:mals)? immer verboten bevorzugt möchte darf muss soll mai vietato preferisce vuole""",
    """禁止 严禁 不得 不准 不许 不要(?!紧) 切勿 勿 绝不 必须 务必 (?<![无毋])须 一律 一定要 只能 只用 不接受 不考虑 反对
    偏好 喜欢 不爱 讨厌 反感 希望 倾向 习惯 重视 在意 要求 允许 可以 随便 随意 授权 同意 批准 确认后 先确认 先问 优先 称呼 (?:^|[，。；,;])别
    никогда всегда нельзя запрещ предпочита хочет долж обязательно можно
    必ず 絶対 ないで ならない 好む 好き てほしい 항상 절대 금지 반드시 않는다 않고 말고 원하 원한 싶어 선호 좋아 해야
    (?<!\\w)(?:không_được|không_bao_giờ|đừng|luôn|phải|muốn|thích|cấm|tự_làm)(?!\\w)""",
)
# These say that a rule follows, and are no part of it.
_ANNOUNCES = either(
    "a_rule from_now_on going_forward for_good (?:rules?|polic(?:y|ies)|conventions?|priority)(?=\\W*:) preferred preferences?",
    "铁律 红线 规矩 规范 原则 今后 以后都 규칙",
)
_OPENS_WITH_BAN = re.compile(
    r"[\W\d]{0,6}(?:(?:and|but|so|please) )?(?:no(?! longer)|don['’]t|only|nobody|nothing|não|ne|keine?|non|không|не) ",
    re.IGNORECASE,
)
_MAYBE = either(
    """only sole unless except without instead rather needs? required?s? ha(?:s|ve)_to use using defaults? whenever every each
    if when over before after until first critical important careful warn\\w* rules? style workflow cap limit max(?:imum)? minimum
    solo sólo sin antes si cuando apenas só sem seulement sans avant nur erst ohne vor wenn""",
    "→ -> => (?<=[^\\x00-\\x7f])> \\)> 用 走 先 才 需 要 应 只 仅 别 不 默认 统一 每 如果 若 时 前 后 上限 规则 约定 策略 风格 注意 только если 만 때 chỉ khi trước",
)
NEGATION = either(
    """(?<!but_)not not(?!_limited) no never none nobody nothing neither nor without w/o cannot avoid\\w* dislikes? hates? forbid\\w* prohibit\\w* ban(?:ned)?
    [a-z]{2,6}n't instead_of rather_than skip zero off_the_table off[-_]limits ruled_out
    nunca jam[aá]s sin ni ning[uú]n\\w* nada não nem sem nicht kein\\w* nie(?:mals)? ohne pas jamais sans aucun\\w* non mai senza""",
    """不(?![过少错然仅同]|限于) (?<![特区分类级识告性个])别 勿 禁 没 无(?!论) 未(?!来) 非(?!常) 免(?!费) 反对 反感 讨厌 ≠ (?<!\\w)(?:не|нет|без|никогда|нельзя|không|đừng|cấm|chẳng)(?!\\w)
    ない ません ず 않 없 금지 말고 말것 아니 제외""",
)
_REASON = re.compile(
    r"\W*(?:because|since|as|avoiding|so that|which|otherwise|e\.g|for example|such as|ya que|porque|parce|weil|vì)\b|因为|否则|不然|比如|例如",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[^\s.:：*] )[A-Z]|(?<=\w)[A-Z]|(?<=[^\x00-\x7f])[A-Za-z]")


def states_rule(text: str) -> bool:
    """Of one clause, with no regard to those around it."""
    words = without_literals(text).replace("**", "")
    return bool(_RULE.search(words) or _OPENS_WITH_BAN.match(words))


def only_announces(text: str) -> bool:
    return _ANNOUNCES.fullmatch(text.strip("* ")) is not None


def force_of(text: str) -> Force:
    """Likewise. Give a label with its colon."""
    words = without_literals(text).replace("**", "")
    if states_rule(text) or _ANNOUNCES.search(words):
        return Force.RULE
    return Force.MAYBE if _MAYBE.search(words) or NEGATION.search(words) or orders(text) else Force.NONE


def orders(text: str) -> bool:
    return cues.IMPERATIVE.search(f"{text} ") is not None


def is_reason(text: str) -> bool:
    """Whether a clause only gives a reason or an example."""
    return _REASON.match(text) is not None


def is_specific(text: str) -> bool:
    """Whether it has what a fact has, and a taste such as "short answers" does not: a literal, a figure or a name."""
    return bool(literals(text) or numbers(text) or _NAME.search(text))


@lru_cache(maxsize=4096)
def forces(text: str) -> tuple[Force, ...]:
    """For each clause. A rule's word reaches to the next semicolon, or from a label to the end of the sentence."""
    parts, found = clauses(text), list[Force]()
    for sentence in by_sentence(parts):
        label = max(
            (force_of(f"{parts[index].text}:") for index in sentence if parts[index].is_label), default=Force.NONE
        )
        for stretch in between_semicolons(parts, sentence):
            own = {index: force_of(parts[index].text) for index in stretch}
            shared = max(label, *(Force.NONE if parts[index].is_aside else own[index] for index in stretch))
            found += [max(force, shared) for force in own.values()]
    return tuple(found)


def holds_rule(text: str) -> bool:
    return Force.RULE in forces(text)
