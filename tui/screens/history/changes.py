"""Every change, the agent's and Trimtab's."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need, Topic
from trimtab.core.changes.apply import files_changed
from trimtab.core.changes.undo import dismiss, propose_undo
from trimtab.core.domain.change import Change, Outcome
from trimtab.core.history.events import Event
from trimtab.core.history.revert import files_of, propose_revert, source_of, undone_ids
from trimtab.core.survey import Survey
from trimtab.render.history import actor, event_view
from trimtab.render.news import short_age
from trimtab.render.previews import change_view
from trimtab.render.text import line, safe
from trimtab.tui.dialogs.erasure import ErasureDialog
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column

WHEN = Column("Age", "100d", right=True)


class ChangesPane(ListPane[Change | Event]):
    TITLE = "Changes"
    TOPIC = Topic.HISTORY
    HELP = (
        "Every change, newest first: yours through Trimtab, and the agent's as far as Trimtab saw them or git has "
        "them. An edit by hand counts as the agent's. A • marks what is new since you last looked.\n\n"
        "u undoes the change under the cursor, and keeps what has happened since."
    )
    FOLLOWS = True
    EMPTY = "Nothing has changed since Trimtab first looked. What you and the agent change will be listed here."
    COLUMNS = (Column("", "•"), WHEN, Column("By", "curator"), Column("Change", "x" * 24, grows=True))
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Search", priority=True),
        Binding("u", "undo", "Undo this…", tooltip="Undo the change under the cursor"),
        Binding("F", "forget", "Erase this change's secrets from Trimtab's copies", show=False),
        Binding("x", "dismiss", "Leave an interrupted change as it is", show=False),
    ]

    _undone: frozenset[str] = frozenset()

    def rows(self, survey: Survey) -> Sequence[Change | Event]:
        self._undone = frozenset(undone_ids(survey.record.events, survey.changes))
        return survey.timeline

    def filtered(self, rows: Sequence[Change | Event], query: str) -> Sequence[Change | Event]:
        """An id is not in its row, but can be searched for."""
        return [row for row in rows if row.id == query.strip().lower()] or super().filtered(rows, query)

    def cells(self, row: Change | Event) -> Sequence[Text | str]:
        survey = self.feed.survey
        is_undone = row.id in self._undone or (isinstance(row, Change) and row.outcome is Outcome.UNDONE)
        is_new = isinstance(row, Event) and survey and survey.look.is_unread(row) and not is_undone
        is_new = is_new and survey and row.id not in survey.decisions.dismissed
        trouble = isinstance(row, Change) and row.outcome not in (Outcome.APPLIED, Outcome.UNDONE) and row.outcome
        return [
            safe("•" if is_new else "", "accent"),
            safe(short_age(row.at, self.snapshot.taken), "muted"),
            line(actor(row), "accent") if isinstance(row, Event) else "you",
            safe(f"{trouble}: " if trouble else "(undone) " if is_undone else "", "bad" if trouble else "muted")
            + line(row.summary, "strong" if is_new else ""),
        ]

    def key(self, row: Change | Event) -> Hashable:
        return row.id

    def describe(self, row: Change | Event, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        workspace, reveal = self.feed.workspace, self.feed.reveal
        if isinstance(row, Change):
            return f"{row.id} · {row.outcome}", lambda: change_view(row, files_changed(workspace, row), reveal)
        return f"{row.id} · by {actor(row)}", lambda: event_view(
            row, files_of(workspace, row), source_of(workspace, row), reveal
        )

    def attend(self, need: Need) -> None:
        self.set_filter("")

    async def action_undo(self) -> None:
        row, workspace = self.selected(), self.feed.workspace
        undo = partial(propose_undo, workspace, row.id)
        await self.offer(partial(propose_revert, workspace, self.snapshot, [row]) if isinstance(row, Event) else undo)

    def action_forget(self) -> None:
        self.app.push_screen(ErasureDialog(self.feed, self.snapshot, self.selected().id))

    def action_dismiss(self) -> None:
        dismiss(self.feed.workspace, self.selected().id)
        self.feed.reload()
