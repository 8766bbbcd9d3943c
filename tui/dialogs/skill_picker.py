"""Choose the skill that a request is meant for, by typing part of its name or description."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Label

from trimtab.core.domain.skills import Skill
from trimtab.core.safety.display import excerpt, shown
from trimtab.core.text.words import fold
from trimtab.render.bench import limit_mark
from trimtab.render.text import line
from trimtab.tui.dialogs.dialog import Dialog
from trimtab.tui.widgets.row_list import Column, RowList

_COLUMNS = (Column("", "x" * 28), Column("", "x" * 20, grows=True))


class SkillPicker(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", "Next"),
        Binding("up", "step(-1)", "Previous"),
        Binding("pagedown", "step(10)", "Next page"),
        Binding("pageup", "step(-10)", "Previous page"),
    ]

    def __init__(self, request: str, skills: Sequence[Skill], keep: Callable[[Skill], None]) -> None:
        super().__init__("Which skill should it be?", "Choose (Enter)")
        self._request, self._skills, self._keep = request, skills, keep
        self._search = Input(placeholder="Type part of a skill's name or description.", compact=True)
        self._list = RowList[Skill](_cells, lambda skill: skill.key)
        self._list.can_focus = False

    def content(self) -> ComposeResult:
        yield Label(shown(f"For the request “{excerpt(self._request, 120)}”"), markup=False, classes="question")
        yield from (self._search, self._list)

    def on_mount(self) -> None:
        self.remark("Choosing saves the request as a test.")
        self.on_input_changed()

    def on_input_changed(self) -> None:
        words = fold(self._search.value).split()

        def has_words(text: str) -> bool:
            return all(word in fold(text) for word in words)

        found = [skill for skill in self._skills if has_words(f"{skill.name} {skill.description}")]
        found.sort(key=lambda skill: ([fold(skill.name)] != words, not has_words(skill.name)))
        self._list.fill(_COLUMNS, found, "No skill has that in its name or description. Try fewer letters.")
        self._list.go_to(0)

    def on_input_submitted(self) -> None:
        self.action_accept()

    def on_row_list_opened(self) -> None:
        self.action_accept()

    def action_step(self, rows: int) -> None:
        self._list.action_step(rows)

    def action_accept(self) -> None:
        if skill := self._list.current:
            self.finish(partial(self._keep, skill))


def _cells(skill: Skill) -> Sequence[Text]:
    return [line(skill.name, "strong"), limit_mark(skill) + line(excerpt(skill.description, 120), "muted")]
