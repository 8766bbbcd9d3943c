"""How far the reviews have read. It is stored, so part of the state format."""

import sys
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from trimtab.core.domain.conversations import Mark, Message, Role
from trimtab.core.hosts.protocol import Transcripts
from trimtab.core.notebook import Notebook
from trimtab.core.workspace import Workspace

FILE = "review.json"
FIRST_READING = 1000  # messages: a first review does not go back through years
_CONVERSATIONS = 200


class Cursor(Struct, frozen=True):
    """Everything up to `mark` has been read, and so has each of the latest conversations up to its own."""

    mark: Mark = Mark()
    conversations: dict[str, Mark] = {}

    def unread(self, messages: Sequence[Message]) -> list[Message]:
        """Of messages after `mark`. A host may write a conversation again, under new ids but with the old times.

        Only the agent's times tell, since a user's message can wait a while before it is stored.
        """
        copied: dict[str, int] = {}
        firsts = {message.conversation: message for message in reversed(messages)}
        for one in messages:
            read = self.conversations.get(one.conversation, Mark()).at
            if read and one.role is not Role.USER and one.at <= read and firsts[one.conversation].at < read:
                copied[one.conversation] = one.id
        return [
            one for one in messages if one.attended and one.id > copied.get(one.conversation, 0) and not self._has(one)
        ]

    def past(self, messages: Sequence[Message], only: str | None) -> "Cursor":
        """With `only`, just that conversation has been read."""
        marks = dict(self.conversations)
        for one in messages:
            if one.attended and only in (None, one.conversation) and not self._has(one):
                marks[one.conversation] = Mark(one.id, max(one.at, marks.pop(one.conversation, Mark()).at or one.at))
        mark = self.mark if only or not messages else Mark(messages[-1].id, messages[-1].at)
        return Cursor(mark, dict(list(marks.items())[-_CONVERSATIONS:]))

    def _has(self, message: Message) -> bool:
        mark = self.conversations.get(message.conversation)
        return bool(mark and mark.at and message.at <= mark.at and message.id <= mark.message)


class ReviewProgress(Struct, frozen=True):
    """The model has a cursor of its own, so that it still gets to read what the rules have, or what it failed on."""

    rules: Cursor | None = None
    model: Cursor | None = None
    at: datetime | None = None
    summary: str = ""
    behind: bool = False  # the model had no room for all that was new
    failures: int = 0  # the model's, in a row
    offered: tuple[str, ...] = ()  # hashes, so that what was rejected is not proposed again


def progress_of(workspace: Workspace) -> Notebook[ReviewProgress]:
    return Notebook(workspace, FILE, ReviewProgress)


def first_cursor(transcripts: Transcripts) -> Cursor:
    latest: Sequence[Message] = transcripts.latest(FIRST_READING + 1)
    return Cursor(Mark(latest[0].id, latest[0].at)) if len(latest) > FIRST_READING else Cursor()


def rewound(cursor: Cursor | None, since: datetime | None) -> Cursor | None:
    """Back to that time, but never forward past what is unread."""
    if since and (cursor is None or (cursor.mark.at and since < cursor.mark.at)):
        return Cursor(Mark(cursor.mark.message if cursor else sys.maxsize, since))
    return cursor
