"""Widgets that draw Rich text, with its tones coloured by the stylesheet."""

import io
from collections.abc import Callable
from typing import ClassVar

from rich.console import Console, RenderableType
from rich.style import Style
from rich.theme import Theme
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from trimtab.render.text import TONES

TONE_CLASSES = {f"tone--{tone}" for tone in TONES}
_MARKDOWN_TONES = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "table.header"), "strong"),
    **dict.fromkeys(("code", "link", "link_url", "item.bullet", "item.number", "list"), "accent"),
    **dict.fromkeys(("block_quote", "hr", "table.border"), "muted"),
}

Painter = Callable[[RenderableType, int], list[Strip]]


def tone_styles(widget: Widget) -> dict[str, Style]:
    """A tone with no background of its own lets the row's show through."""
    styles = {}
    for tone in TONES:
        style = widget.get_component_rich_style(f"tone--{tone}")
        painted = widget.get_component_styles(f"tone--{tone}").background.a > 0
        styles[tone] = style if painted else Style(color=style.color, bold=style.bold)
    return styles


def painter(widget: Widget) -> Painter:
    """A function that lays text out in the widget's present colours. It may be called from any thread."""
    tones, base = tone_styles(widget), widget.rich_style
    theme = Theme(tones | {f"markdown.{part}": tones[tone] for part, tone in _MARKDOWN_TONES.items()})

    def paint(content: RenderableType, width: int) -> list[Strip]:
        console = Console(
            file=io.StringIO(), theme=theme, width=max(width, 1), markup=False, emoji=False, highlight=False
        )
        return [Strip(line).apply_style(base) for line in console.render_lines(content, pad=False)]

    return paint


class Readout(Widget):
    """A few lines, as tall as they need to be."""

    COMPONENT_CLASSES: ClassVar[set[str]] = TONE_CLASSES

    _content: RenderableType = ""
    _painted: tuple[int, list[Strip]] | None = None

    def show(self, content: RenderableType, resize: bool = True) -> None:
        self._content, self._painted = content, None
        self.clear_cached_dimensions()
        self.refresh(layout=resize)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._painted = None

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render_line(self, y: int) -> Strip:
        lines = self._lines(self.size.width)
        return (lines[y] if y < len(lines) else Strip([])).adjust_cell_length(self.size.width, self.rich_style)

    def _lines(self, width: int) -> list[Strip]:
        if self._painted is None or self._painted[0] != width:
            self._painted = width, painter(self)(self._content, width)
        return self._painted[1]
