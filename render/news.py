"""What the agent has changed lately, as the Overview tells it."""

import re
from collections.abc import Sequence
from datetime import datetime

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.domain.memory import Pressure
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.events import EventKind
from trimtab.core.news.records import Concern, News
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import mask
from trimtab.core.text.words import count
from trimtab.render.diffs import reworded
from trimtab.render.text import facts, line, safe

_SIGNS = {EventKind.ADDED: "+", EventKind.CREATED: "+", EventKind.REMOVED: "−", EventKind.GONE: "−"}
_SAYS = {
    Concern.RULE_LOST: ("−", "bad", "{} lost"),
    Concern.SKILL_DELETED: ("−", "bad", "Deleted the skill {}"),
    Concern.SKILL_RULE_LOST: ("−", "bad", "{} lost"),
    Concern.SKILL_RULE_ADDED: ("!", "bad", "New rule in {}:"),
    Concern.RULE_REWORDED: ("?", "warn", "{} may have lost"),
    Concern.VALUE_LOST: ("−", "warn", "{} lost"),
}
_MAY_BE_COVERED = "{} lost an entry that another may cover:"
_QUOTED, _VALUES, _LONGEST_VALUE, _LONGEST_NAME = 5, 3, 32, 28


def news_line(news: News) -> Text:
    """The sign says as much as the colour."""
    event = news.event
    if news.concern is Concern.NONE:
        what = "Archived" if news.archived else event.what.capitalize()
        head = f"{event.name}:" if event.target else f"{what} the skill {event.name}"
        sign, tone = _SIGNS.get(event.what, "~"), "muted"
    else:
        sign, tone, form = _SAYS[news.concern]
        form = _MAY_BE_COVERED if news.concern is Concern.RULE_REWORDED and not event.after else form
        head = form.format(excerpt(event.name, _LONGEST_NAME) if news.quotes else event.name)
    if news.concern is Concern.VALUE_LOST:
        values = ", ".join(excerpt(value, _LONGEST_VALUE) for value in news.quotes[:_VALUES])
        told, more = f"{values} from “{excerpt(event.before, 40)}”", len(news.quotes[_VALUES:])
        if (first := news.quotes[0]).replace(".", "").isdecimal():
            told, more = f"the number {first} from “{_around(first, event.before)}”", len(news.quotes[1:])
    else:
        told, more = "".join(f"“{quote}”" for quote in news.quotes[:1]), len(news.quotes[1:])
    return line(f"{sign} {head}", tone) + Text(" ") + line(told) + safe(f" and {more:,} more" if more else "", "muted")


def _around(number: str, text: str) -> str:
    """The words on either side of a number, which says nothing by itself."""
    near = re.search(rf"(?<![A-Za-z\d]).{{0,24}}(?<!\d){re.escape(number)}(?!\d).{{0,14}}(?![A-Za-z\d])", mask(text))
    return f"…{near[0].strip()}…" if near else excerpt(text, 40)


def short_age(moment: datetime, now: datetime) -> str:
    minutes = int((now - moment).total_seconds() // 60)
    if minutes < 60:
        return f"{minutes}m" if minutes > 0 else "now"
    return f"{minutes // 60}h" if minutes < 24 * 60 else f"{(now - moment).days}d"


def remedy_words(news: News) -> str:
    return "bring it back" if news.loss or news.event.what in (EventKind.GONE, EventKind.REMOVED) else "undo it"


def news_detail(news: News, reveal: bool) -> RenderableType:
    event = news.event
    if not event.target:
        sign = "−" if news.concern is Concern.SKILL_RULE_LOST else "+"
        quoted = (safe(f"{sign} {quote}", "removed" if sign == "−" else "added") for quote in news.quotes[:_QUOTED])
        did = "archived" if news.archived else "deleted" if event.what is EventKind.GONE else event.what
        return Group(line(f"The agent {did} {event.path}."), *quoted)
    before, after = reworded(event.before, event.after, reveal)
    lost = news.loss and "; ".join((*news.loss.rules, *news.loss.values))
    return facts(
        ("Lost", line(lost, "removed") if lost else None),
        ("Nearest", line(news.loss.nearest) if news.loss and news.loss.nearest else None),
        ("Was", (before if event.after else safe(event.before, reveal=reveal)) if event.before else None),
        ("Became" if event.before else "Added", (after if event.before else safe(event.after, reveal=reveal)) or None),
    )


def news_tally(news: Sequence[News]) -> str:
    """Such as `2 losses, 1 new rule, 5 other changes`."""
    kinds = (Concern.RULE_REWORDED, Concern.SKILL_RULE_ADDED, Concern.NONE)
    doubts, rules, others = (sum(each.concern is kind for each in news) for kind in kinds)
    noun = "change" if others == len(news) else "other change"
    tally = (
        (len(news) - doubts - rules - others, "loss", "losses"),
        (doubts, "possible loss", "possible losses"),
        (rules, "new rule", "new rules"),
        (others, noun, f"{noun}s"),
    )
    return ", ".join(count(*part) for part in tally if part[0])


def first_look(snapshot: Snapshot, profiles: int, host: str, has_needs: bool) -> Text:
    """What was found in a home that is opened for the first time, and what to do first."""
    entries, skills = len(snapshot.entries()), sum(skill.live for skill in snapshot.skills)
    memory = f"{count(entries, 'memory entry', 'memory entries')} and " if snapshot.memory else ""
    others = f", and {count(profiles - 1, 'other profile')}" if profiles > 1 else ""
    is_full = any(file.pressure is not Pressure.FINE for file in snapshot.memory)
    step = "Press 2, then f, to make room in memory" if is_full else "Press 3 to browse the skills"
    start = "Start with “Needs you”: Enter opens a line. " if has_needs else ""
    return safe(f"Found {memory}{count(skills, 'skill')} in this {host} home{others}. ", "strong") + safe(
        f"{start}{step}. The agent's files change only when you approve; Trimtab keeps its own records beside them."
    )
