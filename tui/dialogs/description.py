"""Edit a description, and see the cut and the rivals change as you type."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.domain.skills import Skill
from trimtab.core.index.descriptions import rivals
from trimtab.core.skills.description import one_line, room_in
from trimtab.core.skills.ranker import Ranker
from trimtab.render.bench import description_view
from trimtab.tui.dialogs.editor import Editor
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.rich_text import Readout

_RIVALS = 5


class DescriptionEditor(Editor):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "accept", "Keep", priority=True)]

    def __init__(
        self, feed: Feed, neighbours: Sequence[Skill], name: str, text: str, keep: Callable[[str], None]
    ) -> None:
        super().__init__(f"The description of {name}", one_line(text), feed.reveal, lambda new: keep(one_line(new)))
        self._accept = "Keep (Enter)"
        self._skill, self._listed, self._ranker = name, neighbours, Ranker.of(neighbours)
        self._index_view, self._view = feed.workspace.host.index_view, Readout()

    def content(self) -> ComposeResult:
        yield from (self.area, self._view)

    def on_mount(self) -> None:
        self.area.move_cursor(self.area.document.end)

    def show_progress(self) -> None:
        text, room = one_line(self.area.text), room_in(self._index_view)
        seen = self._index_view(text)
        self._view.show(
            description_view(self._skill, text, seen, rivals(self._skill, seen, self._listed, self._ranker, _RIVALS))
        )
        self.remark(f"{len(text):,} of {room:,} chars", bad=len(text) > room)
