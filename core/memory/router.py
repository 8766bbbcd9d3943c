"""Where a fact belongs, before it is saved. The first question that fits decides."""

import re
from collections.abc import Callable, Set
from enum import StrEnum

from msgspec import Struct

from trimtab.core.domain.memory import Kind
from trimtab.core.memory import cues
from trimtab.core.memory.cues import any_of
from trimtab.core.memory.facts import literals
from trimtab.core.memory.kinds import is_about_user, lists_skills, matching_rule
from trimtab.core.memory.sentences import directs, past_verbs, prose
from trimtab.core.safety.secrets import has_secret
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import weight

LONG_ENTRY = 400  # characters
HOLDS_SECRET = "It holds a secret. Keep that in a secret store, and remember only where it is."


class Tier(StrEnum):
    USER = "user"
    MEMORY = "memory"
    SKILL = "skill"
    PROJECT = "project-docs"
    BANK = "memory-bank"
    ARTIFACT = "artifact"
    TODO = "todo"
    NOWHERE = "nowhere"


class Placement(Struct, frozen=True):
    home: Tier
    reason: str
    wording: str | None = None  # a shorter wording, on one line


class RoutingRule(Struct, frozen=True):
    home: Tier
    reason: str
    fits: Callable[[str, Kind | None], object]
    example: str


_PERSON = lazy_regex(
    r"\W{0,4}(?:(?:the )?(?:user|operator)(?:'s)? |(?:I|my) |I'm |call me |(?:prefers|likes|dislikes|hates|wants|loves) |用户|我)",
    re.IGNORECASE,
)
_SELF = lazy_regex(
    r"\W{0,4}(?:I(?: am|'m) (?:an? |allergic|based|from|vega|vege)|I (?:live|work|speak)|my (?:name|time ?zone|birthday|wife|husband|partner)\b|call me |我(?:叫|是|住在))",
    re.IGNORECASE,
)
_TASTE = any_of("like dislike hate love want expect favou?rite")  # forms that count only after "I" or "the user"
_MANNER = lazy_regex(
    r"\W{0,4}(?:always |never |please |don't |do not )?(?:reply|answer|respond|address|explain things|keep (?:answers|replies))\b",
    re.IGNORECASE,
)
_PASSING = any_of(
    "today tonight right_now at_the_moment this_morning this_afternoon just_now for_now", "今天 今晚 刚才 此刻"
)
_CHATTER = lazy_regex(
    r"\W*(?:(?:ok(?:ay)?|thanks?|thank you|hi|hello|great|cool|lol|yes|no|sure|done|good (?:morning|night)|好的|谢谢|你好)\b\W*)*$",
    re.IGNORECASE,
)
_RECORD_LINE = lazy_regex(
    r"""^\s*(?:\W?\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\W?\d\d:\d\d:\d\d|\W?(?:INFO|WARN|DEBUG|ERROR)\b|at \S+ ?\(|File ".*", line \d|[\[\]{}],?$|"[^"]*": |\S*(?:[,\t;]\S*){2,}$|[\d.]+(?:\s+[\d.]+){2,}$)"""
)
_WORK = any_of(
    "PR pull_request sprint milestone migration release shipped decided meeting ticket roadmap", "项目 上线 迭代 会议"
)
_TASK = lazy_regex(r"\W*(?:todo|need to|remember to|待办)", re.IGNORECASE)
_HOW = lazy_regex(r"^\W*(?:to|how to) \w[^:,]{0,60}[:,]|^\w+ by \w+ing\b|\bthen\b.*\bthen\b|先.*然后", re.IGNORECASE)


def _is_raw_data(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip()]
    dump = text.startswith(("{", "[")) and text.endswith(("}", "]")) and text.count(",") >= 3 and not directs(text)
    dump = dump or "Traceback (most recent call last)" in text or len(re.findall(r"\S+,\S+,\S+", text)) >= 3
    figures = len(text) >= 80 and len(re.findall(r"[\d,.;|\s-]", text)) > len(text) * 0.8
    records = len(lines) >= 3 and sum(bool(_RECORD_LINE.match(line)) for line in lines) * 2 >= len(lines)
    return dump or figures or records


