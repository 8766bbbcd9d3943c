"""Edit a text, with its secrets hidden."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import TextArea

from trimtab.core.safety.display import UNSAFE
from trimtab.core.safety.secrets import Masked
from trimtab.tui.dialogs.dialog import Dialog


class Editor(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "accept", "Finish")]

    def __init__(self, title: str, text: str, reveal: bool, keep: Callable[[str], None], verb: str = "Done") -> None:
        """`verb` is on the button. It is "Review" where a diff follows."""
        super().__init__(title, f"{verb} (ctrl+s)")
        self._masked, self._keep, self._length = Masked(text), keep, len(text)
        # A text area passes control characters to the terminal, so they are spelled out while it is open.
        self._spelled = {f"⟦U+{ord(char):04X}⟧": char for char in UNSAFE.findall(text)}
        editable = UNSAFE.sub(lambda match: f"⟦U+{ord(match[0]):04X}⟧", text if reveal else self._masked.text)
        self.area = TextArea(editable, soft_wrap=True, compact=True, highlight_cursor_line=False)
        self.set_class("\n" not in text, "-small")
        self._unwarned = self.area.text

    @property
    def text(self) -> str:
        text = self._masked.unmask(self.area.text)
        for spelling, char in self._spelled.items():
            text = text.replace(spelling, char)
        return text

    def content(self) -> ComposeResult:
        yield self.area

    def on_mount(self) -> None:
        self.show_progress()

    def on_text_area_changed(self) -> None:
        self.show_progress()

    def show_progress(self) -> None:
        self.remark(f"{len(self.text):,} chars, was {self._length:,}")

    def action_cancel(self) -> None:
        if self.area.text == self._unwarned:
            self.dismiss(False)
        else:
            self._unwarned = self.area.text
            self.remark("Press Esc again to discard what you typed.", bad=True)

    def action_accept(self) -> None:
        self.finish(lambda: self._keep(self.text))
