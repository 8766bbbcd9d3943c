"""The dashboard's picture of the home, which the screens read. `feed_refresh.py` keeps it up to date."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from trimtab.core.attention import Need
from trimtab.core.history.alerts import Alert
from trimtab.core.workspace import Workspace

if TYPE_CHECKING:
    from trimtab.core.merges.groups import Group
    from trimtab.core.news.records import News
    from trimtab.core.survey import Survey
    from trimtab.core.watch.activity import Activity
    from trimtab.tui.known_homes import KnownHomes

T = TypeVar("T")


class Feed:
    def __init__(self, workspace: Workspace, homes: KnownHomes) -> None:
        self.workspace, self.homes = workspace, homes
        self.survey: Survey | None = None
        self.needs: list[Need] = []
        self.news: list[News] | None = None  # None until it has first been worked out
        self.marked_to_merge: frozenset[str] = frozenset()  # the keys of skills that the operator wants merged
        self.groups: list[Group] | None = None  # None until the first search ends
        self.searched = 0  # how far that one has got, in percent
        self.alerts: list[Alert] | None = None  # None until the first audit ends
        self.high_findings = 0  # as many as Audit has rows for
        self.scanned = 0  # how far that one has got, in percent
        self.trouble: str | None = None  # why the picture may be out of date
        self.activity: Activity | None = None
        self.reveal = False
        self.changed: frozenset[str] | None = None  # the paths to read again. None is the whole home
        self.unread, self.unsearched, self.unaudited = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._running = 0
        self.unread.set()

    @property
    def busy(self) -> bool:
        return self._running > 0 or any(event.is_set() for event in (self.unread, self.unsearched, self.unaudited))

    @property
    def standing(self) -> list[Alert]:
        """The alerts that are neither dismissed nor set aside."""
        dismissed = self.survey.decisions.dismissed if self.survey else ()
        return [alert for alert in self.alerts or () if alert.finding.stands(dismissed)]

    @property
    def counts(self) -> dict[str, int]:
        """What waits on each screen that has a count in its tab."""
        return {
            "Inbox": self.survey.held if self.survey else 0,
            "History": sum(news.unread for news in self.news or ()),
            "Audit": self.high_findings,
        }

    def reload(self, changed: frozenset[str] | None = None) -> None:
        """Read these paths again, or else the whole home."""
        self.changed = None if changed is None or self.changed is None else self.changed | changed
        self.unread.set()

    @contextmanager
    def working(self) -> Iterator[None]:
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1

    async def off_thread(self, work: Callable[[], T]) -> T:
        with self.working():
            return await asyncio.to_thread(work)
