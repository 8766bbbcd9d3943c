"""Long work that can be cancelled."""

from threading import Event
from time import monotonic

from textual.app import ComposeResult
from textual.widgets import Label

from trimtab.core.safety.display import shown
from trimtab.tui.dialogs.dialog import Dialog


class ProgressDialog(Dialog):
    """Any thread may call `tell`. Whoever opened it closes it, once the work has stopped."""

    AUTO_FOCUS = ""

    def __init__(self, title: str) -> None:
        super().__init__(title, None)
        self.cancel = Event()
        self._doing, self._began = "Starting", monotonic()
        self._label = Label(markup=False, classes="question")
        self.add_class("-small")

    def content(self) -> ComposeResult:
        yield self._label

    def on_mount(self) -> None:
        self.set_interval(0.1, self._draw)
        self._draw()

    def on_unmount(self) -> None:
        self.cancel.set()

    def tell(self, doing: str) -> None:
        self._doing = doing

    def action_cancel(self) -> None:
        self.cancel.set()

    def _draw(self) -> None:
        self._label.update(shown(f"{self._doing}…"))
        self.remark(f"{monotonic() - self._began:.0f} s")
