"""The frame that all dialogs share."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Button, Label

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.safety.display import escaped, excerpt, shown

YES = (Binding("ctrl+y", "accept", "Yes"), Binding("y", "explain", "Say how to approve", show=False))


class Dialog(ModalScreen[bool]):
    """Returns whether it was accepted. Esc always cancels."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "Cancel")]

    def __init__(
        self, title: str, accept: str | None, cancel: str = "Cancel (Esc)", other: tuple[str, str] | None = None
    ) -> None:
        """`other` is one more button: its label, and the name of its action."""
        super().__init__()
        self._other, self._answered = other, False
        self._title, self._cancel = title, cancel
        # Held here and never looked up, since a dialog can be closed before its parts are mounted.
        self._remark = Label(id="remark", markup=False)
        self.accept_button = Button(accept or "", "primary", action="screen.accept", compact=True)
        self._can_accept = bool(accept)

    def content(self) -> ComposeResult:
        raise NotImplementedError

    def dismiss(self, result: bool | None = None) -> AwaitComplete:
        """A second key can arrive before the dialog has gone. It would close the screen below."""
        answered, self._answered = self._answered, True
        return AwaitComplete() if answered else super().dismiss(result)

    def action_accept(self) -> None:
        self.dismiss(True)

    def action_explain(self) -> None:
        self.remark("Press ctrl+y. No letter approves, so that typing cannot.", bad=True)

    def action_cancel(self) -> None:
        self.dismiss(False)

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.border_title = Text(escaped(excerpt(self._title, 110)))
            yield from self.content()
            with Horizontal(id="buttons"):
                yield self._remark
                if self._can_accept:
                    yield self.accept_button
                if self._other:
                    yield Button(self._other[0], action=f"screen.{self._other[1]}", compact=True)
                yield Button(self._cancel, action="screen.cancel", compact=True)

    def on_screen_resume(self) -> None:
        self.app.clear_notifications()  # they would cover the buttons

    def remark(self, text: str, bad: bool = False) -> None:
        self._remark.update(shown(text))
        self._remark.set_class(bad, "-bad")

    def finish(self, keep: Callable[[], object]) -> None:
        """Close if the answer is taken. Otherwise say why and stay open, so that nothing typed is lost."""
        if self._answered:
            return
        try:
            keep()
        except TrimtabError as error:
            self.remark(str(error), bad=True)
        else:
            self.dismiss(True)
