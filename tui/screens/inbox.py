"""Screen 5: proposals that wait."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.actions.inbox import reject
from trimtab.core.actions.survey import Survey
from trimtab.core.actions.waiting import Waiting
from trimtab.core.domain.errors import Refused
from trimtab.tui.dialogs.choices import Confirm
from trimtab.tui.present.previews import STATUS_TONES, preview_view
from trimtab.tui.present.text import line, safe, since
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column

_COLUMNS = (
    Column("Status", "unreadable"),
    Column("Proposed", "10 minutes ago"),
    Column("Summary", "x" * 50, grows=True),
    Column("ID", "12345678", optional=True),
)


class Inbox(ListPane[Waiting]):
    TITLE = "Inbox"
    HELP = (
        "Proposals made on the command line wait here until you apply or reject them.\n\n"
        "Ready can be applied now. Outdated means that what it was about has changed since: reject it and propose "
        "again. Blocked breaks a rule, which the detail names."
    )
    EMPTY = "Nothing is waiting. `trimtab memory trim` and `trimtab skills merge` leave their proposals here."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "apply", "Apply…"),
        Binding("x", "reject", "Reject…"),
    ]

    def columns(self) -> Sequence[Column]:
        return _COLUMNS

    def rows(self, survey: Survey) -> Sequence[Waiting]:
        return survey.waiting

    def cells(self, row: Waiting) -> Sequence[Text | str]:
        age = since(row.proposal.created, self.feed.workspace.clock()) if row.proposal else ""
        return [safe(row.status, STATUS_TONES[row.status]), age, line(row.summary), safe(row.id, "muted")]

    def key(self, row: Waiting) -> Hashable:
        return row.id

    def describe(self, row: Waiting, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        return (
            row.id,
            lambda: preview_view(row.preview, self.feed.reveal) if row.preview else safe(row.summary, "bad"),
        )

    def action_apply(self) -> None:
        proposal = self.selected().proposal
        if proposal is None:
            raise Refused("This proposal cannot be read, so it can only be rejected.")
        self.post_message(self.Approve(proposal))

    def action_reject(self) -> None:
        row = self.selected()

        def discard() -> None:
            reject(self.feed.workspace, row.id)
            self.feed.reload()

        self.app.push_screen(
            Confirm(
                "Reject this proposal?",
                f"{row.summary}\n\nNone of the agent's files change.",
                "Reject",
                discard,
            )
        )
