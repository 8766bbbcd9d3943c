"""Something to read."""

from typing import ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.tui.dialogs.dialog import Dialog
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.pager import Pager


class Notice(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q,enter", "cancel", "Close")]

    def __init__(self, feed: Feed, title: str, text: RenderableType) -> None:
        super().__init__(title, None, "Close (Esc)")
        self.pager, self._text = Pager(feed), text

    def content(self) -> ComposeResult:
        yield self.pager

    def on_mount(self) -> None:
        self.pager.show(lambda: self._text)
