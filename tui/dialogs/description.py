"""Edit a description, and see the cut and the rivals change as you type."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Label

from trimtab.core.domain.skills import MAX_DESCRIPTION, Skill
from trimtab.core.index.descriptions import rivals
from trimtab.core.index.fixes import Goal, placing
from trimtab.core.skills.description import one_line, room_in
from trimtab.core.skills.ranker import Ranker
from trimtab.render.bench import description_view
from trimtab.tui.dialogs.editor import Editor
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.rich_text import Readout

_RIVALS = 5


class DescriptionEditor(Editor):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", "Finish", priority=True),
        Binding("ctrl+u", "clear", "Clear the text", priority=True),
        Binding("home", "start", "Go to the start of the text", priority=True),
    ]

    def __init__(
        self,
        feed: Feed,
        neighbours: Sequence[Skill],
        name: str,
        text: str,
        keep: Callable[[str], None],
        verb: str = "Done",
        goal: Goal | None = None,
        is_draft: bool = False,
    ) -> None:
        title = f"The description of {name}" + (" (your draft: empty it to drop it)" if is_draft else "")
        super().__init__(title, one_line(text), feed.reveal, lambda new: keep(one_line(new)))
        self.accept_button.label, self._goal = f"{verb} (Enter)", goal
        self._skill, self._listed, self._ranker = name, neighbours, Ranker.of(neighbours)
        self._index_view, self._view = feed.workspace.host.index_view, Readout()
        self._room = room_in(self._index_view)
        self._is_cut_at_room = len(self._index_view("x" * MAX_DESCRIPTION)) == self._room

    def content(self) -> ComposeResult:
        yield Label("Say first what it is for. Home goes to the start, and ctrl+u clears it.", classes="hint")
        yield from (self.area, self._view)

    def on_mount(self) -> None:
        self.area.move_cursor(self.area.document.end)

    def action_start(self) -> None:
        self.area.move_cursor((0, 0))

    def action_clear(self) -> None:
        self.area.clear()

    def show_progress(self) -> None:
        text = one_line(self.area.text)
        seen = self._index_view(text)
        similar = rivals(self._skill, seen, self._listed, self._ranker, _RIVALS)
        placed = placing(self._goal, self._listed, self._skill, seen) if self._goal else None
        self._view.show(description_view(self._skill, text, seen, similar, placed))
        limit = "the model sees the first" if self._is_cut_at_room else "aim for no more than"
        self.remark(f"{len(text):,} chars; {limit} {self._room:,}", bad=len(text) > self._room)
