"""The last look before anything is written."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.changes.preview import Preview
from trimtab.core.safety.display import shown
from trimtab.render.previews import preview_view
from trimtab.tui.dialogs.dialog import Dialog
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.pager import Pager


class Approval(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "accept", "Apply"),
        Binding("n", "cancel", "Cancel"),
        Binding("o", "override", "Override"),
        Binding("c", "copy", "Copy the text for the agent"),
        Binding("v", "reveal", "Reveal secrets"),
    ]

    def __init__(self, feed: Feed, preview: Preview) -> None:
        self.overriding = False
        self._barred = (
            ("Blocked. Press o to override, on the record." if preview.overridable else "This cannot be applied.")
            if preview.objections
            else ("Read-only: nothing can be applied." if feed.workspace.read_only else "")
        )
        if preview.for_agent:
            self._barred = "Only the agent may make this change. Press c to copy the text."
        buttons = (None, "Close (Esc)") if self._barred else ("Apply (y)", "Cancel (Esc)")
        super().__init__(preview.summary, *buttons)
        self._preview, self._reveal = preview, feed.reveal
        self.pager = Pager(feed)

    def content(self) -> ComposeResult:
        yield self.pager

    def on_mount(self) -> None:
        self.remark(self._barred or "Nothing is written until you apply.", bad=bool(self._barred))
        self._draw()

    def action_accept(self) -> None:
        if not self._barred:
            self.dismiss(True)

    def action_override(self) -> None:
        if self._preview.overridable:
            self.overriding = True
            self.dismiss(False)

    def action_copy(self) -> None:
        if self._preview.for_agent:
            self.app.copy_to_clipboard(shown(self._preview.for_agent, self._reveal))
            self.remark("Copied, if this terminal allows it. Paste it to the agent.")

    def action_reveal(self) -> None:
        self._reveal = not self._reveal
        self._draw()

    def _draw(self) -> None:
        self.pager.show(lambda: preview_view(self._preview, self._reveal))
