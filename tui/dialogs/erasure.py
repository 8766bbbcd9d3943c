"""Ask before erasing a secret from Trimtab's own copies."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Label

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history import forget
from trimtab.core.secrets.own_copies import erase_everywhere, reaches_other_profiles
from trimtab.core.text.words import count
from trimtab.tui.dialogs.dialog import Dialog
from trimtab.tui.feed import Feed

_USUAL = f"Every copy that Trimtab has is masked for good.\n\n{forget.ELSEWHERE}"
_AFTER_A_REDACTION = (
    "The value is redacted, and should be rotated. Trimtab still has copies of the files as they were, so that you can "
    "undo. Erasing masks it in those for good, in every profile, and the redaction can then not be undone.\n\n"
    "To do it later, press F on the change in History."
)


class ErasureDialog(Dialog):
    """It may follow an approval, so its key is not the one that approves."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+e", "accept", "Erase")]

    def __init__(self, feed: Feed, snapshot: Snapshot, identity: str) -> None:
        """`identity` is that of a change, or of a removed entry."""
        self._feed, self._values = feed, forget.secrets_of(feed.workspace, snapshot, identity)
        secrets = count(forget.number_of(self._values), "secret")
        super().__init__(f"Erase {secrets} from Trimtab's copies?", "Erase (ctrl+e)", "Not now (Esc)")
        self.add_class("-small")

    def content(self) -> ComposeResult:
        question = _AFTER_A_REDACTION if reaches_other_profiles(self._values) else _USUAL
        yield Label(question, markup=False, classes="question")

    def action_accept(self) -> None:
        self.finish(self._erase)

    def _erase(self) -> None:
        left = erase_everywhere(self._feed.workspace, self._values).left
        self._feed.reload()
        if left:
            raise Refused(f"Not erased in {', '.join(left)}: redact it there first.")
