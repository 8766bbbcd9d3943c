"""What the agent is doing now, on the Overview."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from trimtab.core.domain.conversations import Result
from trimtab.render.text import line, safe

if TYPE_CHECKING:
    from trimtab.core.watch.activity import Activity

_RUNS = 20


class NowView:
    """The skills that it loaded today, then its runs, the latest first."""

    def __init__(self, activity: Activity | None, now: datetime, reveal: bool) -> None:
        self._activity, self._now, self._reveal = activity, now, reveal

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if activity := self._activity:
            loaded = line(", ".join(activity.loaded_today)) or safe("none", "muted")
            runs = list(self._runs(activity)) or [
                safe(activity.problem or "No conversation is stored here yet.", "muted")
            ]
            for row in (safe("Skills loaded today: ", "muted") + loaded, *runs):
                row.truncate(options.max_width, overflow="ellipsis")
                yield row

    def _runs(self, activity: Activity) -> Iterator[Text]:
        """Of a finished run, only its writes to memory and skills are listed."""
        from trimtab.render.activity import heading, result_mark  # more than the first frame needs

        for run in reversed(activity.runs[-_RUNS:]):
            started = run.started.astimezone()
            when = f"{started:%H:%M}" if started.date() == self._now.astimezone().date() else f"{started:%b %d}"
            steps = run.steps[-1:] if run.result is Result.RUNNING else [s for s in run.steps if s.use.writes][-3:]
            yield (
                safe(f"{when:<6}", "muted")
                + result_mark(run.result)
                + (line(run.request, "", self._reveal) or heading(run, False))
            )
            for step in steps:
                doing = f"✎ {step.use.text}" if step.use.writes else f"{step.use.tool}  {step.use.text}"
                remark = safe(f"{step.remark.strip()} " if step.remark else "", "bad")
                yield Text(" " * 8) + result_mark(step.result) + remark + line(doing, "muted", self._reveal)
