"""Keeps the dashboard's picture of the home up to date, without blocking the interface."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import TypeVar

from trimtab.core.audit.disk_scan import DiskScanner
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.snapshot import Snapshot, Update
from trimtab.core.history.alerts import Alert
from trimtab.core.merges.finder import OverlapFinder
from trimtab.core.merges.groups import Group
from trimtab.core.survey import Survey, audit_of, take_survey, with_snapshot
from trimtab.core.watch.activity import Activity
from trimtab.core.watch.duties import Duties
from trimtab.core.watch.folders import changes, watched_folders
from trimtab.core.workspace import Workspace

T = TypeVar("T")
_GLANCE = 0.4  # seconds between looks at the transcripts


class _Closed(Exception):
    """The dashboard has gone, so long work can stop."""


class Feed:
    """`updated` is called when `survey`, `groups`, `alerts` or `trouble` changes, and `stirred` when `activity` does.

    `report` is told what the scheduler has done, from any thread. `glimpsed` is awaited between the first look at
    the home and the rest of the work, so that the first frame has the processor to itself.
    """

    def __init__(
        self,
        workspace: Workspace,
        updated: Callable[[], None],
        stirred: Callable[[], None],
        report: Callable[[str], None],
        glimpsed: Callable[[], Awaitable[None]],
    ) -> None:
        self.workspace = workspace
        self.glimpse: Snapshot | None = None  # until the first survey, which takes longer
        self.survey: Survey | None = None
        self.groups: list[Group] | None = None  # None until the first search ends
        self.searched = 0  # how far that one has got, in percent
        self.alerts: list[Alert] | None = None  # None until the first audit ends
        self.scanned = 0  # how far that one has got, in percent
        self.trouble: str | None = None  # why the picture may be out of date
        self.activity: Activity | None = None
        self.reveal = False
        self._report, self._duties = report, Duties(workspace, report, guest=True)
        self._on_update, self._stirred, self._glimpsed = updated, stirred, glimpsed
        self._finder = OverlapFinder(workspace.cache, self._searching)
        self._scanner = DiskScanner(self._scanning)
        self._closed = False
        self._changed: frozenset[str] | None = None
        self._unaudited = asyncio.Event()
        self._stale, self._unsearched, self._surveyed = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._running = 0
        self._watching = True
        self._stale.set()

    @property
    def busy(self) -> bool:
        waiting = (self._stale, self._unsearched, self._unaudited)
        return self._running > 0 or self.glimpse is not None or any(event.is_set() for event in waiting)

    @property
    def standing(self) -> list[Alert]:
        """The alerts that have not been dismissed."""
        dismissed = self.survey.decisions.dismissed if self.survey else ()
        return [alert for alert in self.alerts or () if alert.finding.id not in dismissed]

    def _updated(self) -> None:
        if not self._closed:
            self._on_update()

    def reload(self, changed: frozenset[str] | None = None) -> None:
        """Read these paths again, or else the whole home."""
        self._changed = None if changed is None or self._changed is None else self._changed | changed
        self._stale.set()

    async def off_thread(self, work: Callable[[], T]) -> T:
        self._running += 1
        try:
            return await asyncio.to_thread(work)
        finally:
            self._running -= 1

    async def run(self) -> None:
        """Overlaps and the audit are worked out apart from the rest, since in a large home they take seconds."""
        self._loop = asyncio.get_running_loop()
        try:
            async with asyncio.TaskGroup() as tasks:
                for loop in (self._keep_surveying, self._keep_searching, self._keep_auditing, self._keep_watching):
                    tasks.create_task(loop())
                tasks.create_task(self._keep_tailing())
                if not self.workspace.read_only:
                    tasks.create_task(self._duties.run())
        finally:
            self._closed = True

    async def _keep_surveying(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            try:
                changed, self._changed = self._changed, frozenset()
                update = Update(self.survey.snapshot, changed) if self.survey and changed is not None else None
                snapshot = await self.off_thread(partial(self.workspace.snapshot, update=update))
                if self.survey is None:
                    self.glimpse = snapshot
                    await self._glimpsed()
                else:
                    self.survey = await self.off_thread(partial(with_snapshot, self.workspace, self.survey, snapshot))
                    self._updated()
                self.survey, self.activity = await self.off_thread(partial(self._survey, snapshot))
                self._duties.snapshot, self.glimpse = self.survey.snapshot, None
            except (TrimtabError, OSError) as error:
                self.trouble, self.glimpse, self._changed = str(error), None, None
            else:
                self.trouble = None if self._watching else self.trouble
                self._unsearched.set()
                self._unaudited.set()
                self._surveyed.set()
            self._updated()

    def _survey(self, snapshot: Snapshot) -> tuple[Survey, Activity]:
        survey = take_survey(self.workspace, snapshot)
        return survey, self._duties.tail.now(survey.snapshot)

    async def _keep_tailing(self) -> None:
        while True:
            await asyncio.sleep(_GLANCE)
            if survey := self.survey:
                activity = await asyncio.to_thread(self._duties.tail.now, survey.snapshot)
                if activity is not self.activity and survey is self.survey:
                    earlier, self.activity = self.activity, activity
                    if activity != earlier:
                        self._stirred()

    async def _keep_searching(self) -> None:
        while await self._unsearched.wait():
            self._unsearched.clear()
            groups = await self.off_thread(self._search)
            if groups is not None and groups != self.groups:
                self.groups = groups
                self._updated()

    def _search(self) -> list[Group] | None:
        survey = self.survey
        try:
            return self._finder.groups(survey.snapshot.skills, survey.decisions) if survey else []
        except _Closed:
            return None
        except (TrimtabError, OSError) as error:
            self._report(str(error))
            return self.groups or []

    async def _keep_auditing(self) -> None:
        while await self._unaudited.wait():
            self._unaudited.clear()
            alerts = await self.off_thread(self._audit)
            if alerts is not None and alerts != self.alerts:
                self.alerts = alerts
                self._updated()

    def _audit(self) -> list[Alert] | None:
        try:
            return audit_of(self.workspace, self.survey, self._scanner, dismissed=True) if self.survey else []
        except (_Closed, TrimtabError, OSError):
            return None  # a file moved under it, which brings on the next survey

    def _check_open(self) -> None:
        """Called from a worker's thread, which the process would otherwise wait for on quitting."""
        if self._closed:
            raise _Closed

    def _searching(self, share: float) -> None:
        self._check_open()
        if self.groups is None and int(share * 100) != self.searched:
            self.searched = int(share * 100)
            self._loop.call_soon_threadsafe(self._updated)

    def _scanning(self, share: float) -> None:
        self._check_open()
        if self.alerts is None and int(share * 100) >= self.scanned + 5:
            self.scanned = int(share * 100)
            self._loop.call_soon_threadsafe(self._updated)

    async def _keep_watching(self) -> None:
        """The watch starts afresh whenever a survey finds other folders."""
        while await self._surveyed.wait():
            folders = self._folders()
            watch = asyncio.create_task(self._watch(folders))
            try:
                while folders == self._folders():
                    self._surveyed.clear()
                    await self._surveyed.wait()
            finally:
                watch.cancel()

    def _folders(self) -> frozenset[str]:
        return watched_folders(self.workspace, self.survey.snapshot) if self.survey else frozenset()

    async def _watch(self, folders: frozenset[str]) -> None:
        self._watching = True
        try:
            async with aclosing(changes(self.workspace, folders)) as bursts:
                async for changed in bursts:
                    self.reload(changed)
        except FileNotFoundError:
            self.reload()  # a folder went away as the watch began
        except (OSError, RuntimeError, ValueError) as error:
            self._watching = False
            self.trouble = f"Cannot follow the disk ({error}). Press ctrl+r to read it again."
            self._updated()
