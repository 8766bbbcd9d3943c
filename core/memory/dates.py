"""The dates in an entry, and whether it names an end that has passed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from msgspec import Struct

from trimtab.core.memory import cues
from trimtab.core.memory.clauses import clauses
from trimtab.core.memory.cues import MONTH, any_of
from trimtab.core.memory.facts import literals, without_literals
from trimtab.core.memory.languages import is_readable
from trimtab.core.memory.sentences import past_verbs
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import weight

_WHEN = "⌚"  # stands in for the dates, which may have commas
_TRAILING = 12  # characters. A longer text after the dates describes the things that they pick out
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_FIRST_DAY = r"(?P<first>[0-3]?\d(?:st|nd|rd|th)? ?(?:[-–]|to) ?)?"
_YEAR = r"(?P<year>20\d\d)"
_SPELLINGS = tuple(
    lazy_regex(rf"(?<![\dA-Za-z_./]){spelling}(?![\d_]|\.\d)", re.IGNORECASE)
    for spelling in (
        rf"{_YEAR}[-/.](?P<month>[01]?\d)[-/.]{_DAY}",
        rf"{_DAY}[-/.](?P<either>[0-3]?\d)[-/.]{_YEAR}",
        rf"(?:{_YEAR} ?[年년] ?)?(?P<month>[01]?\d) ?[月월] ?(?P<first>[0-3]?\d[日号]?[-–至到])?{_DAY} ?[日号일]",
        rf"{_FIRST_DAY}{_DAY} (?:of )?(?P<month>{MONTH})\b\.?(?:,? {_YEAR})?",
        rf"(?P<month>{MONTH})\.? {_FIRST_DAY}{_DAY}\b(?:,? {_YEAR})?",
    )
)
_JOINS_TWO = lazy_regex(r" ?(?:[-–—~至到]|to|until|through|and|al?|au|bis|부터|から|đến) ?", re.IGNORECASE)
_UNTIL = lazy_regex(
    r"(?:\b(?:until|till|through|thru|hasta el|até|bis|jusqu'au|đến hết)|截至|截止到?|直到|至) ?$", re.IGNORECASE
)
_DEADLINE = lazy_regex(r"\b(?:by|before|due)\b[^.;]{0,30}$", re.IGNORECASE)
_FOR_A_WHILE = any_of(
    """away holidays? vacation leave trip travel(?:l?ing)? out_of_(?:the_)?office ooo offline unavailable closed paused?
    suspended freeze frozen on_hold temporar(?:y|ily) for_now instead_of staying visiting""",
    "出差 休假 放假 请假 旅行 停更 暂停 暂时 临时 闭店 冻结",
)
_OF_THAT_TIME = lazy_regex(
    r"\b(?:then|that (?:week|time|period)|those days|meanwhile|in the meantime)\W*$|^\W*(?:during|meanwhile|until then)\b"
    r"|^\W*(?:and )?then (?:it )?(?:goes back|back to normal|resumes?|as usual)\W*$|^期间|^届时",
    re.IGNORECASE,
)
_SAYS_MORE = any_of("and but also prefers? likes wants", "并且 而且 但 喜欢")
_OUTLASTS = any_of(
    "always never every_year annual(?:ly)? yearly since from_now_on after(?:wards)? thereafter extended renew\\w* unless or_later at_least",
    "每年 以后 今后 之后 永远 延长 续",
)


class Dated(Struct, frozen=True):
    """Where a date is written, and the last `day` that it can mean. That is None if the entry has no year."""

    start: int
    end: int
    day: date | None
    is_span: bool  # as in "3-9 March"


class Ending(Struct, frozen=True):
    """An end that has passed. It is `proved` if the whole entry is about the time that ended on that day."""

    written: str
    day: date
    proved: bool


def dates_in(text: str) -> list[Dated]:
    """A date with no year takes that of the date before it, or else after it."""
    matches: list[re.Match[str]] = []
    for match in sorted((found for spelling in _SPELLINGS for found in spelling.finditer(text)), key=re.Match.start):
        if not matches or match.start() >= matches[-1].end():
            matches.append(match)
    year, found = next((int(match["year"]) for match in matches if match["year"]), None), list[Dated]()
    for match in matches:
        year = int(match["year"]) if match["year"] else year
        day = max(_readings(match, year), default=None) if year else None
        if day and year and not match["year"] and found and found[-1].day and day < found[-1].day:
            day = max(_readings(match, year + 1), default=None)
        found.append(Dated(*match.span(), day, bool(match.groupdict().get("first"))))
    return found


def ending_of(text: str, today: date) -> Ending | None:
    """The end that the entry gives itself, if that and all its other dates are past."""
    dates = dates_in(text := re.sub(r"[^\S\n]", " ", text))  # a no-break space is a space
    if any(found.day is None or found.day >= today for found in dates):
        return None
    for earlier, found in zip([None, *dates], dates, strict=False):
        assert found.day
        before = text[max(found.start - 40, 0) : found.start]
        spans = earlier and _JOINS_TWO.fullmatch(text, earlier.end, found.start)
        until = _UNTIL.search(before)
        if spans or until or found.is_span:
            start = earlier.start if earlier and spans else found.start - len(until[0] if until else "")
            return Ending(text[start : found.end], found.day, _is_all_about(text, start, found.end, bool(until)))
        if _DEADLINE.search(before) or text.startswith(("前", "之前"), found.end):
            return Ending(text[found.start : found.end], found.day, False)
    return None


def _is_all_about(text: str, start: int, end: int, until: bool) -> bool:
    """Whether the text is only about this span. "Invoices from 1 May to 30 June have the old rate" outlasts it."""
    if not is_readable(text) or _OUTLASTS.search(without_literals(text)) or past_verbs(_FOR_A_WHILE.sub("", text)):
        return False
    parts = clauses(f"{text[:start]}{_WHEN}{text[end:]}")
    own = next((index for index, part in enumerate(parts) if _WHEN in part.text), None)
    if own is None or literals(text) or not all(part.is_label for part in parts[:own]):
        return False
    opens = parts[own].text.strip("* ") == _WHEN  # "Until 9 March, use the back door"
    if not all(_OF_THAT_TIME.search(part.text) or dates_in(part.text) for part in parts[own + 1 + opens :]):
        return False
    said, after = " ".join(part.text for part in parts[: own + 1 + opens]), parts[own].text.partition(_WHEN)[2]
    if _SAYS_MORE.search(said):
        return False
    if weight(after.strip()) > (0 if until else _TRAILING) and not parts[own].text.startswith(_WHEN):
        return False
    order = said.replace(_WHEN, "").strip(" *") + " "
    is_order = cues.IMPERATIVE.match(order) or order.lower().startswith("no ")
    return bool(_FOR_A_WHILE.search(said) or (until and is_order))


def _readings(match: re.Match[str], year: int) -> Iterator[date]:
    """The days that a written date can mean. 03/04/2026 can mean two."""
    day, fields = int(match["day"]), match.groupdict()
    if either_way := fields.get("either"):
        pairs = [(int(either_way), day), (day, int(either_way))]
    else:
        month = fields["month"]
        pairs = [(int(month) if month.isdecimal() else _MONTHS.index(month[:3].lower()) + 1, day)]
    for pair in pairs:
        with suppress(ValueError):
            yield date(year, *pair)
