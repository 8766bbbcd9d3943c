"""The last look before anything is written."""

from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.changes.preview import Preview
from trimtab.core.domain.errors import Refused
from trimtab.core.safety.display import shown
from trimtab.core.safety.secrets import mask
from trimtab.render.diffs import Folding
from trimtab.render.previews import preview_view
from trimtab.tui.dialogs.choices import QuestionDialog
from trimtab.tui.dialogs.dialog import YES, Dialog
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.pager import Pager


class Approval(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        *YES,
        Binding("n", "cancel", "Cancel"),
        Binding("ctrl+n", "now", "Apply now, without waiting for a conversation"),
        Binding("o", "override", "Override"),
        Binding("c", "copy", "Copy the text for the agent"),
        Binding("v", "reveal", "Reveal secrets"),
        Binding("b", "bookkeeping", "Show or fold the agent's own records"),
    ]

    def __init__(self, feed: Feed, preview: Preview) -> None:
        self.overriding = self.now = False
        self._barred = (
            ("Blocked. To apply it anyway, press o and say why." if preview.overridable else "This cannot be applied.")
            if preview.objections
            else ("Read-only: nothing can be applied." if feed.workspace.read_only else "")
        )
        if preview.for_agent:
            self._barred = "Only the agent may make this change. Press c to copy the text."
        self._waits = bool(preview.waits_until) and not self._barred
        if self._barred:
            super().__init__(preview.summary, None, "Close (Esc)")
        elif self._waits:
            super().__init__(preview.summary, "Approve (ctrl+y)", other=("Apply now (ctrl+n)", "now"))
        else:
            super().__init__(preview.summary, "Apply (ctrl+y)")
        self._preview, self._reveal = preview, feed.reveal
        self._is_usage_record, self._folded = feed.workspace.host.files.is_usage_record, True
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
        if self._waits:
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

    def action_bookkeeping(self) -> None:
        self._folded = not self._folded
        self._draw()

    def _draw(self) -> None:
        folding = Folding(self._is_usage_record, "Press b to see the change.") if self._folded else None
        self.pager.show(lambda: preview_view(self._preview, self._reveal, folding=folding))


async def ask_why(app: App[Any]) -> str:
    """The reason for an override, masked. It is empty if the operator cancels."""
    answer = []

    def keep(text: str) -> None:
        if not text.strip():
            raise Refused("The record needs a reason.")
        answer.append(mask(text.strip()))

    await app.push_screen_wait(QuestionDialog("Override", "Why is this safe? History keeps your answer.", "", keep))
    return "".join(answer)
