"""What the agent is doing. It opens from the Overview."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import groupby
from typing import ClassVar

from msgspec import Struct
from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.domain.endpoint import Purpose
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.llm.model import Model
from trimtab.core.review.run import SENT, Review, review
from trimtab.core.safety.display import shown
from trimtab.core.survey import Survey
from trimtab.core.text.words import count
from trimtab.core.watch.outbox import announce_review
from trimtab.core.watch.runs import Run, Step
from trimtab.render.activity import closing_line, finds_view, heading, review_standing, run_detail, step_line, took
from trimtab.render.text import safe
from trimtab.tui.dialogs.notice import Notice
from trimtab.tui.feed import Feed
from trimtab.tui.model_requests import consult
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.rich_text import Readout
from trimtab.tui.widgets.row_list import Column


class Line(Struct, frozen=True):
    """Line 0 of a run is its heading, and the one after its steps closes it."""

    run: Run
    n: int

    @property
    def step(self) -> Step | None:
        return self.run.steps[self.n - 1] if 0 < self.n <= len(self.run.steps) else None


class ActivityPane(ListPane[Line]):
    TITLE = "Activity"
    HELP = (
        "The agent's runs as they happen, the newest first. ✎ marks a write to memory or to a skill. They come from "
        "its transcripts; `trimtab hook` adds exact times and what it does in the background.\n\n"
        "A review reads the turns since the last one and leaves what is worth keeping in the inbox. Without the model "
        "it finds only what you asked outright to be remembered. It is due when either counter is full, and the "
        "agent's own write to memory or a skill empties the matching one."
    )
    EMPTY = "No runs yet. If an agent works in this home, its tool calls appear here as they happen."
    COLUMNS = (Column("", "Dec 31 23:59"), Column("", grows=True), Column("", "10m 10s", right=True))
    CAPTION = "Activity"
    FOLLOWS = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "review", "Review", tooltip="Review the new turns now, without the model"),
        Binding("i", "improve", "Review with model", tooltip="Review the new turns now, with the model"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._standing = Readout(id="distance")

    def compose(self) -> ComposeResult:
        yield self._standing
        yield from super().compose()

    def rows(self, survey: Survey) -> Sequence[Line]:
        if (activity := self.feed.activity) is None:
            return ()
        workspace = self.feed.workspace
        self._standing.show(
            review_standing(activity, survey.snapshot.settings.review, workspace.host.title, workspace.clock())
        )
        return [Line(run, n) for run in reversed(activity.runs) for n in range(len(run.steps) + 2)]

    def filtered(self, rows: Sequence[Line], query: str) -> Sequence[Line]:
        """Whole runs."""
        if not query.strip():
            return rows
        blocks = [list(block) for _, block in groupby(rows, lambda row: row.run.key)]
        matching = partial(super().filtered, query=query)
        return [row for block in blocks if matching(block) for row in block]

    def cells(self, row: Line) -> Sequence[Text | str]:
        if row.step:
            return ["", step_line(row.step, self.feed.reveal), safe(took(row.step), "muted")]
        if row.n:
            return ["", closing_line(row.run), ""]
        return [safe(f"{row.run.started.astimezone():%b %d %H:%M}", "muted"), heading(row.run, self.feed.reveal), ""]

    def key(self, row: Line) -> Hashable:
        return row.run.key, row.n

    def describe(self, row: Line, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        return row.run.closing, partial(run_detail, row.run, row.step, self.feed.reveal)

    async def action_review(self) -> None:
        outcome = self._take(await self.feed.off_thread(partial(self._review, self.snapshot, None)))
        self.feed.reload()
        if self.screen is self.app.screen:
            self.notify(shown(outcome), markup=False)

    def action_improve(self) -> None:
        def work(model: Model) -> tuple[Review, bool]:
            return self._review(self.snapshot, model), not model.failures

        consult(self, self.feed, self.snapshot, SENT, work, lambda result: self._take(*result), Purpose.REVIEWING)

    def _review(self, snapshot: Snapshot, model: Model | None) -> Review:
        workspace = self.feed.workspace
        done = review(workspace, snapshot, model, save=not workspace.read_only)
        announce_review(workspace, done)
        return done

    def _take(self, done: Review, in_full: bool = True) -> str:
        saved = not self.feed.workspace.read_only
        found = count(len(done.finds), "thing") if done.finds else "nothing"
        read = (
            f"Read {count(done.turns, 'turn')}, and found {found} to keep" if done.turns else "No new turns to review"
        )
        if in_full and (done.finds or done.passed_over):
            where = "They wait in the Inbox (5)." if saved else "Read-only: they were not saved."
            view = Group(finds_view(done, self.snapshot, saved), safe(where if done.finds else "", "accent"))
            self.app.push_screen(Notice(self.feed, read, view))
        read += ". The model did not finish" if done.model_failed else ""
        return f"{read}." + (" The model has more to read: press i again." if done.behind else "")
