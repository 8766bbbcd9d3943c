"""A table with a cursor. Only the visible rows are drawn, so refilling it with thousands costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar, Generic, TypeVar

from msgspec import Struct
from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from trimtab.render.text import safe
from trimtab.tui.widgets.rich_text import TONE_CLASSES, painter

T = TypeVar("T")

_TICK_REACH = 4  # cells from the left, in which a click is on a first column of ticks


class Column(Struct, frozen=True):
    """As wide as `sample`. A column that `grows` takes what is left; an `optional` one gives way to it."""

    title: str
    sample: str = ""
    right: bool = False
    grows: bool = False
    optional: bool = False

    @property
    def width(self) -> int:
        return max(cell_len(self.title), cell_len(self.sample))


class RowList(ScrollView, Generic[T], can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = TONE_CLASSES | {"row-list--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "step(1)", "Next row", show=False),
        Binding("up,k", "step(-1)", "Previous row", show=False),
        Binding("pagedown", "page(1)", "Next page", show=False),
        Binding("pageup", "page(-1)", "Previous page", show=False),
        Binding("home", "end(0)", "First row", show=False),
        Binding("end", "end(1)", "Last row", show=False),
        Binding("enter", "open", "Open", show=False),
    ]

    class Moved(Message):
        """The cursor is on another row."""

    class Opened(Message):
        """Enter, or a click on the row that the cursor is on."""

    def __init__(self, cells: Callable[[T], Sequence[Text | str]], key: Callable[[T], Hashable]) -> None:
        super().__init__()
        self._cells, self._key = cells, key
        self.columns: Sequence[Column] = ()
        self._empty = ""
        self.rows: Sequence[T] = ()
        self.cursor = 0
        self._painted: LRUCache[Hashable, Strip] = LRUCache(256)

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def _shows_cursor(self) -> bool:
        """Of several lists that share the keys, only the one that has them does."""
        return self.has_focus or not self.has_class("-shared")

    @property
    def _header(self) -> int:
        return int(any(column.title for column in self.columns))

    def fill(self, columns: Sequence[Column], rows: Sequence[T], empty: str, follow: bool = False) -> None:
        """The cursor stays on its row if that is still there, and otherwise at its place.

        With `follow`, a cursor at the top stays there, so that a new first row comes into view.
        """
        wanted = None if self.current is None or (follow and not self.cursor) else self._key(self.current)
        self.columns, self.rows, self._empty = columns, rows, empty
        found = next((index for index, row in enumerate(rows) if self._key(row) == wanted), None)
        moved = found != self.cursor
        self.cursor = max(min(self.cursor, len(rows) - 1), 0) if found is None else found
        self.virtual_size = Size(0, len(rows) + self._header if rows else 2)
        self.refresh(layout=True)
        if moved:
            self.call_after_refresh(self._reveal_cursor)

    def go_to(self, index: int) -> None:
        index = max(min(index, len(self.rows) - 1), 0)
        if index != self.cursor:
            self.cursor = index
            self.post_message(self.Moved())
        self._reveal_cursor()
        self.refresh()

    def action_step(self, rows: int) -> None:
        self.go_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.go_to(self.cursor + pages * max(self.size.height - self._header, 1))

    def action_end(self, end: int) -> None:
        self.go_to(end * len(self.rows))

    def action_open(self) -> None:
        if self.rows:
            self.post_message(self.Opened())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y < self._header:
            return
        index = offset.y - self._header + self.scroll_offset.y
        if index < len(self.rows) and offset.x < _TICK_REACH and self.columns[0].sample == "✓":
            self.go_to(index)
            self.app.simulate_key("space")
        elif index == self.cursor:
            self.action_open()
        elif index < len(self.rows):
            self.go_to(index)

    def on_resize(self) -> None:
        self._reveal_cursor()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._painted.clear()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._paint, self._base = painter(self), self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, index = self.scrollable_content_region.width, y - self._header + self.scroll_offset.y
        if not self.rows:
            lines = self._paint(safe(self._empty, "muted"), width)[y:]
        elif y < self._header:
            lines = self._paint(self._row(" ", [safe(column.title, "muted") for column in self.columns], width), width)
        elif index < len(self.rows):
            lines = [
                self._painted_row(self._cells(self.rows[index]), index == self.cursor and self._shows_cursor, width)
            ]
        else:
            lines = []
        return (lines[0] if lines else Strip([])).adjust_cell_length(width, self._base)

    def _painted_row(self, cells: Sequence[Text | str], current: bool, width: int) -> Strip:
        """Most keys change two rows at most."""
        cursor = self.get_component_rich_style("row-list--cursor") if current else ""
        content = (cell if isinstance(cell, str) else (cell.plain, cell.style, *cell.spans) for cell in cells)
        if (key := (width, self._base, cursor, *self.columns, *content)) not in self._painted:
            row = self._row("▸" if current else " ", cells, width)
            row.style = cursor
            self._painted[key] = self._paint(row, width)[0]
        return self._painted[key]

    def _row(self, marker: str, cells: Sequence[Text | str], width: int) -> Text:
        shown = list(zip(self.columns, cells, strict=True))
        while (spare := width - 1 - sum(column.width + 2 for column, _ in shown) + 1) < 0:
            if not (optional := [pair for pair in shown if pair[0].optional]):
                break
            shown = [pair for pair in shown if pair is not optional[-1]]
        row = Text(marker, no_wrap=True, overflow="crop")
        for column, cell in shown:
            text, room = (
                safe(cell) if isinstance(cell, str) else cell.copy(),
                max(column.width + spare * column.grows, 1),
            )
            text.truncate(room, overflow="ellipsis")
            text.align("right" if column.right else "left", room)
            row.append_text(Text.assemble(" ", text, " "))
        return row

    def _reveal_cursor(self) -> None:
        visible = self.scrollable_content_region.height - self._header
        if visible > 0:
            top = min(max(self.scroll_offset.y, self.cursor - visible + 1), self.cursor)
            self.scroll_to(y=top, animate=False, immediate=True)
