"""The agent's runs, and how far off the next review is."""

from datetime import datetime

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.changes.summary import summarise
from trimtab.core.domain.conversations import Result
from trimtab.core.domain.settings import ReviewSettings
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.review.run import Review
from trimtab.core.text.words import count
from trimtab.core.watch.activity import Activity
from trimtab.core.watch.runs import MARKS, Run, Step, duration
from trimtab.render.skill_items import sources_view
from trimtab.render.text import facts, line, safe, since

_TONES = {Result.OK: "good", Result.STAGED: "good", Result.RUNNING: "accent", Result.STOPPED: "warn"}
_BAR = 10


def review_standing(activity: Activity, settings: ReviewSettings, host: str, now: datetime) -> RenderableType:
    far, progress = activity.distance, activity.progress
    turns, calls = (
        _counter(far.turns, settings.turns, "turns"),
        _counter(far.tool_calls, settings.tool_calls, "tool calls"),
    )
    counters = safe("Next review  ", "strong") + turns + safe("   or   ", "muted") + calls
    if not activity.automatic:
        why = f"{host} reviews its own conversations." if settings.enabled is None else "`review.enabled` is off."
        mode = f"{why} Press r to review them here."
    elif far.reached:
        mode = f"Due after {far.not_before.astimezone():%H:%M}." if far.not_before else "Due."
    else:
        mode = "Automatic."
    last = f" Last {since(progress.at, now)}: {progress.summary}" if progress.at and progress.summary else ""
    status = line(f"{mode} {count(far.unreviewed, 'turn')} unread.{last}", "muted")
    return Group(counters, status, *([safe(activity.problem, "bad")] if activity.problem else []))


def _counter(number: int, threshold: int, noun: str) -> Text:
    filled = min(number * _BAR // threshold, _BAR)
    return (
        safe("█" * filled, "accent") + safe("░" * (_BAR - filled), "muted") + safe(f" {number:,}/{threshold:,} {noun}")
    )


def heading(run: Run, reveal: bool) -> Text:
    if run.request:
        return line(run.request, "strong", reveal)
    return safe("In the background" if run.background else "Started by a job or by another agent", "muted")


def result_mark(result: Result) -> Text:
    return safe(f" {MARKS[result]} ", _TONES.get(result, "bad"))


def step_line(step: Step, reveal: bool) -> Text:
    """A write has a mark as well as a colour."""
    tool = line(f"✎ {step.use.tool}", "warn") if step.use.writes else line(step.use.tool)
    state = safe(step.remark, _TONES.get(step.result, "bad"))
    return (
        result_mark(step.result)
        + tool
        + state
        + Text("  ")
        + line(step.use.text, "warn" if step.use.writes else "muted", reveal)
    )


def closing_line(run: Run) -> Text:
    return safe(f" {run.closing}", _TONES[run.result])


def took(step: Step) -> str:
    return "" if step.seconds is None else duration(step.seconds)


def run_detail(run: Run, step: Step | None, reveal: bool) -> RenderableType:
    seen = "the hook" if run.background else "the transcript and the hook" if run.hooked else "the transcript"
    return facts(
        (step.use.tool if step else "", safe(step.use.text, reveal=reveal) if step else None),
        ("Asked", safe(run.request, reveal=reveal) if run.request else None),
        ("Run", line(f"{run.started.astimezone():%Y-%m-%d %H:%M:%S} in {run.conversation}, from {seen}", "muted")),
    )


def finds_view(done: Review, snapshot: Snapshot, saved: bool = True) -> RenderableType:
    parts: list[RenderableType] = []
    for proposal in (find.proposal for find in done.finds):
        title = safe(f"{proposal.id}  " if saved else "", "muted") + safe(
            summarise(proposal.acting, snapshot), "strong"
        )
        parts += [title, sources_view(proposal.items[-1].sources), Text()]
    for text, why in done.passed_over:
        parts += [safe("Passed over: ", "muted") + safe(text), safe(f"  {why}", "muted")]
    return Group(*parts, *([Text()] if done.passed_over else []))
