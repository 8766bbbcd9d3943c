"""When the operator last looked at a home, and so which of the agent's changes are news."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.history.events import Event
from trimtab.core.state_record import Notebook
from trimtab.core.workspace import Workspace

_FILE = "last-look.json"


class LastLook(Struct, frozen=True):
    """`at` is when the dashboard last closed. A loss stays listed past that, until the list is `cleared`."""

    at: Annotated[datetime, Meta(tz=True)] | None = None
    cleared: Annotated[datetime, Meta(tz=True)] | None = None

    def is_unread(self, event: Event) -> bool:
        """What came out of git is there on the first day, so it is history and not news."""
        return not event.commit and (self.at is None or event.seen > self.at)

    def is_cleared(self, event: Event) -> bool:
        return self.cleared is not None and event.seen <= self.cleared


def last_look(workspace: Workspace) -> LastLook:
    return Notebook(workspace, _FILE, LastLook).read()


def note_look(workspace: Workspace, at: datetime) -> None:
    """If it cannot be noted, the same changes are news again next time, which does no harm."""
    with suppress(TrimtabError, OSError):
        if (workspace.state.path / "format").exists():
            Notebook(workspace, _FILE, LastLook).update(lambda look: replace(look, at=at))


def clear_news(workspace: Workspace, at: datetime) -> None:
    Notebook(workspace, _FILE, LastLook).update(lambda _: LastLook(at, at))