def _guess_kind(text: str) -> Kind | None:
    """Guess the kind as the trim does, but more boldly, since a wrong guess loses nothing here."""
    body, rule = prose(text), matching_rule(text)
    if _WORK.search(body) and (past_verbs(body) or rule or "%" in body) and not directs(text) and not _TASK.match(text):
        return Kind.PROJECT_DETAIL
    if rule and not (rule.kind is Kind.PROJECT_DETAIL and len(text) <= LONG_ENTRY):
        return rule.kind
    steps = len(re.findall(r",|，|\b(?<!, )(?:and|then)\b|然后|再", body))
    return Kind.PROCEDURE if steps >= 2 and _HOW.search(body) and not cues.PLAIN_NEGATION.search(body) else None


def _is_lasting(text: str, kind: Kind | None) -> bool:
    """Whether the text could be needed at the start of any conversation."""
    passing = is_passing(text) and not (cues.ORDER.search(prose(text)) or literals(text))
    small_talk = _CHATTER.match(text) or re.match(r"(?i)thank|[a-z]*$", text) or text.endswith(("?", "？"))
    return kind is None and not (passing or small_talk or _is_raw_data(text))


def is_passing(text: str) -> bool:
    """Whether the text says that it holds only for the moment."""
    return _PASSING.search(text) is not None


def _is_preference(text: str) -> bool:
    personal = _PERSON.match(text) and (_TASTE.search(text) or cues.WISH.search(text))
    return bool(personal or is_about_user(text) or _SELF.match(text) or _MANNER.match(text))


QUESTIONS = (
    RoutingRule(
        Tier.USER,
        "A stable preference, or who the user is: needed in every conversation.",
        lambda text, kind: _is_lasting(text, kind) and _is_preference(text),
        "Prefers short answers.",
    ),
    RoutingRule(
        Tier.MEMORY,
        "Nothing marks it as passing or as a procedure, so it counts as a lasting fact. Keep it to one line.",
        lambda text, kind: _is_lasting(text, kind) and len(text) <= LONG_ENTRY,
        "Staging uses port 7001.",
    ),
    RoutingRule(
        Tier.SKILL,
        "A procedure is needed only when that job comes up. A skill is loaded just then.",
        lambda _, kind: kind is Kind.PROCEDURE,
        "Rotating logs: 1) stop the writer 2) move the file aside 3) start the writer 4) compress the old file",
    ),
    RoutingRule(
        Tier.PROJECT,
        "History, or the state of one project: it belongs with that project's documents.",
        lambda text, kind: (
            not _is_raw_data(text) and (kind is Kind.PROJECT_DETAIL or (kind is Kind.HISTORY and weight(text) >= 40))
        ),
        "The courier lost the parcel and we sent a second one.",
    ),
    RoutingRule(
        Tier.BANK,
        "Long reference, which can be looked up when it is needed.",
        lambda text, kind: not _is_raw_data(text) and (kind is Kind.REFERENCE or _is_lasting(text, kind)),
        "Part codes:\n| a | 1 |\n| b | 2 |\n| c | 3 |\n| d | 4 |",
    ),
    RoutingRule(
        Tier.ARTIFACT,
        "Raw data. Save it as a file, and remember at most where that is.",
        lambda text, _: _is_raw_data(text),
        "id,name,total\n1,tea,4.50\n2,pot,19.00",
    ),
    RoutingRule(
        Tier.TODO,
        "A task, which goes out of date. It belongs on a todo list.",
        lambda _, kind: kind is Kind.TODO,
        "TODO: renew the domain.",
    ),
)


def route(text: str, skill_names: Set[str] = frozenset()) -> Placement:
    text = text.strip()
    if has_secret(text):
        return Placement(Tier.NOWHERE, HOLDS_SECRET)
    if lists_skills(text, skill_names):
        return Placement(Tier.NOWHERE, "A list of skills. The agent is given the current list anyway.")
    kind = _guess_kind(text)
    for question in QUESTIONS:
        if question.fits(text, kind):
            shorter = " ".join(text.split())
            in_memory = question.home in (Tier.USER, Tier.MEMORY)
            return Placement(question.home, question.reason, shorter if in_memory and shorter != text else None)
    return Placement(Tier.NOWHERE, "It tells of one moment, and would change no later decision.")
