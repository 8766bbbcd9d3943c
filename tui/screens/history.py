"""Screen 6: what Trimtab has changed, and the entries that it has taken out."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.actions.applying import files_changed
from trimtab.core.actions.removed import Removed, propose_restore, removed_entries
from trimtab.core.actions.survey import Need, Survey
from trimtab.core.actions.undoing import dismiss, propose_undo
from trimtab.core.domain.change import Change
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import verdict_of
from trimtab.core.domain.proposal import Item
from trimtab.tui.present.items import item_detail
from trimtab.tui.present.previews import OUTCOME_TONES, change_view
from trimtab.tui.present.text import line, safe, since
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column

_WHEN = Column("When", "10 minutes ago")
_CHANGES = (
    _WHEN,
    Column("Status", "rolled back"),
    Column("Change", "x" * 50, grows=True),
    Column("ID", "12345678", optional=True),
)
_REMOVED = (
    _WHEN,
    Column("Action", "restored"),
    Column("Entry", "x" * 50, grows=True),
    Column("Kind", "skill-inventory", optional=True),
)


class History(ListPane[Change | Removed]):
    TITLE = "History"
    HELP = (
        "Every change that Trimtab has made, newest first. Undo takes back the one under the cursor and keeps what "
        "has happened since. An undo can be undone.\n\n"
        "t switches to the entries that were removed, moved or shortened. Search them with /, and bring one back "
        "on its own with r."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "switch", "Changes/entries", tooltip="Switch between changes and removed entries"),
        Binding("r", "restore", "Restore…"),
        Binding("slash", "filter", "Search"),
        Binding("u", "undo", "Undo…"),
        Binding("x", "dismiss", "Leave a change that needs attention as it is", show=False),
    ]

    _entries = False

    def columns(self) -> Sequence[Column]:
        return _REMOVED if self._entries else _CHANGES

    def empty(self) -> str:
        if self._entries:
            return "No entry has been taken out of memory. Press t for the list of changes."
        return "Trimtab has not changed anything here. Press 2 for a trim or 4 for a merge."

    def caption(self) -> str:
        return "Removed entries" if self._entries else "Changes"

    def rows(self, survey: Survey) -> Sequence[Change | Removed]:
        return removed_entries(survey.changes, survey.snapshot) if self._entries else survey.changes[::-1]

    def filtered(self, rows: Sequence[Change | Removed], query: str) -> Sequence[Change | Removed]:
        if self._entries:
            return [row for row in rows if isinstance(row, Removed) and row.matches(query)]
        return super().filtered(rows, query)

    def cells(self, row: Change | Removed) -> Sequence[Text | str]:
        when = since(row.at, self.feed.workspace.clock())
        if isinstance(row, Change):
            return [
                when,
                safe(row.outcome, OUTCOME_TONES.get(row.outcome, "bad")),
                line(row.summary),
                safe(row.id, "muted"),
            ]
        action = safe("restored", "good") if row.back else verdict_of(row.intent).value
        return [when, action, line(row.intent.entry.text, reveal=self.feed.reveal), safe(row.kind, "muted")]

    def key(self, row: Change | Removed) -> Hashable:
        return row.id

    def describe(self, row: Change | Removed, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        reveal = self.feed.reveal
        if isinstance(row, Change):
            return f"{row.id} · {row.outcome}", lambda: change_view(
                row, files_changed(self.feed.workspace, row), reveal
            )
        title = f"{row.id} · from {survey.snapshot.file(row.intent.entry.target).name}"
        return title, lambda: item_detail(Item(0, row.intent, row.kind, row.reason), survey.snapshot, None, reveal)

    def attend(self, need: Need) -> None:
        self._entries = False
        self.set_filter("")

    def action_switch(self) -> None:
        self._entries = not self._entries
        self.set_filter("")
        self.list.go_to(0)

    def action_restore(self) -> None:
        row, survey = self.selected(), self.feed.survey
        if not isinstance(row, Removed) or survey is None:
            raise Refused("Restore works on one entry: press t to list them. To take back this whole change, press u.")
        if row.back:
            raise Refused("That entry is back in its file already.")
        self.post_message(self.Approve(propose_restore(self.feed.workspace, row.id, survey.snapshot)))

    def action_undo(self) -> None:
        row = self.selected()
        if isinstance(row, Removed):
            raise Refused("Undo works on a whole change: press t to list them. To bring back this entry, press r.")
        self.post_message(self.Approve(propose_undo(self.feed.workspace, row.id)))

    def action_dismiss(self) -> None:
        dismiss(self.feed.workspace, self.selected().id)
        self.feed.reload()
