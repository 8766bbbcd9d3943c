"""The agent's changes, an entry's age, the capacity trend, and a conversation's skills."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import compress

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.changes.differences import Difference
from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.conversations import Call
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.events import UNCOMMITTED, AgentHistory, EntryAge, Event
from trimtab.core.history.manifest import Current
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count
from trimtab.render.diffs import file_diffs
from trimtab.render.memory_monitor import growth_of, sparkline
from trimtab.render.text import Hanging, facts, line, safe, signed

_TONES = {Outcome.APPLIED: "good", Outcome.UNDONE: "muted", Outcome.ROLLED_BACK: "muted", Outcome.DISMISSED: "warn"}


def age_words(age: EntryAge | None, now: datetime) -> str:
    if age is None:
        return "unknown"
    if (days := (now - age.since).days) < 1:
        return "unknown" if age.at_least else "new"
    return f"{'at least ' if age.at_least else ''}{count(days, 'day')} old"


def trends(record: AgentHistory, snapshot: Snapshot) -> RenderableType:
    rows = []
    for file in snapshot.memory:
        if growth := growth_of(record, file, snapshot.taken):
            change = signed(growth.sizes[-1] - growth.sizes[0])
            about = f"  {change} chars in {count(growth.days, 'day')}, now {file.percent}%"
            rows.append((safe(file.name, "strong"), sparkline(growth, file.budget.limit) + safe(about, "muted")))
    return Hanging(rows)


def actor(event: Event) -> str:
    return excerpt(event.ledger.actor, 12) if event.ledger else "agent"


def outcome_cell(change: Change | Event, undone: Collection[str]) -> Text:
    """`undone` has the ids of the agent's changes that have been taken back."""
    if isinstance(change, Event):
        return safe(Outcome.UNDONE, "muted") if change.id in undone else safe(f"by {actor(change)}", "accent")
    return safe(change.outcome, _TONES.get(change.outcome, "bad"))


def event_view(
    event: Event, files: Sequence[Difference], call: Call | None, reveal: bool, unified: bool = False
) -> RenderableType:
    """Whatever wrote it, it was not Trimtab: usually the agent, but it may have been a hand edit."""
    since, seen = (f"{moment.astimezone():%Y-%m-%d %H:%M}" for moment in (event.since, event.seen))
    row = event.ledger
    conversation = (
        call and f"“{excerpt(call.conversation.title or 'untitled')}”, {call.conversation.id}, message {call.message}"
    )
    table = facts(
        ("When", seen if since == seen else f"between {since} and {seen}"),
        ("Git", _in_git(event.commit) if event.commit else None),
        ("Agent's log", f"{row.action} by {row.actor}, row {row.id}" if row else None),
        (
            "Conversation",
            str(conversation)
            if call
            else safe("None found. It may have been a background review, or a hand edit.", "muted"),
        ),
    )
    return Group(table, Text(), file_diffs(files, reveal, unified))


def _in_git(commit: str) -> str:
    return (
        "after the last commit, and before Trimtab first looked" if commit == UNCOMMITTED else f"commit {commit[:10]}"
    )


def versions_view(current: Sequence[Current]) -> RenderableType:
    """Those that have changed since, or are in doubt, come first."""
    rows = []
    for skill in sorted(current, key=lambda skill: (not skill.changed_since, skill.certain)):
        doubts = compress(("changed since", "uncertain"), (skill.changed_since, not skill.certain))
        rows.append((safe(skill.version, "muted"), line(skill.path), safe(", ".join(doubts), "warn")))
    caveat = safe("The version that each skill had when this conversation began, as far as Trimtab saw.", "muted")
    return Group(caveat, Hanging(rows))
