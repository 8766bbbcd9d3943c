"""What the dashboard knows of the other homes, kept current in the background so that no key waits for it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.homes import HomeSummary, KnownHome, Summaries, profiles_beside
from trimtab.core.workspace import Workspace

_LEAST_PAUSE, _LONGEST_PAUSE = 2, 30  # seconds between looks
_REST = 20  # times as long as the last look took, so that large homes cost no more of the processor


class KnownHomes:
    def __init__(self, list_all: Callable[[], list[KnownHome]]) -> None:
        self._list_all, self._summaries = list_all, Summaries()
        self.profiles: list[KnownHome] = []  # of the installation that is in view

    def summary(self, key: tuple[object, ...]) -> HomeSummary | None:
        return self._summaries.latest(key)

    def expire(self) -> None:
        self._summaries.expire()

    def everywhere(self) -> list[HomeSummary]:
        """The worst first. It reads only the homes that have changed, but call it off the interface thread."""
        return self._summaries.worst_first(self._list_all())

    async def follow(self, workspace: Workspace, changed: Callable[[], None]) -> None:
        """Follow the profiles beside this one, until cancelled."""
        took = 0.0
        while True:
            await asyncio.sleep(max(_LEAST_PAUSE, min(took * _REST, _LONGEST_PAUSE)))
            began = time.monotonic()
            with suppress(TrimtabError):  # the home is gone, which its own dashboard says
                if await self.look(workspace):
                    changed()
            took = time.monotonic() - began

    async def look(self, workspace: Workspace) -> bool:
        """Returns whether anything is new."""
        found = await asyncio.to_thread(profiles_beside, workspace)
        is_new = [known.address for known in found] != [known.address for known in self.profiles]
        self.profiles = found
        for known in (known for known in found if not known.leads_to(workspace)):
            is_new |= self.summary(known.key) is not await asyncio.to_thread(self._summaries.current, known)
        return is_new
