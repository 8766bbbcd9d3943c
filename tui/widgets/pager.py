"""Long text that scrolls. It is built and laid out off the interface thread."""

import asyncio
from collections.abc import Callable
from typing import ClassVar

from rich.console import RenderableType
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from trimtab.core.domain.errors import TrimtabError
from trimtab.render.text import safe
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.rich_text import TONE_CLASSES, painter

_AFTER_THE_KEY = 0.03  # seconds in which the list is painted, before a thread competes for the processor


class Pager(ScrollView, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = TONE_CLASSES
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", "Scroll down", show=False),
        Binding("k", "scroll_up", "Scroll up", show=False),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self._feed = feed
        self._build: Callable[[], RenderableType] = str
        self._subject: object = None
        self._lines: list[Strip] = []
        self._width = 0
        self._stale = self._painting = self._rewind = False

    @property
    def text(self) -> str:
        return "\n".join(line.text.rstrip() for line in self._lines)

    def show(self, build: Callable[[], RenderableType], subject: object = None) -> None:
        """The scroll position is kept for as long as the subject stays the same."""
        self._rewind |= subject != self._subject
        self._build, self._subject = build, subject
        self._repaint()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self._repaint))

    def on_resize(self) -> None:
        if self.scrollable_content_region.width != self._width:
            self._repaint()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        line = self._lines[index] if index < len(self._lines) else Strip([])
        return line.adjust_cell_length(self.size.width, self._base)

    def _repaint(self) -> None:
        """One layout at a time: holding a key down skips the rows in between."""
        self._stale = True
        if not self._painting:
            self._painting = True
            self.run_worker(self._paint_until_current(), group="paint")

    async def _paint_until_current(self) -> None:
        try:
            with self._feed.working():
                await asyncio.sleep(_AFTER_THE_KEY if self._rewind else 0)
            while self._stale and self.scrollable_content_region.width:
                self._stale, self._width = False, self.scrollable_content_region.width
                lines = await self._feed.off_thread(self._layout())
                if not self._stale:
                    self._lines, self.virtual_size = lines, Size(self._width, len(lines))
                    if self._rewind:
                        self.scroll_home(animate=False, immediate=True)
                    self._rewind = False
                    self.refresh()
        finally:
            self._painting = False
            self._width = 0 if self._stale else self._width

    def _layout(self) -> Callable[[], list[Strip]]:
        build, paint, width = self._build, painter(self), self._width

        def lay_out() -> list[Strip]:
            try:
                return paint(build(), width)
            except TrimtabError as error:
                return paint(safe(str(error), "bad"), width)

        return lay_out
