"""The last look before anything is written."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.changes.preview import Preview
from trimtab.core.safety.display import shown
from trimtab.render.previews import preview_view
from trimtab.tui.dialogs.dialog import YES, Dialog
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.pager import Pager


class Approval(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        *YES,
        Binding("n", "cancel", "Cancel"),
        Binding("exclamation_mark", "now", "Apply now, without waiting for a conversation"),
        Binding("o", "override", "Override"),
        Binding("c", "copy", "Copy the text for the agent"),
        Binding("v", "reveal", "Reveal secrets"),
    ]

    def __init__(self, feed: Feed, preview: Preview) -> None:
        self.overriding = self.now = False
        self._barred = (
            ("Blocked. Press o to override, on the record." if preview.overridable else "This cannot be applied.")
            if preview.objections
            else ("Read-only: nothing can be applied." if feed.workspace.read_only else "")
        )
        if preview.for_agent:
            self._barred = "Only the agent may make this change. Press c to copy the text."
        self._waits = bool(preview.waits_until) and not self._barred
        if self._barred:
            super().__init__(preview.summary, None, "Close (Esc)")
        elif self._waits:
            super().__init__(preview.summary, "Approve (y)", other=("Apply now (!)", "now"))
        else:
            super().__init__(preview.summary, "Apply (y)")
        self._preview, self._reveal = preview, feed.reveal
        self.pager = Pager(feed)

    def content(self) -> ComposeResult:
        yield self.pager

    def on_mount(self) -> None:
        usual = "The skill is in use." if self._waits else "Nothing is written until you apply."
        self.remark(self._barred or usual, bad=bool(self._barred))
        self._draw()

    def action_accept(self) -> None:
        if not self._barred:
            self.dismiss(True)

    def action_now(self) -> None:
        if self._waits and self.is_meant():
            self.now = True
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
