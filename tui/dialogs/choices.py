"""Short questions."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Label, OptionList

from trimtab.core.safety.display import escaped, shown
from trimtab.render.text import line, safe
from trimtab.tui.dialogs.dialog import YES, Dialog
from trimtab.tui.widgets.row_list import Column, RowList


class Confirm(Dialog):
    AUTO_FOCUS = ""  # so that a stray Enter answers nothing
    BINDINGS: ClassVar[list[BindingType]] = [*YES, Binding("n", "cancel", "No")]

    def __init__(self, title: str, question: str, verb: str, keep: Callable[[], object]) -> None:
        super().__init__(title, f"{verb} (ctrl+y)")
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
        Binding("space", "tick", "Tick", priority=True),
        Binding("asterisk", "all_or_none", "All or none", priority=True),
    ]

    def __init__(self, title: str, options: Sequence[tuple[str, str, bool]], keep: Callable[[list[str]], None]) -> None:
        super().__init__(title, "Continue (Enter)")
        self._keep, self._labels = keep, {value: label for label, value, _ in options}
        self._chosen = {value for _, value, is_chosen in options if is_chosen}
        self._list = RowList[str](self._cells, str)
        self.add_class("-small")

    def content(self) -> ComposeResult:
        yield self._list

    def on_mount(self) -> None:
        self._draw()

    def on_row_list_opened(self) -> None:
        self.action_tick()

    def action_tick(self) -> None:
        self._chosen ^= {self._list.rows[self._list.cursor]}
        self._draw()

    def action_all_or_none(self) -> None:
        self._chosen = set() if self._chosen else set(self._labels)
        self._draw()

    def action_accept(self) -> None:
        self.finish(lambda: self._keep([value for value in self._labels if value in self._chosen]))

    def _cells(self, value: str) -> Sequence[Text | str]:
        return [safe("✓", "good") if value in self._chosen else safe("–", "muted"), line(self._labels[value])]

    def _draw(self) -> None:
        self._list.fill((Column("", "✓"), Column("", "x" * 20, grows=True)), list(self._labels), "")
        self.remark(f"{len(self._chosen)} of {len(self._labels)} chosen (Space, * for all)")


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
