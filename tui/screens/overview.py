"""Screen 1: a monitor of the memory, the prompt, the agent and its changes."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical

from trimtab.core.attention import Need
from trimtab.core.changes.decisions import dismiss_findings
from trimtab.core.domain.conversations import RefusedSave
from trimtab.core.domain.errors import Refused
from trimtab.core.history.events import Event
from trimtab.core.homes import key_of
from trimtab.core.news.records import News
from trimtab.render.news import first_look, news_detail, news_line, news_tally, remedy_words, short_age
from trimtab.render.text import line, safe, since
from trimtab.styles.sizes import TALL, WIDE
from trimtab.tui.feed import Feed
from trimtab.tui.screens.pane import Pane
from trimtab.tui.widgets.monitors import MemoryBox, NowBox, ProfilesBox, PromptBox
from trimtab.tui.widgets.rich_text import Readout
from trimtab.tui.widgets.row_list import Column, RowList

if TYPE_CHECKING:
    from trimtab.core.domain.snapshot import Snapshot
    from trimtab.core.survey import Survey

_NEEDS = (Column("", "!"), Column("", grows=True))
_NEWS = (Column("", grows=True), Column("", "100d", right=True))
_CALM = "Nothing needs you. Press 2 to read the memory, or 3 to browse the skills."
_QUIET = "Nothing new. What the agent adds, rewrites or removes shows here at once."


class OverviewPane(Pane):
    TITLE = "Overview"
    MAKES_ROOM = True
    HELP = (
        "Each bar is one memory file, made of its entries. Its full width is the cap. A full file is the usual state, "
        "so Trimtab raises an alarm only when something is lost by it. To make room, press 2.\n\n"
        "Every turn pays for the memory, the list of skills and the files that are always loaded. Tokens are an "
        "estimate.\n\n"
        "“Needs you” has the gravest first, and a ! on what is urgent. Enter goes to the place to deal with it. On a "
        "fact that the agent could not save, Enter makes room and saves it.\n\n"
        "“Since you last looked” has the agent's changes, with the losses first. Enter brings back what was lost, or "
        "undoes the change. A loss stays listed until you do that, or dismiss it. Nothing is written before you "
        "have seen the diff and approved it."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "step(1)", "Next row", show=False, priority=True),
        Binding("up,k", "step(-1)", "Previous row", show=False, priority=True),
        Binding("x", "dismiss", "Dismiss", tooltip="Dismiss this change of the agent's, or this refused save"),
        Binding("m", "mark_read", "Dismiss all of the agent's changes that are listed", show=False),
        Binding("X", "recall", "Bring back what you dismissed last", show=False),
        Binding("a", "screen.go('activity')", "Activity", tooltip="Follow the agent's runs, and review them"),
        Binding(
            "p", "screen.go('profiles')", "Compare profiles", tooltip="Compare the profiles, and copy between them"
        ),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self.needs = RowList[Need](_need_cells, _need_key)
        self.news = RowList[News](self._news_cells, lambda news: news.event.id)
        self.needs.id, self.news.id = "needs", "news"
        self.needs.classes = self.news.classes = "-shared"
        self._memory, self._prompt, self._now, self._profiles = MemoryBox(), PromptBox(), NowBox(), ProfilesBox()
        self._welcome, self._detail = Readout(id="welcome"), Readout(id="detail", classes="box")
        self._list: RowList[Need] | RowList[News] = self.needs
        self._dismissed: list[list[str]] = []
        self._welcome.display = self._welcomed = False

    def compose(self) -> ComposeResult:
        yield self._welcome
        with Container(id="columns"):
            yield Vertical(self._memory, self._prompt, self._profiles, id="left")
            yield Vertical(self._now, self.needs, id="right")
        yield from (self.news, self._detail)

    @property
    def _roomy(self) -> bool:
        return self.app.size.width >= WIDE and self.app.size.height >= TALL

    def on_mount(self) -> None:
        """Another profile has been summarised already, which will do until it has been read."""
        self.set_class(self._roomy, "-roomy")
        summary = self.feed.homes.summary(key_of(self.feed.workspace))
        self.needs.fill(_NEEDS, summary.needs if summary else (), "Reading…")
        self._profiles.draw(self.feed, self._roomy)
        if summary:
            self._memory.draw(summary.memory, None, self._roomy)
        self.on_row_list_moved()

    def enter(self) -> None:
        self.screen.set_focus(self._list)

    def on_hide(self) -> None:
        self._welcomed |= self._welcome.display

    def glimpse(self, snapshot: Snapshot) -> None:
        """What needs no survey, for the first frame."""
        if self.feed.survey is None:
            self._memory.draw(snapshot.memory, None, self._roomy)
            self._prompt.draw(snapshot, self._roomy)

    def show(self, survey: Survey) -> None:
        feed = self.feed
        self.set_class(self._roomy, "-roomy")
        self._memory.draw(survey.snapshot.memory, survey, self._roomy)
        self._prompt.draw(survey.snapshot, self._roomy)
        self._now.draw(feed)
        self._profiles.draw(feed, self._roomy)
        self._welcome.display = not (survey.look.at or survey.changes or self._welcomed)
        if self._welcome.display:
            profiles, host = len(feed.homes.profiles), feed.workspace.host.title
            self._welcome.show(first_look(survey.snapshot, profiles, host, bool(feed.needs)))
        self.needs.fill(_NEEDS, feed.needs, "Reading…" if feed.groups is None else _CALM, follow=True)
        self.news.fill(_NEWS, feed.news or (), "Reading…" if feed.news is None else _QUIET, follow=True)
        self.on_row_list_moved()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self._list = self.news if event.widget is self.news else self.needs
        self.on_row_list_moved()

    def on_row_list_moved(self) -> None:
        row, rows = self._list.current, self._list.rows
        does = "" if row is None else remedy_words(row) if isinstance(row, News) else _what_enter_does(row)
        since_when = (
            "Since you last looked" if self.feed.survey and self.feed.survey.look.at else "What the agent changed"
        )
        self.needs.border_title = "Needs you"
        self.news.border_title = " · ".join(filter(None, (since_when, news_tally(self.news.rows))))
        self.needs.border_subtitle = self.news.border_subtitle = ""
        if does and self._roomy:
            self._list.border_subtitle = f"Enter: {does} · {self._list.cursor + 1:,} of {len(rows):,}"
        elif does:  # the box has no lower edge
            title = str(self._list.border_title)
            title = title if len(f"{title} · Enter: {does}") < self.app.size.width - 4 else since_when
            self._list.border_title = f"{title} [not bold]· Enter: {does}[/]"
        detail = news_detail(row, self.feed.reveal) if isinstance(row, News) else self._need_detail(row) if row else ""
        self._detail.set_class(not detail, "-empty")
        self._detail.show(detail, resize=False)

    async def on_row_list_opened(self) -> None:
        await self.run_action("open")  # so that a refusal is shown, as that of any action is

    async def action_open(self) -> None:
        from trimtab.core.news.remedies import propose_remedy, propose_save  # more than the first frame needs

        row, workspace = self._list.current, self.feed.workspace
        if isinstance(row, News):
            await self.offer(partial(propose_remedy, workspace, self.snapshot, row))
        elif row and isinstance(row.focus, RefusedSave):
            await self.offer(partial(propose_save, workspace, self.snapshot, row.focus), "That is saved already.")
        elif row:
            self.post_message(self.Jump(row))

    def action_step(self, rows: int) -> None:
        """The two lists read as one."""
        self.app.clear_notifications()  # on a small screen, the last one covers the next line to deal with
        beyond = self.news if rows > 0 else self.needs
        if self._list is not beyond and beyond.rows and not 0 <= self._list.cursor + rows < len(self._list.rows):
            self._list = beyond
            beyond.go_to(0 if rows > 0 else len(beyond.rows))
            self.enter()
        else:
            self._list.action_step(rows)

    def action_dismiss(self) -> None:
        row = self._list.current
        about = row.event if isinstance(row, News) else row and row.focus
        if not isinstance(about, Event | RefusedSave):
            raise Refused("Only a change of the agent's, or a refused save, can be dismissed here.")
        self._dismiss([about.id], "Dismissed.")

    def action_mark_read(self) -> None:
        if not self.news.rows:
            raise Refused("No change of the agent's is listed.")
        self._dismiss([news.event.id for news in self.news.rows], "Cleared. History (6) still has them all.")

    def action_recall(self) -> None:
        if not self._dismissed:
            raise Refused("Nothing has been dismissed here since the dashboard opened.")
        dismiss_findings(self.feed.workspace, self._dismissed.pop(), dismissed=False)
        self.feed.reload(frozenset())

    def _dismiss(self, ids: list[str], said: str) -> None:
        dismiss_findings(self.feed.workspace, ids)
        self._dismissed.append(ids)
        self.feed.reload(frozenset())
        self.app.clear_notifications()
        self.notify(f"{said} X takes that back.")

    def _news_cells(self, news: News) -> list[Text]:
        return [news_line(news), safe(short_age(news.event.at, self.snapshot.taken), "muted")]

    def _need_detail(self, need: Need) -> RenderableType:
        if not isinstance(refused := need.focus, RefusedSave) or not self.feed.survey:
            return ""
        when, file = since(refused.at, self.snapshot.taken), self.snapshot.file(refused.write.target).name
        heading = safe(f"The agent tried to save this {when}, and {file} was full:", "muted")
        return Group(heading, safe(refused.write.text, reveal=self.feed.reveal))


def _need_key(need: Need) -> object:
    """A need stays the same one when its count changes."""
    return need.focus.id if isinstance(need.focus, RefusedSave) else (need.topic, re.sub(r"[\d,]", "", need.text))


def _need_cells(need: Need) -> list[Text]:
    return [safe("!" if need.urgent else "", "bad"), line(need.text)]


def _what_enter_does(need: Need) -> str:
    return "make room and save it" if isinstance(need.focus, RefusedSave) else "go there"
