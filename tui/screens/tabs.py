"""A screen that holds several lists, one at a time."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import ContentSwitcher, Label

from trimtab.core.survey import Survey
from trimtab.tui.feed import Feed
from trimtab.tui.screens.pane import ListPane, Pane


class ListTab(Label):
    def on_click(self) -> None:
        self.query_ancestor(TabbedPane).turn_to(int(str(self.name)))


class TabbedPane(Pane):
    LISTS: ClassVar[Sequence[type[ListPane[Any]]]]
    BINDINGS: ClassVar[list[BindingType]] = [Binding("t", "turn", "Next list")]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._lists = [kind(feed) for kind in self.LISTS]
        self.current = self._lists[0]

    def label(self, pane: ListPane[Any], survey: Survey) -> str:
        return pane.TITLE

    def compose(self) -> ComposeResult:
        yield Horizontal(*(ListTab(name=str(n), markup=False) for n in range(len(self._lists))), id="lists")
        yield ContentSwitcher(*self._lists, initial=self.current.id)

    def show(self, survey: Survey) -> None:
        for tab, pane in zip(self.query(ListTab), self._lists, strict=True):
            tab.update(self.label(pane, survey))
            tab.set_class(pane is self.current, "-current")
        self.current.show(survey)

    def help(self) -> str:
        return f"{self.current.HELP}\n\n{self.HELP}"

    def enter(self) -> None:
        self.current.enter()

    def has_choices(self) -> bool:
        return any(pane.has_choices() for pane in self._lists)

    def turn_to(self, index: int) -> None:
        self.current = self._lists[index % len(self._lists)]
        self.query_one(ContentSwitcher).current = self.current.id
        if self.feed.survey:
            self.show(self.feed.survey)
        self.enter()

    def action_turn(self) -> None:
        self.turn_to(self._lists.index(self.current) + 1)
