"""Tick off the clauses of an entry that are to go, with no typing."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Label, SelectionList

from trimtab.core.domain.errors import Refused
from trimtab.core.memory.clauses import clauses, without
from trimtab.core.memory.directives import Force, forces
from trimtab.core.safety.display import escaped, shown
from trimtab.core.safety.secrets import Masked
from trimtab.tui.dialogs.dialog import Dialog


class Clauses(Dialog):
    """`cut` and `split` are each given the wording that stays. `now` is what would stay as things stand."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", "Cut", priority=True),
        Binding("m", "split", "Move"),
        Binding("j", "step(1)", "Next"),
        Binding("k", "step(-1)", "Previous"),
    ]

    def __init__(self, text: str, now: str, cut: Callable[[str], None], split: Callable[[str], None]) -> None:
        super().__init__("Which clauses stay in memory?", "Cut the rest (Enter)", other=("Move the rest (m)", "split"))
        self._masked, self._length, self._cut, self._split = Masked(text), len(text), cut, split
        text, now = self._masked.text, Masked(now).text
        rows = (
            (
                Text(escaped(" ".join(part.text.split())) + ("  (a rule?)" if force is Force.RULE else "")),
                n,
                part.text in now,
            )
            for n, (part, force) in enumerate(zip(clauses(text), forces(text), strict=True))
        )
        self._list = SelectionList[int](*rows, compact=True)
        self._result = Label(markup=False, classes="hint")
        self.add_class("-small")

    @property
    def _stays(self) -> str:
        cut = set(range(self._list.option_count)).difference(self._list.selected)
        return self._masked.unmask(without(self._masked.text, cut))

    def content(self) -> ComposeResult:
        yield from (self._list, self._result)

    def on_mount(self) -> None:
        self.on_selection_list_selected_changed()

    def on_selection_list_selected_changed(self) -> None:
        self._result.update(f"Stays: {shown(self._stays) or 'nothing'}")
        self.remark(f"Space ticks. {len(self._stays):,} of {self._length:,} chars")

    def action_step(self, rows: int) -> None:
        self._list.highlighted = ((self._list.highlighted or 0) + rows) % self._list.option_count

    def action_accept(self) -> None:
        self.finish(lambda: self._cut(self._stays))

    def action_split(self) -> None:
        def split() -> None:
            if len(self._list.selected) == self._list.option_count:
                raise Refused("Untick the clauses that are to move.")
            self._split(self._stays)

        self.finish(split)
