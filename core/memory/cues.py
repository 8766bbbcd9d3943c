"""The words that show what a sentence is doing, in English and Chinese.

Other languages are known here only by a few unmistakable markers, so their entries are mostly kept.
"""

import re

from trimtab.core.text.patterns import lazy_regex


def any_of(english: str = "", other: str = "") -> re.Pattern[str]:
    """A pattern for any word of two lists. In a list, `_` stands for a space. `english` matches only whole words."""
    whole_words = rf"(?<![A-Za-z0-9_/.'’-])(?:{_choice(english)})(?![A-Za-z0-9_/'’-])" if english else ""
    return lazy_regex("|".join(filter(None, (whole_words, _choice(other)))), re.IGNORECASE)


def _choice(options: str) -> str:
    return "|".join(options.split()).replace("_", " ").replace("'", "['’]")


WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
MONTH = r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
DATE = (
    r"(?:(?<![\d.])(?:(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d[./-][0-3]?\d[./-]20\d\d)(?!\.?\d)"
    r"|(?:\d{4}\s?[年년]\s?)?\d{1,2}\s?[月월]\s?\d{1,2}\s?[日号일]"
    rf"|\b{MONTH}\.?\s[0-3]?\d(?:st|nd|rd|th)?\b(?:,?\s20\d\d)?|\b[0-3]?\d(?:st|nd|rd|th)?\s{MONTH}\b(?:,?\s20\d\d)?)"
)

WHO_THE_USER_IS = any_of("name named speaks? language time_zone timezone pronouns", "姓名 名字 称呼 语言 时区")
_DENIALS = r"no never none nobody nothing neither nor without w/o cannot dislikes? hates? nicht kein\w* nie(?:mals)? pas jamais nunca não"
# A denial that is safe to act on.
PLAIN_NEGATION = any_of(
    f"{_DENIALS} not avoid (?:do|does|is|are|wo|ca|should|must)n't niet geen nooit inte",
    "不(?!过|少|错|然|仅) (?<![特区分类级识告性个])别 勿 禁止 严禁 没有 无法",
)
# Anything that may be a denial. It is only used to hold an edit back.
NEGATION = any_of(
    rf"""{_DENIALS} (?<!but_)not not(?!_limited) avoid\w* forbid\w* prohibit\w* ban(?:ned)? [a-z]{{2,6}}n't instead_of rather_than
    skip zero off_the_table off[-_]limits ruled_out jam[aá]s sin ni ning[uú]n\w* nada nem sem ohne sans aucun\w* non mai senza""",
    """不(?![过少错然仅同]|限于) (?<![特区分类级识告性个])别 勿 禁 没 无(?!论) 未(?!来) 非(?!常) 免(?!费) 反对 反感 讨厌 ≠ (?<!\\w)(?:не|нет|без|никогда|нельзя|không|đừng|cấm|chẳng)(?!\\w)
    ない ません ず 않 없 금지 말고 말것 아니 제외""",
)
ORDER = any_of(
    """always never must (?:should|shall)(?:n't)? ought don't do_not cannot can't may_not avoid only unless required? mandatory
    forbidden no_exceptions (?:has|have)_to whenever every each policy rule lesson going_f(?:orwar|w)d from_now_on
    in_future next_time henceforth standing permanent(?:ly)? daily weekly monthly yearly annually make_sure by_default""",
    """(?<![未何不])必(?!要) 一定要 不要 不得 不准 不许 不能 不可 禁止 严禁 一律 切勿 绝不 只能 只用 今后 以后(?:都|要|所有|一|请|不|别)
    (?:^|[，。；])以后 下次 每[天日周月晚次年] 默认 统一 (?:^|[，。；：])别 应该 规则 约定 原则 结论 教训 注意
    niemals immer nunca siempre jamais toujours sempre никогда всегда 必ず 항상 절대""",
)
WISHES = r"prefers? likes dislikes hates loves wants expects appreciates insists favou?rs (?:does|do)(?:_not|n't)_(?:like|want)"
WISHES_IN_CHINESE = "喜欢 偏好 希望 习惯 讨厌 要求 倾向"
WISH = any_of(rf"{WISHES} preference asks_that would_(?:\w+_)?(?:like|rather|prefer)", WISHES_IN_CHINESE)
PRESENT = any_of(
    """is are has have does needs? uses runs lives works means takes goes gets requires returns fails stays remains belongs
    can will won't isn't aren't doesn't now ignores breaks hangs expires supports contains includes comes keeps makes
    reports sends reads writes opens shows counts covers follows holds points serves listens depends causes drops""",
    "需要 会(?![议员上])(?<![开组机社体学一]会) 可以 位于 用的是 否则 不然 现在 即可 才能",
)
_VERBS = """add address always archive assign book build count cut download enter export find fill freeze issue mail measure press rinse scan select sign answer apply ask assume attach avoid back bump call change check cite clean clear clone close drop dump pause resume
    commit compare confirm connect convert copy create default delete deploy disable do don't double-check draft edit enable
    ensure escape exclude explain fetch filter flag follow format get give go hand ignore import include install
    keep label lead leave let limit link list load lock log look make mark mention merge mount move name never note notify
    offer omit open parse pass paste pick pin ping plan post prefer prefix print pull push put quote read rebuild refer refuse
    reload remember remind remove rename reply report request require reset respond restart retry reuse review round run save
    say schedule search send set share show skip snapshot sort specify spell split start state stay stick stop store strip
    submit summari[sz]e switch tag take tell test treat try turn update upload use validate verify wait warn watch wrap write"""
