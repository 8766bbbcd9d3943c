"""Tick off the clauses of an entry that are to go, with no typing."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Label

from trimtab.core.domain.errors import Refused
from trimtab.core.memory.clauses import clauses, without
from trimtab.core.memory.directives import RuleLevel, rule_levels
from trimtab.core.safety.display import shown
from trimtab.core.safety.secrets import Masked
from trimtab.render.text import line, safe
from trimtab.tui.dialogs.dialog import Dialog
from trimtab.tui.widgets.row_list import Column, RowList

_COLUMNS = (Column("", "✓"), Column("", "x" * 20, grows=True), Column("", "rule?"), Column("", "999", right=True))


class Clauses(Dialog):
    """`cut` and `split` are each given the wording that stays. `now` is what would stay as things stand."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", "Cut", priority=True),
        Binding("space", "tick", "Tick"),
        Binding("m", "split", "Move"),
    ]

    def __init__(self, text: str, now: str, cut: Callable[[str], None], split: Callable[[str], None]) -> None:
        title = "Which parts stay? Space unticks one"
        super().__init__(title, "Cut the rest (Enter)", other=("Move the rest (m)", "split"))
        self._masked, self._length, self._cut, self._split = Masked(text), len(text), cut, split
        self._parts, self._forces = clauses(self._masked.text), rule_levels(self._masked.text)
        self._going = {n for n, part in enumerate(self._parts) if self._masked.unmask(part.text) not in now}
        self._list = RowList[int](self._cells, int)
        self._result = Label(markup=False, classes="hint")
        self.add_class("-small")

    @property
    def _stays(self) -> str:
        return self._masked.unmask(without(self._masked.text, self._going))

    def content(self) -> ComposeResult:
        yield from (self._list, self._result)

    def on_mount(self) -> None:
        self._draw()

    def on_row_list_opened(self) -> None:
        self.action_tick()

    def action_tick(self) -> None:
        self._going ^= {self._list.cursor}
        self._draw()

    def action_accept(self) -> None:
        self.finish(lambda: self._cut(self._stays))

    def action_split(self) -> None:
        def split() -> None:
            if not self._going:
                raise Refused("Untick the parts to move first.")
            self._split(self._stays)

        self.finish(split)

    def _cells(self, n: int) -> Sequence[Text | str]:
        part, going = self._parts[n], n in self._going
        return [
            safe("–", "muted") if going else safe("✓", "good"),
            line(part.text, "removed" if going else ""),
            safe("rule?" if self._forces[n] is RuleLevel.RULE else "", "warn"),
            safe(str(len(part.text + part.end)), "muted"),
        ]

    def _draw(self) -> None:
        self._list.fill(_COLUMNS, range(len(self._parts)), "")
        stays = shown(without(self._masked.text, self._going)) or "nothing"
        self._result.update(f"Stays, {len(self._stays):,} of {self._length:,} chars: {stays}")
        self.remark("")
