"""Screen 6: what the agent and Trimtab have changed, the entries taken out, and the conversations."""

from collections.abc import Callable, Hashable, Sequence
from enum import StrEnum
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need
from trimtab.core.changes.apply import files_changed
from trimtab.core.changes.undo import dismiss, propose_undo
from trimtab.core.domain.change import Change
from trimtab.core.domain.conversations import Conversation
from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.intents import verdict_of
from trimtab.core.history.events import Event
from trimtab.core.history.manifest import current_at
from trimtab.core.history.removed_entries import RemovedEntry, propose_restore, removed_entries
from trimtab.core.history.revert import files_of, propose_revert, source_of, undone_ids
from trimtab.core.survey import Survey
from trimtab.render.edits import item_detail
from trimtab.render.history import actor, event_view, outcome_cell, trends, versions_view
from trimtab.render.previews import change_view
from trimtab.render.text import line, safe, since
from trimtab.tui.dialogs.erasure import ErasureDialog
from trimtab.tui.feed import Feed
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.rich_text import Readout
from trimtab.tui.widgets.row_list import Column

Row = Change | Event | RemovedEntry | Conversation


class View(StrEnum):
    CHANGES = "Changes"
    REMOVED = "Removed entries"
    CONVERSATIONS = "Conversations"


_WHEN, _ID = Column("When", "10 minutes ago"), Column("ID", "12345678", optional=True)
_COLUMNS = {
    View.CHANGES: (_WHEN, Column("Status", "rolled back"), Column("Change", "x" * 50, grows=True), _ID),
    View.REMOVED: (
        _WHEN,
        Column("Action", "restored"),
        Column("Entry", "x" * 50, grows=True),
        Column("Kind", "skill-inventory", optional=True),
    ),
    View.CONVERSATIONS: (_WHEN, Column("Title", "x" * 40, grows=True), Column("ID", "x" * 24, optional=True)),
}
_EMPTY = {
    View.CHANGES: "Nothing has changed since Trimtab first looked. Press 2 for a trim or 4 for a merge.",
    View.REMOVED: "Trimtab has taken no entry out of memory. Press t for the next list.",
    View.CONVERSATIONS: "The agent has stored no conversation here. Press t for the changes.",
}


class HistoryPane(ListPane[Row]):
    TITLE = "History"
    HELP = (
        "Every change, newest first: Trimtab's, and the agent's as far as Trimtab saw them. A hand edit counts as the "
        "agent's. Undo takes back the one under the cursor and keeps what has happened since.\n\n"
        "t goes to the entries that Trimtab removed, moved or shortened, where r brings one back; and then to the "
        "conversations, each with the skill versions that were current when it began."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "switch", "Next list", tooltip="Changes, removed entries or conversations"),
        Binding("r", "restore", "Restore…"),
        Binding("slash", "filter", "Search", priority=True),
        Binding("u", "undo", "Undo…"),
        Binding("F", "forget", "Erase the secrets in this from Trimtab's state", show=False),
        Binding("x", "dismiss", "Leave a change that needs attention as it is", show=False),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._view = View.CHANGES
        self._trend = Readout(id="trend")
        self._failure: str | None = None
        self._undone: set[str] = set()

    def compose(self) -> ComposeResult:
        yield self._trend
        yield from super().compose()

    def columns(self) -> Sequence[Column]:
        return _COLUMNS[self._view]

    def empty(self) -> str:
        return self._failure or _EMPTY[self._view]

    def caption(self) -> str:
        return self._view

    def rows(self, survey: Survey) -> Sequence[Row]:
        self._trend.show(trends(survey.record, survey.snapshot))
        self._failure, self._undone = None, undone_ids(survey.record.events, survey.changes)
        if self._view is not View.CONVERSATIONS:
            return survey.timeline if self._view is View.CHANGES else removed_entries(survey.changes, survey.snapshot)
        try:
            return self.feed.workspace.host.transcripts.conversations()
        except Unreadable as error:
            self._failure = str(error)
            return []

    def filtered(self, rows: Sequence[Row], query: str) -> Sequence[Row]:
        if self._view is View.REMOVED:
            return [row for row in rows if isinstance(row, RemovedEntry) and row.matches(query)]
        return super().filtered(rows, query) if query else rows

    def cells(self, row: Row) -> Sequence[Text | str]:
        identity = line(row.id, "muted")
        if isinstance(row, Conversation):
            return [since(row.started, self.snapshot.taken), line(row.title), identity]
        when = since(row.at, self.snapshot.taken)
        if isinstance(row, Change | Event):
            return [when, outcome_cell(row, self._undone), line(row.summary), identity]
        action = safe("restored", "good") if row.back else verdict_of(row.intent).value
        return [when, action, line(row.intent.entry.text, reveal=self.feed.reveal), safe(row.kind, "muted")]

    def key(self, row: Row) -> Hashable:
        return row.id

    def describe(self, row: Row, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        workspace, reveal = self.feed.workspace, self.feed.reveal
        if isinstance(row, Change):
            return f"{row.id} · {row.outcome}", lambda: change_view(row, files_changed(workspace, row), reveal)
        if isinstance(row, Event):
            return f"{row.id} · by {actor(row)}", lambda: event_view(
                row, files_of(workspace, row), source_of(workspace, row), reveal
            )
        if isinstance(row, Conversation):
            return row.id, lambda: versions_view(current_at(workspace, survey.record, row.started))
        title = f"{row.id} · from {survey.snapshot.file(row.intent.entry.target).name}"
        return title, lambda: item_detail(row.items, survey.snapshot, reveal)

    def attend(self, need: Need) -> None:
        self._view = View.CHANGES
        self.set_filter("")

    def action_switch(self) -> None:
        views = list(View)
        self._view = views[(views.index(self._view) + 1) % len(views)]
        self.set_filter("")
        self.list.go_to(0)

    def action_restore(self) -> None:
        if not isinstance(row := self.selected(), RemovedEntry):
            raise Refused("Restore works on one removed entry: press t to list them. To take back a change, press u.")
        if row.back:
            raise Refused("That entry is back in its file already.")
        self.post_message(self.Approve(propose_restore(self.feed.workspace, row.id, self.snapshot)))

    async def action_undo(self) -> None:
        row, workspace = self.selected(), self.feed.workspace
        if not isinstance(row, Change | Event):
            raise Refused("Undo works on a change: press t to list them. To bring back a removed entry, press r.")
        undo = partial(propose_undo, workspace, row.id)
        await self.offer(partial(propose_revert, workspace, self.snapshot, [row]) if isinstance(row, Event) else undo)

    def action_forget(self) -> None:
        self.app.push_screen(ErasureDialog(self.feed, self.snapshot, self.selected().id))

    def action_dismiss(self) -> None:
        dismiss(self.feed.workspace, self.selected().id)
        self.feed.reload()
