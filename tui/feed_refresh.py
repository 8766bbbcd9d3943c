"""Keeps the dashboard's picture of the home up to date, without blocking the interface."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial

from msgspec.structs import replace

from trimtab.core.attention import standing_refusals
from trimtab.core.audit.disk_scan import DiskScanner
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.snapshot import Snapshot, Update
from trimtab.core.history.alerts import Alert
from trimtab.core.merges.finder import OverlapFinder
from trimtab.core.merges.groups import Group
from trimtab.core.news.listing import news_of
from trimtab.core.survey import Survey, all_needs, audit_of, high_findings, take_survey, with_snapshot
from trimtab.core.watch.background_loops import Duties
from trimtab.core.watch.folders import changes, identities, watched_folders
from trimtab.tui.feed import Feed

_GLANCE = 0.4  # seconds between looks at the transcripts
_TO_PAINT = 0.05  # seconds for which the screen has the processor to itself
_WHOLE_LOOK = 300  # seconds after which a change has the whole home read, since skills age with no file changing


class _Closed(Exception):
    """The dashboard has gone, so long work can stop."""


class Upkeep:
    """`updated` is called when the feed has changed, and `stirred` with the screens that a small change concerns.

    `glimpsed` gets each snapshot ahead of its survey. `report` is told what the scheduler has done, from any thread.
    """

    def __init__(
        self,
        feed: Feed,
        updated: Callable[[], None],
        stirred: Callable[..., None],
        glimpsed: Callable[[Snapshot], Awaitable[None]],
        report: Callable[[str], None],
    ) -> None:
        self._feed, self._workspace = feed, feed.workspace
        self._report, self._duties = report, Duties(feed.workspace, report, guest=True)
        self._on_update, self._stirred, self._glimpsed = updated, stirred, glimpsed
        self._finder = OverlapFinder(feed.workspace.cache, self._searching)
        self._scanner = DiskScanner(self._scanning)
        self._loop, self._surveyed = asyncio.get_running_loop(), asyncio.Event()
        self._first_survey = asyncio.Event()
        self._closed, self._watching, self._read_whole = False, True, time.monotonic()

    async def run(self, first: Snapshot | None) -> None:
        """Overlaps and the audit are worked out apart from the rest, since in a large home they take seconds."""
        feed, self._latest = self._feed, first
        feed.changed = frozenset() if first else None
        feed.unread.set()
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._keep_surveying())
                tasks.create_task(self._keep_fresh("groups", feed.unsearched, self._search))
                tasks.create_task(self._keep_fresh("alerts", feed.unaudited, self._audit))
                tasks.create_task(self._keep_watching())
                tasks.create_task(self._keep_up_with_profiles())
                tasks.create_task(self._keep_tailing())
                if not self._workspace.read_only:
                    tasks.create_task(self._duties.run())
        finally:
            self._closed = True

    def _updated(self) -> None:
        if (feed := self._feed).survey:
            feed.needs = all_needs(feed.survey, feed.groups or (), feed.standing)
            feed.high_findings = high_findings(feed.survey, feed.standing)
        if not self._closed:
            self._on_update()

    async def _keep_surveying(self) -> None:
        feed = self._feed
        while await feed.unread.wait():
            feed.unread.clear()
            changed, feed.changed = feed.changed, frozenset()
            try:
                with feed.working():
                    await self._survey(changed)
            except (TrimtabError, OSError) as error:
                feed.trouble, self._latest = str(error), None
            else:
                feed.trouble = None if self._watching else feed.trouble
                for event in (feed.unsearched, feed.unaudited, self._surveyed):
                    event.set()
            self._first_survey.set()
            self._updated()

    async def _survey(self, changed: frozenset[str] | None) -> None:
        """What is quick to work out is shown first."""
        feed, workspace, update = self._feed, self._workspace, None
        if self._latest and changed is not None and time.monotonic() < self._read_whole + _WHOLE_LOOK:
            update = Update(self._latest, changed)
        else:
            self._read_whole = time.monotonic()
        self._latest = snapshot = await asyncio.to_thread(workspace.snapshot, update=update)
        await self._glimpsed(snapshot)
        if feed.survey:
            feed.survey = await asyncio.to_thread(with_snapshot, workspace, feed.survey, snapshot)
            self._on_update()
            await asyncio.sleep(_TO_PAINT)
        survey = await asyncio.to_thread(take_survey, workspace, snapshot)
        feed.survey, feed.activity = survey, await asyncio.to_thread(self._duties.tail.now, survey.snapshot)
        self._duties.snapshot = survey.snapshot
        if feed.news is None:  # the first time, it may have a long git log to go through
            self._updated()
        feed.news = await asyncio.to_thread(news_of, workspace, survey, survey.look)

    async def _keep_up_with_profiles(self) -> None:
        with self._feed.working():
            await self._first_survey.wait()
            with suppress(TrimtabError):
                await self._feed.homes.look(self._workspace)
        self._stirred("overview")
        await self._feed.homes.follow(self._workspace, partial(self._stirred, "overview"))

    async def _keep_fresh(self, field: str, stale: asyncio.Event, work: Callable[[Survey], object]) -> None:
        while await stale.wait():
            stale.clear()
            with suppress(_Closed):
                survey = self._feed.survey
                found = await self._feed.off_thread(partial(work, survey)) if survey else None
                if found is not None and found != getattr(self._feed, field):
                    setattr(self._feed, field, found)
                    self._updated()

    def _search(self, survey: Survey) -> list[Group]:
        try:
            return self._finder.groups(survey.snapshot.skills, survey.decisions)
        except (TrimtabError, OSError) as error:
            self._report(str(error))
            return self._feed.groups or []

    def _audit(self, survey: Survey) -> list[Alert] | None:
        try:
            return audit_of(self._workspace, survey, self._scanner, dismissed=True)
        except (TrimtabError, OSError):
            return None  # a file moved under it, which brings on the next survey

    async def _keep_tailing(self) -> None:
        """It also looks for the home, since nothing tells a watch that a missing folder is back."""
        home = identities([self._workspace.host.home])
        while True:
            await asyncio.sleep(_GLANCE)
            if home != (home := identities([self._workspace.host.home])):
                self._feed.reload()
            if survey := self._feed.survey:
                activity = await asyncio.to_thread(self._duties.tail.now, survey.snapshot)
                if activity is not self._feed.activity and survey is self._feed.survey:
                    earlier, self._feed.activity = self._feed.activity, activity
                    if activity != earlier:
                        self._stirred("overview", "activity", "history")
                        await self._look_for_refusals(survey)

    async def _look_for_refusals(self, survey: Survey) -> None:
        """A refused save changes no file, so no survey follows it."""
        arguments = (self._workspace, survey.snapshot, survey.changes, survey.decisions)
        refused = await asyncio.to_thread(standing_refusals, *arguments)
        if refused != survey.refused and survey is self._feed.survey:
            self._feed.survey = replace(survey, refused=refused)
            self._updated()

    def _check_open(self) -> None:
        """Called from a worker's thread, which the process would otherwise wait for on quitting."""
        if self._closed:
            raise _Closed

    def _searching(self, share: float) -> None:
        self._check_open()
        if self._feed.groups is None and int(share * 100) != self._feed.searched:
            self._feed.searched = int(share * 100)
            self._loop.call_soon_threadsafe(self._stirred, "merges")

    def _scanning(self, share: float) -> None:
        self._check_open()
        if self._feed.alerts is None and int(share * 100) >= self._feed.scanned + 5:
            self._feed.scanned = int(share * 100)
            self._loop.call_soon_threadsafe(self._stirred, "audit")

    async def _keep_watching(self) -> None:
        """The watch starts afresh whenever a survey finds other folders, or that one has been replaced."""
        while await self._surveyed.wait():
            self._surveyed.clear()
            watched = await asyncio.to_thread(identities, folders := self._folders())
            watch = asyncio.create_task(self._watch(folders))
            try:
                while await self._surveyed.wait():
                    self._surveyed.clear()
                    if watched != await asyncio.to_thread(identities, self._folders()):
                        self._surveyed.set()
                        break
            finally:
                watch.cancel()

    def _folders(self) -> frozenset[str]:
        return watched_folders(self._workspace, self._feed.survey.snapshot) if self._feed.survey else frozenset()

    async def _watch(self, folders: frozenset[str]) -> None:
        self._watching = True
        try:
            async with aclosing(changes(self._workspace, folders)) as bursts:
                async for changed in bursts:
                    self._feed.reload(changed)
        except FileNotFoundError:
            self._feed.reload()  # a folder went away as the watch began
        except (OSError, RuntimeError, ValueError) as error:
            self._watching = False
            self._feed.trouble = f"Cannot follow the disk ({error}). Press ctrl+r to read it again."
            self._updated()
