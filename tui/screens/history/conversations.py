"""The agent's conversations, each with the versions of the skills that it had."""

from collections.abc import Callable, Hashable, Sequence

from rich.console import RenderableType
from rich.text import Text

from trimtab.core.domain.conversations import Conversation
from trimtab.core.domain.errors import Unreadable
from trimtab.core.history.manifest import current_at
from trimtab.core.survey import Survey
from trimtab.render.history import versions_view
from trimtab.render.news import short_age
from trimtab.render.text import line, safe
from trimtab.tui.screens.history.changes import WHEN
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column


class ConversationsPane(ListPane[Conversation]):
    TITLE = "Conversations"
    HELP = "The agent's conversations, each with the versions of the skills that were current when it began."
    EMPTY = "The agent has stored no conversation here."
    COLUMNS = (WHEN, Column("Title", "x" * 40, grows=True), Column("ID", "x" * 24, optional=True))

    _failure: str | None = None

    def empty(self) -> str:
        return self._failure or self.EMPTY

    def rows(self, survey: Survey) -> Sequence[Conversation]:
        try:
            found, self._failure = self.feed.workspace.host.transcripts.conversations(), None
        except Unreadable as error:
            found, self._failure = [], str(error)
        return found

    def cells(self, row: Conversation) -> Sequence[Text | str]:
        return [safe(short_age(row.started, self.snapshot.taken), "muted"), line(row.title), line(row.id, "muted")]

    def key(self, row: Conversation) -> Hashable:
        return row.id

    def describe(self, row: Conversation, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        return row.id, lambda: versions_view(current_at(self.feed.workspace, survey.record, row.started))
