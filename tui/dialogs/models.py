"""Choose a way to a model, and hear how one has failed."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Label, OptionList

from trimtab.core.domain.endpoint import Route
from trimtab.core.model_setup.choice import ModelChoice
from trimtab.core.model_setup.options import ModelOption
from trimtab.core.safety.display import excerpt, shown
from trimtab.tui.dialogs.dialog import YES, Dialog


class _Options(OptionList):
    """Enter chooses. A click only highlights, so that the operator first reads where the text goes."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "screen.accept", "Use")]


class ChooseModel(Dialog):
    """It says where the highlighted option sends the text, so choosing that option is agreeing to it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        YES[0],
        Binding("j", "step(1)", "Next"),
        Binding("k", "step(-1)", "Previous"),
    ]

    def __init__(self, options: Sequence[ModelOption], current: ModelChoice | None, verb: str) -> None:
        super().__init__("Which model?", f"{verb} (Enter)")
        self._options, self._verb = options, verb
        titles = (option.title + (" (in use)" if option.choice == current else "") for option in options)
        self._list = _Options(*(shown(excerpt(title, 72)) for title in titles), markup=False, compact=True)
        self._detail = Label(markup=False, classes="question")

    @property
    def option(self) -> ModelOption:
        return self._options[self._list.highlighted or 0]

    def content(self) -> ComposeResult:
        yield self._list
        yield VerticalScroll(self._detail)

    def on_mount(self) -> None:
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        self._detail.update(shown(self.option.detail))
        verb = "Use" if self.option.choice.route is Route.BY_HAND else self._verb  # by hand, nothing is sent
        self.accept_button.label = f"{verb} (Enter)"
        self.remark("Press I later to choose again.")

    def action_step(self, rows: int) -> None:
        self._list.highlighted = ((self._list.highlighted or 0) + rows) % len(self._options)

    def action_accept(self) -> None:
        if self.option.endpoint or self.option.question:
            self.dismiss(True)
        else:
            self.remark("That cannot be used. Choose another.", bad=True)


class ModelTrouble(Dialog):
    """Accepting it asks for another model."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("i,I", "accept", "Try another"), Binding("q,enter", "cancel")]

    def __init__(self, failures: Sequence[str], outcome: str = "") -> None:
        super().__init__("Trouble with the model", "Try another way (i)", "Close (Esc)")
        self._failures, self._outcome = failures, outcome

    def content(self) -> ComposeResult:
        with VerticalScroll():
            yield Label(shown("\n\n".join(self._failures)), markup=False, classes="question failures")
            yield Label(shown(self._outcome), markup=False, classes="question")
