"""The boxes of the Overview that only show something."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events

from trimtab.core.domain.memory import MemoryFile
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.homes import HomeSummary
from trimtab.core.prompt_cost import prompt_parts
from trimtab.render.memory_monitor import MemoryMonitor, growth_of
from trimtab.render.now import NowView
from trimtab.render.profile_rows import ProfileRows
from trimtab.render.prompt_cost import PromptTable, prompt_in_brief, prompt_total
from trimtab.render.text import safe
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.rich_text import Readout

if TYPE_CHECKING:
    from trimtab.core.survey import Survey

_MEMORY_TITLE = "Memory  [not bold][$primary]█[/] keep  [$warning]▓[/] could go  [$success]▒[/] safe to trim[/]"


class _Box(Readout):
    TITLE = ""

    def __init__(self) -> None:
        super().__init__(classes="box")
        self.border_title = self.TITLE


class MemoryBox(_Box):
    TITLE = "Memory"

    def draw(self, files: Sequence[MemoryFile], survey: Survey | None, roomy: bool) -> None:
        if not files:
            self.show(safe("This kind of home has none.", "muted"))
            return
        growth = [growth_of(survey.record, file, survey.snapshot.taken) for file in files] if survey else []
        self.show(MemoryMonitor(files, survey.trim if survey else (), growth, roomy))
        self.border_title = _MEMORY_TITLE


class PromptBox(_Box):
    _drawn: object = None
    _roomy = False

    def draw(self, snapshot: Snapshot, roomy: bool) -> None:
        """It goes through every skill, so each snapshot is drawn only once."""
        if snapshot.curator is not self._drawn or roomy != self._roomy:
            self._drawn, self._roomy, parts = snapshot.curator, roomy, prompt_parts(snapshot)
            self.border_title = prompt_total(parts)
            listed = PromptTable(parts) if roomy else prompt_in_brief(parts)
            self.show(listed if parts else safe("Nothing in this home is loaded on every turn.", "muted"))
            counts = ((state, n) for state, n in snapshot.skill_counts().items() if n and state != "pinned")
            self.border_subtitle = " · ".join(f"{n:,} {state}" for state, n in counts)


class NowBox(_Box):
    TITLE = "Now"

    def draw(self, feed: Feed) -> None:
        self.set_class(not (feed.activity and (feed.activity.runs or feed.activity.problem)), "-empty")
        self.show(NowView(feed.activity, feed.workspace.clock(), feed.reveal), resize=False)

    async def on_click(self) -> None:
        await self.run_action("screen.go('activity')")


class ProfilesBox(_Box):
    TITLE = "Profiles"

    def draw(self, feed: Feed, roomy: bool) -> None:
        """The row of the profile in view comes from the dashboard's own picture of it."""
        profiles, survey = feed.homes.profiles, feed.survey
        self.display = len(profiles) > 1
        if self.display:
            here = next((known for known in profiles if known.leads_to(feed.workspace)), None)
            summaries = {known.key: feed.homes.summary(known.key) for known in profiles}
            if here and survey:
                summaries[here.key] = HomeSummary(here, feed.needs, survey.problems, survey.snapshot.memory)
            rows = [(known, summaries[known.key]) for known in profiles]
            self.show(ProfileRows(rows, here, brief=not roomy))
            self.border_subtitle = Text("[ ]: previous, next")

    async def on_click(self, event: events.Click) -> None:
        if (place := event.style.meta.get("profile")) is not None:
            await self.run_action(f"screen.open_profile({int(place)})")
