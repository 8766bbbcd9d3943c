"""Every home, the worst first. Enter opens one."""

from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.homes import HomeSummary, KnownHome
from trimtab.render import homes
from trimtab.render.text import safe
from trimtab.tui.dialogs.dialog import Dialog
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.pager import Pager
from trimtab.tui.widgets.row_list import Column, RowList

_COLUMNS = (
    Column("", "!"),
    Column("Agent", "claude-code"),
    Column("Profile", "x" * 14),
    Column("Full", "1000%", right=True),
    Column("Skills", right=True),
    Column("Shared", right=True, optional=True),
    Column("Needs you", "x" * 26, grows=True),
)


class Switcher(Dialog):
    def __init__(self, feed: Feed, keep: Callable[[KnownHome], None]) -> None:
        super().__init__("Homes", "Open (Enter)")
        self._feed, self._keep = feed, keep
        self._list, self._detail = RowList[HomeSummary](self._cells, lambda home: home.known.address), Pager(feed)

    def content(self) -> ComposeResult:
        yield from (self._list, self._detail)

    def on_mount(self) -> None:
        self._list.fill(_COLUMNS, (), "Reading every home…")
        self.run_worker(self._read_twice())

    def on_row_list_moved(self) -> None:
        if home := self._list.current:
            self._detail.show(partial(homes.detail, home), home.known.address)

    def on_row_list_opened(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        if home := self._list.current:
            self.finish(partial(self._keep, home.known))

    async def _read_twice(self) -> None:
        """What is known already shows at once, and then every home is read afresh."""
        was_known = any(self._feed.homes.summary(known.key) for known in self._feed.homes.profiles)
        await self._read()
        if was_known:
            self._feed.homes.expire()
            await self._read()

    async def _read(self) -> None:
        try:
            found, empty = (
                await self._feed.off_thread(self._feed.homes.everywhere),
                "No home was found.",
            )
        except TrimtabError as error:
            found, empty = [], str(error)
        self._list.fill(_COLUMNS, found, empty)
        self.remark("Worst first. ● is open now.")
        self.on_row_list_moved()

    def _cells(self, row: HomeSummary) -> Sequence[Text]:
        mark, host, name, *rest = homes.cells(row)
        return [mark, host, safe("● " if row.known.leads_to(self._feed.workspace) else "", "accent") + name, *rest]
