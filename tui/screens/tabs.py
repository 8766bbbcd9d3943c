"""A screen that holds several lists, one at a time."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import ContentSwitcher, Label

from trimtab.core.attention import Need, Topic
from trimtab.core.survey import Survey
from trimtab.tui.feed import Feed
from trimtab.tui.screens.pane import ListPane, Pane


class ListTab(Label):
    async def on_click(self) -> None:
        await self.query_ancestor(TabbedPane).turn_to(int(str(self.name)))


class TabbedPane(Pane):
    """A list is mounted when it is first turned to."""

    LISTS: ClassVar[Sequence[type[ListPane[Any]]]]
    BINDINGS: ClassVar[list[BindingType]] = [Binding("t", "turn", "Next list", show=False)]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._lists = [kind(feed) for kind in self.LISTS]
        self.current = self._lists[0]

    def compose(self) -> ComposeResult:
        with Horizontal(classes="tabs"):
            for n, pane in enumerate(self._lists):
                yield ListTab(pane.TITLE, name=str(n), markup=False, classes="" if n else "-current")
            yield Label("t: next list", classes="hint")
        yield ContentSwitcher(self.current, initial=self.current.id)

    def show(self, survey: Survey) -> None:
        self.current.show(survey)

    def help(self) -> str:
        return f"{self.current.HELP}\n\nt goes to the next list: {', '.join(pane.TITLE for pane in self._lists)}."

    def enter(self) -> None:
        self.current.enter()

    def has_choices(self) -> bool:
        return any(pane.has_choices() for pane in self._lists)

    async def go_to(self, need: Need) -> None:
        await self.turn_to(next(n for n, pane in enumerate(self._lists) if pane.deals_with(need.topic)))
        await self.current.go_to(need)

    def deals_with(self, topic: Topic) -> bool:
        return any(pane.deals_with(topic) for pane in self._lists)

    async def turn_to(self, index: int) -> None:
        pane, switcher = self._lists[index % len(self._lists)], self.query_one(ContentSwitcher)
        if pane.parent is None:
            await switcher.add_content(pane)
        self.current, switcher.current = pane, pane.id
        for tab, listed in zip(self.query(ListTab), self._lists, strict=True):
            tab.set_class(listed is pane, "-current")
        if self.feed.survey:
            self.show(self.feed.survey)
        self.enter()

    async def action_turn(self) -> None:
        await self.turn_to(self._lists.index(self.current) + 1)
