"""Short questions."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Label, OptionList, SelectionList

from trimtab.core.safety.display import escaped, shown
from trimtab.tui.dialogs.dialog import Dialog


class Confirm(Dialog):
    AUTO_FOCUS = ""  # so that a stray Enter answers nothing
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "accept", "Yes"), Binding("n", "cancel", "No")]

    def __init__(self, title: str, question: str, verb: str, keep: Callable[[], object]) -> None:
        super().__init__(title, f"{verb} (y)")
        self._question, self._keep = question, keep
        self.add_class("-small")

    def content(self) -> ComposeResult:
        yield Label(shown(self._question), markup=False, classes="question")

    def action_accept(self) -> None:
        self.finish(self._keep)


class ChooseSeveral(Dialog):
    """Each option is a label, a value, and whether it starts out chosen."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", "Keep", priority=True),
        Binding("asterisk", "all_or_none", "All or none"),
        Binding("j", "step(1)", "Next"),
        Binding("k", "step(-1)", "Previous"),
    ]

    def __init__(self, title: str, options: Sequence[tuple[str, str, bool]], keep: Callable[[list[str]], None]) -> None:
        super().__init__(title, "Keep (Enter)")
        self._keep = keep
        self._list = SelectionList[str](
            *((Text(escaped(label)), value, on) for label, value, on in options), compact=True
        )
        self.add_class("-small")

    def content(self) -> ComposeResult:
        yield self._list

    def on_mount(self) -> None:
        self.on_selection_list_selected_changed()

    def action_step(self, rows: int) -> None:
        self._list.highlighted = ((self._list.highlighted or 0) + rows) % self._list.option_count

    def action_all_or_none(self) -> None:
        if self._list.selected:
            self._list.deselect_all()
        else:
            self._list.select_all()

    def on_selection_list_selected_changed(self) -> None:
        self.remark(f"{len(self._list.selected)} of {self._list.option_count} chosen. Space: one. *: all or none.")

    def action_accept(self) -> None:
        self.finish(lambda: self._keep(self._list.selected))


class ChooseOne(Dialog):
    """The answer is the option's place in the list."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("j", "step(1)", "Next"), Binding("k", "step(-1)", "Previous")]

    def __init__(self, title: str, options: Sequence[str], keep: Callable[[int], object]) -> None:
        super().__init__(title, "Next (Enter)")
        self._keep = keep
        self._list = OptionList(*map(escaped, options), markup=False, compact=True)
        self.add_class("-small")

    def content(self) -> ComposeResult:
        yield self._list

    def on_option_list_option_selected(self) -> None:
        self.action_accept()

    def action_step(self, rows: int) -> None:
        self._list.highlighted = ((self._list.highlighted or 0) + rows) % self._list.option_count

    def action_accept(self) -> None:
        self.finish(lambda: self._keep(self._list.highlighted or 0))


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
