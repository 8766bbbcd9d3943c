"""Ask for one line of text."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.widgets import Input, Label

from trimtab.core.safety.display import escaped
from trimtab.tui.dialogs.dialog import Dialog


class QuestionDialog(Dialog):
    def __init__(self, title: str, question: str, start: str, keep: Callable[[str], None]) -> None:
        super().__init__(title, "Next (Enter)")
        self._question, self._keep = question, keep
        self._answer = Input(escaped(start), compact=True, select_on_focus=False)
        self.add_class("-small")

    def content(self) -> ComposeResult:
        yield Label(self._question, markup=False, classes="question")
        yield self._answer

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        self.finish(lambda: self._keep(self._answer.value))
