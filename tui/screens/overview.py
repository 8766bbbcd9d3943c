"""Screen 1: how full, how many, and what to do first."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from trimtab.core.attention import Need
from trimtab.core.curator.passes import countdowns
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.events import Event
from trimtab.core.safety.display import excerpt
from trimtab.render.capacity import capacity
from trimtab.render.curator import brief_standing, brief_thresholds
from trimtab.render.history import actor
from trimtab.render.skills import index_cost, outlook, totals
from trimtab.render.text import line, safe, since
from trimtab.tui.feed import Feed
from trimtab.tui.screens.pane import Pane
from trimtab.tui.widgets.rich_text import Readout
from trimtab.tui.widgets.row_list import Column, RowList

if TYPE_CHECKING:
    from trimtab.core.survey import Survey

_LISTED, _RECENT = 30, 5


class OverviewPane(Pane):
    TITLE = "Overview"
    HELP = (
        "Each bar is one memory file, and its full width is the hard cap: past that, the agent cannot save "
        "anything new, or the model gets only a part. The soft cap (┃) leaves it room to write, and the "
        "trigger (┊) is the time to trim.\n\n"
        "The index is the list of skills that goes into every request.\n\n"
        "Enter on a line under “Needs you” goes to the place to deal with it. A ! marks the urgent ones."
    )

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self.needs = RowList[Need](_cells, lambda need: (need.topic, re.sub(r"[\d,]", "", need.text)))
        self._drawn: object = None
        self.needs.border_title = "Needs you"

    def on_mount(self) -> None:
        self.needs.fill((), (), "Reading…")

    def compose(self) -> ComposeResult:
        yield _box("memory-box", "Memory")
        yield _box("skills-box", "Skills")
        with Horizontal():
            yield self.needs
            yield _box("ageing-box", "Next to age out")
        yield _box("recent-box", "Recent changes")

    def glimpse(self, snapshot: Snapshot) -> None:
        """What needs no survey. A survey shares these parts with its snapshot, which is drawn only once."""
        if snapshot.curator is self._drawn:
            return
        self._drawn = snapshot.curator
        bars = [part for file in snapshot.memory for part in (Text(), capacity(file))]
        memory, host = self.query_one("#memory-box", Readout), self.feed.workspace.host
        memory.show(Group(*bars[1:]) if bars else safe("This kind of home has none.", "muted"))
        memory.border_subtitle = line(f"{host.title} · {excerpt(host.profile, 40)} · H: other homes")
        costs = index_cost(snapshot) + safe(" · ", "muted") + brief_standing(snapshot.curator, snapshot.taken)
        self.query_one("#skills-box", Readout).show(Group(totals(snapshot), costs))
        rows = [(skill.name, outlook(skill, snapshot.taken)) for skill in countdowns(snapshot)[:_LISTED]]
        ageing = self.query_one("#ageing-box", Readout)
        obstacle = snapshot.curator.obstacle
        ageing.show(_two_columns(rows, f"Unknown: {obstacle}." if obstacle else "No skill is counting down."))
        ageing.border_subtitle = brief_thresholds(snapshot.curator)

    def show(self, survey: Survey) -> None:
        self.glimpse(snapshot := survey.snapshot)
        rows = []
        for change in survey.timeline[:_RECENT]:
            who = f"{actor(change)}, " if isinstance(change, Event) else ""
            rows.append((change.summary, safe(who + since(change.at, snapshot.taken), "muted")))
        self.query_one("#recent-box", Readout).show(
            _two_columns(rows, "None yet. What you and the agent change is listed here, and can be undone.")
        )
        calm = "Nothing needs you. Press 2 to read the memory or 3 to browse the skills."
        empty = "Looking for overlapping skills…" if self.feed.groups is None else calm
        self.needs.fill((Column("", "!"), Column("", grows=True)), self.feed.needs, empty)

    def on_row_list_opened(self) -> None:
        if need := self.needs.current:
            self.post_message(self.Jump(need))


def _cells(need: Need) -> list[Text]:
    return [safe("!" if need.urgent else "", "bad"), line(need.text)]


def _box(identity: str, title: str) -> Readout:
    box = Readout(id=identity, classes="box")
    box.border_title = title
    return box


def _two_columns(rows: list[tuple[str, Text]], empty: str) -> RenderableType:
    table = Table.grid(padding=(0, 1), expand=True)
    table.add_column(no_wrap=True, overflow="ellipsis", ratio=1)
    table.add_column(no_wrap=True, justify="right")
    for name, note in rows:
        table.add_row(line(name), note)
    return table if rows else safe(empty, "muted")
