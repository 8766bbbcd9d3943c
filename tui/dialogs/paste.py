"""Carry a request to a chat window, and bring back its answer."""

import os
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.events import Paste
from textual.widgets import Button, Label

from trimtab.core.domain.errors import BadAnswer, Unreadable
from trimtab.core.llm.copy_paste import Unanswered, answer_text, save_request
from trimtab.core.safety.display import excerpt, shown
from trimtab.core.text.files import MAX_TEXT_BYTES, read_bytes
from trimtab.render.text import safe
from trimtab.tui.dialogs.choices import QuestionDialog
from trimtab.tui.dialogs.dialog import Dialog
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.pager import Pager


class CopyAndPaste(Dialog):
    """Once it is accepted, it has an `answer` that fits the request, or none if the operator wants another way."""

    AUTO_FOCUS = "Pager"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "copy", "Copy the request"),
        Binding("s", "save", "Save the request"),
        Binding("o", "open", "Read the answer from a file"),
        Binding("ctrl+v", "explain_pasting", show=False),
        Binding("i,I", "accept", "Another way"),
    ]

    def __init__(self, feed: Feed, unanswered: Unanswered, sent: str) -> None:
        super().__init__("Ask in any chat window", "Another way (i)")
        self._workspace, self._unanswered, self._sent = feed.workspace, unanswered, sent
        self._pager, self._status = Pager(feed), Label(markup=False, id="status", classes="question")
        self._folder = "~"
        self.answer: str | None = None

    def content(self) -> ComposeResult:
        with Horizontal(classes="step"):
            yield Label("1. Take this request to a chat.")
            yield Button("Copy (c)", action="screen.copy", compact=True)
            yield Button("Save to a file (s)", action="screen.save", compact=True)
        with Horizontal(classes="step"):
            yield Label("2. Paste its whole reply into this window.")
            yield Button("Read from a file (o)", action="screen.open", compact=True)
        yield self._status
        yield self._pager

    def on_mount(self) -> None:
        request = self._unanswered.request
        self._pager.show(lambda: safe(request))
        self._say(f"It holds {self._sent}. Secrets are masked.")
        self.remark(f"{len(request):,} characters")

    def on_paste(self, event: Paste) -> None:
        event.stop()
        try:
            self._take(event.text)
        except BadAnswer as error:
            self._say(f"{error} Paste again, or press o for a file.", bad=True)
        else:
            self.dismiss(True)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._unanswered.request)
        self._say("Sent to the terminal's clipboard. If it does not arrive, as can happen over ssh or tmux, press s.")

    def action_explain_pasting(self) -> None:
        self._say("Use your terminal's own paste key, such as ctrl+shift+v or cmd+v.")

    def action_save(self) -> None:
        def save(name: str) -> None:
            path = Path(os.path.expanduser(name.strip()))
            save_request(self._unanswered.request, path, self._workspace.host.home, self._workspace.read_only)
            self._folder = os.path.dirname(name.strip())
            self._say(f"Saved as {excerpt(str(path.absolute()), 120)}")

        start = os.path.join(self._folder, "trimtab-request.txt")
        self.app.push_screen(QuestionDialog("Save the request", "As which file?", start, save))

    def action_open(self) -> None:
        def read(name: str) -> None:
            path = Path(os.path.expanduser(name.strip()))
            if (data := read_bytes(path, MAX_TEXT_BYTES)) is None:
                raise Unreadable(path, "no such file")
            self._take(answer_text(data, path))

        def close(accepted: bool | None) -> None:
            if accepted:
                self.dismiss(True)

        start = os.path.join(self._folder, "trimtab-answer.txt")
        self.app.push_screen(QuestionDialog("Read the answer", "From which file?", start, read), close)

    def _take(self, answer: str) -> None:
        self._unanswered.check(answer)
        self.answer = answer

    def _say(self, text: str, bad: bool = False) -> None:
        self._status.update(shown(text))
        self._status.set_class(bad, "-bad")
