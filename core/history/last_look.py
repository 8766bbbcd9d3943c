"""When the operator last looked at a home, and so which of the agent's changes are unread."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.history.events import Event
from trimtab.core.state_record import Notebook
from trimtab.core.workspace import Workspace

_FILE = "last-look.json"


class LastLook(Struct, frozen=True):
    at: Annotated[datetime, Meta(tz=True)] | None = None

    def is_unread(self, event: Event) -> bool:
        """What came out of git is there on the first day, so it is history and not news."""
        return not event.commit and (self.at is None or event.seen > self.at)


def last_look(workspace: Workspace) -> LastLook:
    """A look that is still to come was read off a wrong clock, and would hide every change until then."""
    look = Notebook(workspace, _FILE, LastLook).read()
    return LastLook() if look.at and look.at > workspace.clock() else look


def note_look(workspace: Workspace, at: datetime) -> None:
    """If it cannot be noted, the same changes are unread next time, which does no harm."""
    with suppress(TrimtabError, OSError):
        if (workspace.state.path / "format").exists():
            Notebook(workspace, _FILE, LastLook).update(lambda _: LastLook(min(at, workspace.clock())))
