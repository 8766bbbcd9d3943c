"""A list whose rows take reading files to find."""

from collections.abc import Sequence
from typing import TypeVar

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.survey import Survey
from trimtab.tui.feed import Feed
from trimtab.tui.screens.pane import ListPane

T = TypeVar("T")


class SlowListPane(ListPane[T]):
    """Gathers off the interface thread, and only while it is in view. The earlier rows stay meanwhile."""

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._rows: Sequence[T] | None = None
        self._gathered_from: Snapshot | None = None
        self._gathering = False
        self._failure: str | None = None

    def gather(self, snapshot: Snapshot) -> Sequence[T]:
        raise NotImplementedError

    def empty(self) -> str:
        return self._failure or ("Reading…" if self._rows is None else self.EMPTY)

    def rows(self, survey: Survey) -> Sequence[T]:
        if survey.snapshot is not self._gathered_from and not self._gathering:
            self._gathering, self._gathered_from = True, survey.snapshot
            self.run_worker(self._gather(survey.snapshot), group="gather")
        return self._rows or ()

    def gather_again(self) -> None:
        self._gathered_from = None
        self.redraw()

    async def _gather(self, snapshot: Snapshot) -> None:
        try:
            self._rows, self._failure = await self.feed.off_thread(lambda: self.gather(snapshot)), None
        except (TrimtabError, OSError) as error:
            self._rows, self._failure = (), str(error)
        self._gathering = False
        self.redraw()
