"""The scheduler and the relay as they run for good: inside the dashboard, or on their own as `trimtab watch`."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress
from datetime import timedelta
from threading import Event

from trimtab.core.domain.errors import Busy, TrimtabError
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.recorder import record_versions
from trimtab.core.watch.activity import Tail
from trimtab.core.watch.folders import changes, watched_folders
from trimtab.core.watch.outbox import is_posting
from trimtab.core.watch.relay import Relay
from trimtab.core.watch.scheduler import Scheduler
from trimtab.core.workspace import Workspace

_TICK = 2.0  # seconds
_AFTER_TROUBLE = 60
_FULL_LOOK = 300  # for what the system's notifications miss, as on a network mount
_SETTLING_IN = timedelta(minutes=10)
_RUNNING = "`trimtab watch` is already running on this home."


class Duties:
    """As a `guest`, in the dashboard, it stands back while `trimtab watch` runs."""

    def __init__(self, workspace: Workspace, report: Callable[[str], None], guest: bool = False) -> None:
        self._workspace, self._report, self._guest = workspace, report, guest
        self._stop = Event()
        self.tail = Tail(workspace)
        self._scheduler = Scheduler(workspace, self.tail, report, self._stop, _SETTLING_IN if guest else timedelta())
        self._relay = Relay(workspace, report)
        self.snapshot: Snapshot | None = None  # kept current by whoever runs this

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                for duty in (self._scheduler.tick, self._post):
                    tasks.create_task(self._keep(duty))
        finally:
            self._stop.set()

    async def watch(self) -> None:
        """Until it is cancelled."""
        with self._workspace.alone("watch", _RUNNING, patience=1):
            self._report(
                f"Watching {self._workspace.host.home}"
                + (", and posting to Discord" if is_posting(self._workspace) else "")
            )
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._follow())
                tasks.create_task(self.run())

    def once(self) -> None:
        with self._workspace.alone("watch", _RUNNING, patience=1):
            self._scheduler.tick(snapshot := self._look())
            self._post(snapshot)

    def is_relieved(self) -> bool:
        """Whether `trimtab watch` is running."""
        if self._workspace.read_only or not (self._workspace.state.path / "watch.lock").exists():
            return False
        with suppress(Busy), self._workspace.alone("watch", _RUNNING):
            return False
        return True

    def _post(self, snapshot: Snapshot) -> None:
        self._relay.push(snapshot, self.tail.now(snapshot))

    async def _keep(self, duty: Callable[[Snapshot], None]) -> None:
        def do() -> None:
            if self.snapshot and not (self._guest and self.is_relieved()):
                duty(self.snapshot)

        told = ""
        while True:
            await asyncio.sleep(_TICK)
            try:
                await asyncio.to_thread(do)
            except Exception as error:  # noqa: BLE001  one odd transcript must not end the watch, or the dashboard
                if told != (trouble := str(error) if isinstance(error, TrimtabError | OSError) else repr(error)):
                    self._report(f"Trying again in a minute. {(told := trouble)[:300]}")
                await asyncio.sleep(_AFTER_TROUBLE)

    async def _follow(self) -> None:
        """The watch starts afresh whenever the home has other folders."""
        while True:
            try:
                folders = watched_folders(self._workspace, await asyncio.to_thread(self._look))
                with suppress(TimeoutError, FileNotFoundError):
                    async with asyncio.timeout(_FULL_LOOK), aclosing(changes(self._workspace, folders)) as bursts:
                        async for _ in bursts:
                            if folders != watched_folders(self._workspace, await asyncio.to_thread(self._look)):
                                break
            except (TrimtabError, OSError, RuntimeError, ValueError) as error:
                self._report(f"Cannot follow the disk ({error}). Looking again in a minute.")
                await asyncio.sleep(_AFTER_TROUBLE)

    def _look(self) -> Snapshot:
        unrecorded, snapshot = record_versions(self._workspace), self._workspace.snapshot()
        known = self.snapshot.problems if self.snapshot else ()
        for problem in (problem for problem in (*unrecorded, *snapshot.problems) if problem not in known):
            self._report(f"Warning: {problem.path}: {problem.message}")
        self.snapshot = snapshot
        return snapshot
