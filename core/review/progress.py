"""How far the reviews have read. It is stored, so part of the state format."""

import sys
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from trimtab.core.domain.conversations import Mark, Message, Role
from trimtab.core.hosts.protocol import Transcripts
from trimtab.core.state_record import Notebook
from trimtab.core.workspace import Workspace

FILE = "review.json"
FIRST_READING = 1000  # messages: a first review does not go back through years
_CONVERSATIONS = 200


class Cursor(Struct, frozen=True):
    """Everything up to `mark` has been read. Each of the latest conversations has been read up to its own mark."""

    mark: Mark = Mark()
    conversations: dict[str, Mark] = {}

    def unread(self, messages: Sequence[Message]) -> list[Message]:
        """Pick the unread messages from those after `mark`. A host may store old ones again, under new ids.

        Only the agent's times show that, since a user's message can wait a while before it is stored.
        """
        copied: dict[str, int] = {}
        firsts = first_messages(messages)
        for message in messages:
            read = self.conversations.get(conversation := message.conversation, Mark()).at
            if read and message.role is not Role.USER and message.at <= read and firsts[conversation].at < read:
                copied[conversation] = message.id
        new = (message for message in messages if message.id > copied.get(message.conversation, 0))
        return [message for message in new if message.attended and not self._has(message)]

    def past(self, messages: Sequence[Message], only: str | None) -> "Cursor":
        """Move past these messages. With `only`, just that conversation has been read."""
        marks = dict(self.conversations)
        for message in messages:
            if message.attended and only in (None, message.conversation) and not self._has(message):
                read = marks.pop(message.conversation, Mark()).at or message.at
                marks[message.conversation] = Mark(message.id, max(message.at, read))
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
    failures: int = 0  # how many times in a row the model has failed
    offered: tuple[str, ...] = ()  # hashes, so that what was rejected is not proposed again


def first_messages(messages: Sequence[Message]) -> dict[str, Message]:
    """The first of these messages in each conversation."""
    return {message.conversation: message for message in reversed(messages)}


def progress_of(workspace: Workspace) -> Notebook[ReviewProgress]:
    return Notebook(workspace, FILE, ReviewProgress)


def first_cursor(transcripts: Transcripts) -> Cursor:
    latest: Sequence[Message] = transcripts.latest(FIRST_READING + 1)
    return Cursor(Mark(latest[0].id, latest[0].at)) if len(latest) > FIRST_READING else Cursor()


def rewound(cursor: Cursor | None, since: datetime | None) -> Cursor | None:
    """Move the cursor back to that time, but never forward past what is unread."""
    if since and (cursor is None or (cursor.mark.at and since < cursor.mark.at)):
        return Cursor(Mark(cursor.mark.message if cursor else sys.maxsize, since))
    return cursor
