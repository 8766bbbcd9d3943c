"""Pick where an entry moves to."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Label, OptionList

from trimtab.core.domain.intents import Destination
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory.destinations import parse_destination
from trimtab.core.safety.display import escaped
from trimtab.render.trim_items import place_name
from trimtab.tui.dialogs.dialog import Dialog


class ChooseDestination(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("j", "step(1)", "Next"), Binding("k", "step(-1)", "Previous")]

    def __init__(
        self, choices: Sequence[Destination], snapshot: Snapshot, keep: Callable[[Destination], None], entries: int
    ) -> None:
        super().__init__("Move this entry to" if entries == 1 else f"Move these {entries} entries to", "Move (Enter)")
        self._choices, self._keep = choices, keep
        self._options = OptionList(
            *(escaped(place_name(destination, snapshot)) for destination in choices), markup=False, compact=True
        )
        self._typed = Input(compact=True, select_on_focus=False)
        self.add_class("-small")

    def content(self) -> ComposeResult:
        yield self._options
        yield Label("Or press Tab and type topic:NAME, new-skill:NAME or skill:NAME", classes="hint")
        yield self._typed

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._typed.value = escaped(str(self._choices[event.option_index]))
        self._typed.cursor_position = len(self._typed.value)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(lambda: self._keep(self._choices[event.option_index]))

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_step(self, rows: int) -> None:
        self._options.highlighted = ((self._options.highlighted or 0) + rows) % len(self._choices)

    def action_accept(self) -> None:
        self.finish(lambda: self._keep(parse_destination(self._typed.value)))
