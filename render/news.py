"""What the agent has changed lately, as the Overview tells it."""

from collections.abc import Sequence
from datetime import datetime

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.domain.memory import Pressure
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.events import EventKind
from trimtab.core.news.records import Concern, News
from trimtab.core.text.words import count
from trimtab.render.diffs import reworded
from trimtab.render.text import facts, line, safe

_SIGNS = {EventKind.ADDED: "+", EventKind.CREATED: "+", EventKind.REMOVED: "−", EventKind.GONE: "−"}
_SAYS = {
    Concern.RULE_LOST: ("−", "bad", "{} lost"),
    Concern.SKILL_DELETED: ("−", "bad", "Deleted the skill {}"),
    Concern.SKILL_RULE_LOST: ("−", "bad", "{} lost"),
    Concern.SKILL_RULE_ADDED: ("+", "warn", "{} gained"),
    Concern.RULE_REWORDED: ("?", "warn", "{} may have lost"),
    Concern.VALUE_LOST: ("−", "warn", "{} lost"),
}
_QUOTED = 6


def news_line(news: News) -> Text:
    """The sign says as much as the colour."""
    event = news.event
    if news.concern is Concern.NONE:
        what = "Archived" if news.archived else event.what.capitalize()
        head = f"{event.name}:" if event.target else f"{what} the skill {event.name}"
        sign, tone = _SIGNS.get(event.what, "~"), "muted"
    else:
        sign, tone, form = _SAYS[news.concern]
        head = form.format(event.name)
    quotes = (
        ", ".join(news.quotes) if news.concern is Concern.VALUE_LOST else "".join(f"“{q}”" for q in news.quotes[:1])
    )
    more = f" and {len(news.quotes) - 1:,} more" if news.quotes[1:] and news.concern is not Concern.VALUE_LOST else ""
    return safe(f"{sign} ", tone) + line(head, tone) + Text(" ") + line(quotes) + safe(more, "muted")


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
        return Group(line(f"The agent {'archived' if news.archived else event.what} {event.path}."), *quoted)
    before, after = reworded(event.before, event.after, reveal)
    lost = news.loss and "; ".join((*news.loss.rules, *news.loss.values))
    return facts(
        ("Lost", line(lost, "removed") if lost else None),
        ("Nearest", line(news.loss.nearest) if news.loss and news.loss.nearest else None),
        ("Was", (before if event.after else safe(event.before, reveal=reveal)) if event.before else None),
        ("Became" if event.before else "Added", (after if event.before else safe(event.after, reveal=reveal)) or None),
    )


def news_tally(news: Sequence[News]) -> str:
    """Such as `2 losses, 5 other changes`."""
    losses = sum(each.concern not in (Concern.NONE, Concern.SKILL_RULE_ADDED) for each in news)
    others = len(news) - losses
    parts = [count(losses, "loss", "losses")] if losses else []
    return ", ".join(parts + ([count(others, "other change" if losses else "change")] if others else []))


def first_look(snapshot: Snapshot, profiles: int, host: str) -> Text:
    """What was found in a home that is opened for the first time, and what to do first."""
    entries, skills = len(snapshot.entries()), sum(skill.live for skill in snapshot.skills)
    memory = f"{count(entries, 'memory entry', 'memory entries')} and " if snapshot.memory else ""
    others = f", and {count(profiles - 1, 'other profile')}" if profiles > 1 else ""
    is_full = any(file.pressure is not Pressure.FINE for file in snapshot.memory)
    step = "Press 2, then f, to make room in memory" if is_full else "Press 3 to browse the skills"
    return safe(f"Found {memory}{count(skills, 'skill')} in this {host} home{others}. ", "strong") + safe(
        f"Start with “Needs you”: Enter opens a line. {step}. Nothing changes until you approve it."
    )
