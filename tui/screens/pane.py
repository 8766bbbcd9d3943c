"""What the numbered screens have in common."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.message import Message
from textual.widgets import Input

from trimtab.core.attention import Need, Topic
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import escaped, excerpt
from trimtab.core.text.words import fold
from trimtab.tui.feed import Feed
from trimtab.tui.widgets.pager import Pager
from trimtab.tui.widgets.row_list import Column, RowList

if TYPE_CHECKING:
    from trimtab.core.survey import Survey

T = TypeVar("T")


class Pane(Vertical):
    """A screen stays mounted while others are shown, so its cursor and choices last."""

    TITLE: ClassVar[str]
    HELP: ClassVar[str]
    MAKES_ROOM: ClassVar[bool] = False  # for what it offers, by a higher cap if need be
    TOPIC: ClassVar[Topic | None] = None  # the needs that are dealt with here

    @dataclass
    class Approve(Message):
        """Ask the operator to approve this."""

        proposal: Proposal
        applied: Callable[[], None] | None = None
        must_fit: bool = False  # if no trim makes room for it, a higher cap is offered

    @dataclass
    class Jump(Message):
        """Go to where this is dealt with."""

        need: Need

    class Back(Message):
        """Esc, with nothing left to close."""

    def __init__(self, feed: Feed) -> None:
        super().__init__(id=self.TITLE.lower().replace(" ", "-"))
        self.feed = feed

    @property
    def snapshot(self) -> Snapshot:
        if self.feed.survey is None:
            raise Refused("The home has not been read yet.")
        return self.feed.survey.snapshot

    def show(self, survey: Survey) -> None:
        raise NotImplementedError

    def help(self) -> str:
        return self.HELP

    def enter(self) -> None:
        self.screen.set_focus(self.query_one(RowList))

    async def offer(self, propose: Callable[[], Proposal], unchanged: str = "That would change nothing.") -> None:
        """Work a proposal out off the interface thread, and ask the operator to approve it."""
        proposal = await self.feed.off_thread(propose)
        if not proposal.acting:
            raise Refused("\n".join(proposal.skipped) or unchanged)
        self.post_message(self.Approve(proposal, self.applied, self.MAKES_ROOM))

    def deals_with(self, topic: Topic) -> bool:
        return topic is self.TOPIC

    async def go_to(self, need: Need) -> None:
        self.attend(need)

    def attend(self, need: Need) -> None:
        """Put the cursor on what a need is about."""

    def applied(self) -> None:
        """What was offered has been applied."""

    def has_choices(self) -> bool:
        """Whether quitting would lose work that has not been applied."""
        return False


class ListPane(Pane, Generic[T]):
    """A filter, a list, and the detail of the row that the cursor is on."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter", show=False, priority=True),
        Binding("escape", "back", "Close the detail or clear the filter", show=False),
    ]
    COLUMNS: ClassVar[Sequence[Column]]
    CAPTION: ClassVar[str] = ""
    EMPTY: ClassVar[str]
    FOLLOWS: ClassVar[bool] = False  # whether a cursor at the top stays with whatever is newest
    NO_MATCH: ClassVar[str] = "Nothing matches the filter. Esc clears it."

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self.list = RowList[T](self.cells, self.key)
        self.detail = Pager(feed)
        self.filter = Input(placeholder="Filter. Enter keeps it, Esc clears it.", compact=True, select_on_focus=False)
        self.filter.display = False

    def columns(self) -> Sequence[Column]:
        return self.COLUMNS

    def rows(self, survey: Survey) -> Sequence[T]:
        raise NotImplementedError

    def cells(self, row: T) -> Sequence[Text | str]:
        raise NotImplementedError

    def key(self, row: T) -> Hashable:
        raise NotImplementedError

    def describe(self, row: T, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        """The detail's title, and a function that builds it off the interface thread."""
        raise NotImplementedError

    def filtered(self, rows: Sequence[T], query: str) -> Sequence[T]:
        words = fold(query).split()
        texts = ((row, fold(" ".join(map(str, self.cells(row))))) for row in rows)
        return [row for row, text in texts if all(word in text for word in words)] if words else rows

    def caption(self) -> str:
        return self.CAPTION or self.TITLE

    def hints(self, row: T) -> str:
        """The keys that apply to this row, beyond those in the footer."""
        return ""

    def empty(self) -> str:
        return self.EMPTY

    def compose(self) -> ComposeResult:
        yield self.filter
        yield Container(self.list, self.detail, classes="pair")

    def on_mount(self) -> None:
        if self.feed.survey is None:
            self.list.fill((), (), "Reading…")

    def show(self, survey: Survey) -> None:
        rows = self.rows(survey)
        empty = self.NO_MATCH if rows else self.empty()
        self.list.fill(self.columns(), self.filtered(rows, self.filter.value), empty, self.FOLLOWS)
        self.list.border_title = Text(self.caption())
        self.on_row_list_moved()

    def redraw(self) -> None:
        if self.feed.survey:
            self.show(self.feed.survey)

    def enter(self) -> None:
        self.screen.set_focus(self.detail if self.has_class("-zoomed") else self.list)

    def selected(self) -> T:
        row = self.list.current
        if row is None:
            raise Refused("There is nothing in the list to do that to.")
        return row

    def set_filter(self, query: str) -> None:
        self.remove_class("-zoomed")
        self.filter.value, self.filter.display = query, bool(query)
        self.redraw()
        self.list.focus()

    def action_filter(self) -> None:
        self.remove_class("-zoomed")
        self.filter.display = True
        self.screen.set_focus(self.filter)  # at once, for keys that are typed ahead

    def action_back(self) -> None:
        if not (self.detail.has_focus or self.filter.display):
            self.post_message(self.Back())
        self.set_filter(self.filter.value if self.detail.has_focus else "")

    def on_input_changed(self) -> None:
        self.redraw()

    def on_input_submitted(self) -> None:
        self.set_filter(self.filter.value)

    def on_row_list_moved(self) -> None:
        row, survey = self.list.current, self.feed.survey
        title, build = self.describe(row, survey) if row is not None and survey else ("", str)
        self.detail.border_title = Text(escaped(excerpt(title, 100)))
        self.detail.show(build, None if row is None else self.key(row))
        self.list.border_subtitle = f"{self.list.cursor + 1:,} of {len(self.list.rows):,}" if self.list.rows else ""
        size = "Esc: back" if self.has_class("-zoomed") else "Enter: full size"
        hints = [] if row is None else [hint for hint in (self.hints(row), size) if hint]
        fits = sum(len(hint) + 3 for hint in hints) + 2 < (self.detail.size.width or self.app.size.width // 3)
        self.detail.border_subtitle = Text(" · ".join(hints if fits or self.has_class("-zoomed") else hints[:1]))

    def on_row_list_opened(self) -> None:
        self.add_class("-zoomed")
        self.detail.focus()
        self.on_row_list_moved()
