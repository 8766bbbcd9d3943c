"""How far the reviews have read. It is stored, so part of the state format."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.actions.notes import Notebook
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.conversations import Mark, Message
from trimtab.core.hosts.protocol import Transcripts

FILE = "review.json"
FIRST_READING = 1000  # messages: a first review does not go back through years


class Cursor(Struct, frozen=True):
    """Everything up to `mark` has been read, and so has each `flushed` conversation up to its own."""

    mark: Mark = Mark()
    flushed: dict[str, Mark] = {}

    def has_flushed(self, message: Message) -> bool:
        mark = self.flushed.get(message.conversation)
        return bool(mark and mark.at and message.at <= mark.at and message.id <= mark.message)

    def past(self, message: Message, conversation: str | None) -> "Cursor":
        """With a `conversation`, only that one has been read."""
        mark = Mark(message.id, message.at)
        if conversation:
            return replace(self, flushed=self.flushed | {conversation: mark})
        return Cursor(mark, {name: one for name, one in self.flushed.items() if one.message > message.id})


class Progress(Struct, frozen=True):
    """The model has a cursor of its own, so that it still gets to read what the rules have, or what it failed on."""

    rules: Cursor | None = None
    model: Cursor | None = None
    at: datetime | None = None
    summary: str = ""
    behind: bool = False  # the model had no room for all that was new
    failures: int = 0  # the model's, in a row
    offered: tuple[str, ...] = ()  # hashes, so that what was rejected is not proposed again


def progress_of(workspace: Workspace) -> Notebook[Progress]:
    return Notebook(workspace, FILE, Progress)


def first_cursor(transcripts: Transcripts) -> Cursor:
    latest: Sequence[Message] = transcripts.latest(FIRST_READING + 1)
    return Cursor(Mark(latest[0].id, latest[0].at)) if len(latest) > FIRST_READING else Cursor()
