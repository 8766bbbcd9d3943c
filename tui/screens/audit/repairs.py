"""Usage records that disagree with the disk."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.attention import Topic
from trimtab.core.changes.apply import preview
from trimtab.core.curator.repairs import propose_repairs
from trimtab.core.domain.curator import Mismatch
from trimtab.core.survey import Survey
from trimtab.render.previews import preview_view
from trimtab.render.text import line, safe
from trimtab.tui.feed import Feed
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column


class RepairsPane(ListPane[Mismatch]):
    TITLE = "Usage records"
    TOPIC = Topic.RECORDS
    HELP = (
        "The agent's usage records that disagree with the skills on disk, each with its repair. A doubtful repair, "
        "such as dropping a record that is pinned, starts out left out."
    )
    EMPTY = "Every usage record agrees with the disk."
    COLUMNS = (
        Column("", "✓"),
        Column("Repair", "mark archived"),
        Column("Record", "x" * 24),
        Column("Why", grows=True),
    )
    CAPTION = "Records to repair"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "include", "Include", tooltip="Leave this repair out, or include it"),
        Binding("a", "apply", "Apply…", tooltip="Apply the repairs"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._toggled: set[Mismatch] = set()

    def rows(self, survey: Survey) -> Sequence[Mismatch]:
        return survey.snapshot.mismatches

    def cells(self, row: Mismatch) -> Sequence[Text | str]:
        included = self._included(row)
        tick, fix = safe("✓" if included else "", "good"), safe(row.fix, "accent" if included else "muted")
        return [tick, fix, line(row.key), line(row.reason)]

    def key(self, row: Mismatch) -> Hashable:
        return row.key

    def describe(self, row: Mismatch, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        workspace, snapshot = self.feed.workspace, survey.snapshot

        def build() -> RenderableType:
            alone = propose_repairs(workspace, snapshot).only([snapshot.mismatches.index(row) + 1])
            return preview_view(preview(workspace, alone, snapshot), self.feed.reveal)

        return row.key, build

    def action_include(self) -> None:
        self._toggled ^= {self.selected()}
        self.redraw()

    async def action_apply(self) -> None:
        snapshot = self.snapshot
        numbers = [n for n, mismatch in enumerate(snapshot.mismatches, 1) if self._included(mismatch)]
        await self.offer(lambda: propose_repairs(self.feed.workspace, snapshot).only(numbers), "No repair is included.")

    def _included(self, mismatch: Mismatch) -> bool:
        return mismatch.doubtful == (mismatch in self._toggled)
