"""Read the notes that memory leads to, and pick an entry to bring back."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from msgspec import Struct
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.domain.errors import Refused
from trimtab.core.memory import bank
from trimtab.core.trim.notes import Note
from trimtab.render.text import line, safe
from trimtab.tui.dialogs.dialog import Dialog
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.pager import Pager
from trimtab.tui.widgets.row_list import Column, RowList

_COLUMNS = (Column("Note", "x" * 24), Column("Chars", right=True), Column("Entry", "x" * 20, grows=True))
_NONE_YET = "There are no notes yet. In Trim, M moves an entry to one, and f plans which to move."


class _Row(Struct, frozen=True):
    """A whole note, or with a `section`, one entry that was moved to it."""

    note: Note
    section: str
    text: str


class Notes(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("b", "accept", "Bring back")]

    def __init__(self, feed: Feed, notes: Sequence[Note], bring_back: Callable[[Note, str], None]) -> None:
        super().__init__("Notes", "Bring back… (b)" if notes else None, "Close (Esc)")
        self._notes, self._bring_back, self._reveal = notes, bring_back, feed.reveal
        self._list = RowList[_Row](self._cells, lambda row: (row.note.name, row.section))
        self.pager = Pager(feed)

    def content(self) -> ComposeResult:
        yield from (self._list, self.pager)

    def on_mount(self) -> None:
        self._list.fill(_COLUMNS, list(self._rows()), _NONE_YET)
        self.on_row_list_moved()

    def on_row_list_moved(self) -> None:
        if row := self._list.current:
            text = safe(row.note.problem, "bad") if row.note.problem else safe(row.text, reveal=self._reveal)
            self.pager.show(lambda: text, row)
            self.remark("Tab goes to the text, to scroll it.")

    def on_row_list_opened(self) -> None:
        self.pager.focus()

    def action_accept(self) -> None:
        def bring_back() -> None:
            if (row := self._list.current) is None or not row.section:
                raise Refused("First select an entry that was moved to a note.")
            self._bring_back(row.note, row.section)

        self.finish(bring_back)

    def _rows(self) -> Iterator[_Row]:
        for note in self._notes:
            yield _Row(note, "", note.text)
            yield from (_Row(note, section, text) for section, text in bank.sections(note.text))

    def _cells(self, row: _Row) -> Sequence[Text | str]:
        if row.section:
            return ["", f"{len(row.text):,}", line(row.text, reveal=self._reveal)]
        about = safe(row.note.problem or "The whole note", "muted")
        return [safe(row.note.name, "strong"), f"{len(row.text):,}", about]
