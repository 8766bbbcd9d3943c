"""The entries that Trimtab took out of memory."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import verdict_of
from trimtab.core.history.removed_entries import RemovedEntry, propose_restore, removed_entries
from trimtab.core.survey import Survey
from trimtab.render.edits import item_detail
from trimtab.render.news import short_age
from trimtab.render.text import line, safe
from trimtab.tui.dialogs.erasure import ErasureDialog
from trimtab.tui.screens.history.changes import WHEN
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column


class RemovedPane(ListPane[RemovedEntry]):
    TITLE = "Trimmed entries"
    HELP = "The entries that your trims removed, moved or shortened, newest first. r brings one back on its own."
    EMPTY = "Trimtab has taken no entry out of memory."
    COLUMNS = (
        WHEN,
        Column("Action", "restored"),
        Column("Entry", "x" * 50, grows=True),
        Column("Kind", "skill-inventory", optional=True),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Search", priority=True),
        Binding("r", "restore", "Restore…", tooltip="Bring this entry back"),
        Binding("F", "forget", "Erase this entry's secrets from Trimtab's copies", show=False),
    ]

    def rows(self, survey: Survey) -> Sequence[RemovedEntry]:
        return removed_entries(survey.changes, survey.snapshot)

    def filtered(self, rows: Sequence[RemovedEntry], query: str) -> Sequence[RemovedEntry]:
        return [row for row in rows if row.matches(query)]

    def cells(self, row: RemovedEntry) -> Sequence[Text | str]:
        return [
            safe(short_age(row.at, self.snapshot.taken), "muted"),
            safe("restored", "good") if row.back else verdict_of(row.intent).value,
            line(row.intent.entry.text, reveal=self.feed.reveal),
            safe(row.kind, "muted"),
        ]

    def key(self, row: RemovedEntry) -> Hashable:
        return row.id

    def describe(self, row: RemovedEntry, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        title, reveal = f"{row.id} · from {survey.snapshot.file(row.intent.entry.target).name}", self.feed.reveal
        return title, lambda: item_detail(row.items, survey.snapshot, reveal)

    def action_restore(self) -> None:
        if (row := self.selected()).back:
            raise Refused("That entry is back in its file already.")
        self.post_message(self.Approve(propose_restore(self.feed.workspace, row.id, self.snapshot)))

    def action_forget(self) -> None:
        self.app.push_screen(ErasureDialog(self.feed, self.snapshot, self.selected().id))