IMPERATIVE = lazy_regex(
    rf"(?:^|[,;:→]\s*|[.!?]\s+|\b(?:so|then)\s)[\W\d]{{0,4}}(?:(?:please|just|first|also)\s)?(?:{_choice(_VERBS)})\s"
    r"(?!(?:was|were|of|had|\w+ed)\b)|(?:^|[，；：→。])\s*(?:请|先|要|记得|只(?![有剩是]))",
    re.IGNORECASE,
)

_IRREGULAR = """was were had did (?:was|were|had|did|could)n't could went came got took made gave sent spent lost ran found told
    said saw thought knew felt kept left met paid built broke wrote rewrote began became brought bought sold caught
    chose drove fell flew forgot grew held led rang sat stood threw woke won blew ate slept spoke redid been"""
PAST_WORD = lazy_regex(
    rf"(?<![\w'’./`-])(?:{_choice(_IRREGULAR)}|(?:re-)?[A-Za-z]{{2,}}(?<!e)ed|agreed)(?![\w'’/`-])", re.I
)
# After one of these, or before a noun, a participle describes a state instead of telling of an event.
NOT_PAST_AFTER = lazy_regex(
    r"\b(?:is|are|be|being|gets?|stays?|remains?|a|an|the|any|every|each|no|as|if|when|unless|once|until|while|with|of|for|in|to"
    r"|on|by|from|use|keep|prefers?|wants?|likes?)(?:n't)?\s(?:(?:not|never|also|only|always|now|all|already|still|\w+ly)\s)?$",
    re.IGNORECASE,
)
PAST_ELSEWHERE = any_of(
    other="""(?<![为除算罢])了(?![解才就再会要]) 已(?![知有])经? 完成 完毕 当时 后来 结果 曾经 上[次回] 有一[次回] 好?几[遍次] 一开始 得很
    終了 完了 ました った 완료 했 함\\. (?<!\\w)đã(?!\\w)"""
)
WHEN = any_of(
    rf"""yesterday today today's tonight this_(?:morning|afternoon|evening|week|weekend|month|session) overnight
    last_(?:night|week|weekend|month|session|{WEEKDAY}) earlier_today (?:days?|weeks?|hours?)_ago {WEEKDAY} weekend
    that_(?:day|evening|night) the_same_(?:day|evening) session_(?:recap|summary|log|notes?) just_now
    gestern heute ayer hoy ontem hier_soir ieri""",
    "昨[天晚日] 今[天晚早日] 前天 刚才 刚刚 上周 上个?月 (?<![每下])周[一二三四五六日] 本周 这周 周末 上午 那[天晚] 本次会话 先週 어제 오늘 вчера сегодня hôm_qua hôm_nay",
)
# These are past in form, but what they tell of still holds.
STILL_TRUE = any_of(
    """switched moved migrated replaced renamed chose chosen decided agreed adopted installed configured set_up born diagnosed
    married graduated studied grew_up joined founded retired learned learnt discovered found_(?:out|that) turned_out confirmed
    deprecated dropped banned asked_(?:(?:me_)?(?:to|not)|that) told_me corrected_me requested instructed took_over since changed
    named called based located stored pinned enabled disabled approved allowed preferred blocked granted upgraded revoked
    withdrew forbade prohibited authori[sz]ed said_(?:not_)?to said_(?:I|we)_(?:can|may)""",
    "改[用为成发到] 换[成到用] 迁[移到] 转到 决定 确定 定为 出生 毕业 确诊 安装 配置 停用 弃用 发现 原来 起[，,] 开始 过敏 同意 授权 开启 关闭 撤销 收回 让我 叫我",
)
