"""The curator's standing, and the tabs of its lists."""

from typing import Any, ClassVar

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import ContentSwitcher, Label

from trimtab.core.attention import Need
from trimtab.core.curator.passes import propose_pause
from trimtab.core.domain.curator import Pause
from trimtab.core.hosts.capabilities import HasCurator
from trimtab.core.survey import Survey
from trimtab.render.curator import last_pass, next_pass, standing, thresholds
from trimtab.render.text import safe
from trimtab.tui.dialogs.choices import ChooseOne
from trimtab.tui.feed import Feed
from trimtab.tui.screens.curator.checks import ChecksPane
from trimtab.tui.screens.curator.passes import NextPassPane
from trimtab.tui.screens.curator.past_merges import PastMergesPane
from trimtab.tui.screens.curator.repairs import RepairsPane
from trimtab.tui.screens.pane import ListPane, Pane
from trimtab.tui.widgets.rich_text import Readout

_PAUSES = {
    Pause.HOST: "Only on approval: hold the agent's curator, and keep proposing",
    Pause.ALL: "Pause: nothing ages",
    Pause.NONE: "Resume: the agent ages skills unasked",
}


class ListTab(Label):
    def on_click(self) -> None:
        self.query_ancestor(CuratorPane).turn_to(int(str(self.name)))


class CuratorPane(Pane):
    TITLE = "Curator"
    HELP = "t goes to the next list: the next pass, usage records to repair, the agent's past merges, and checks."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "turn", "Next list"),
        Binding("P", "pause", "Pause…", tooltip="Pause or resume the curator, or let it act only on approval"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        kinds: list[type[ListPane[Any]]] = [NextPassPane, RepairsPane, PastMergesPane, ChecksPane]
        self._lists = [kind(feed) for kind in kinds]
        self._current = self._lists[0]
        self._standing = Readout(id="standing")

    def compose(self) -> ComposeResult:
        yield self._standing
        yield Horizontal(*(ListTab(name=str(n), markup=False) for n in range(len(self._lists))), id="lists")
        yield ContentSwitcher(*self._lists, initial=self._current.id)

    def show(self, survey: Survey) -> None:
        curator, now = survey.snapshot.curator, survey.snapshot.taken
        times = " · ".join(filter(None, (f"last pass {last_pass(curator, now)}", next_pass(curator, now))))
        self._standing.show(
            Group(standing(curator, self.feed.workspace.host.title) + safe(f" · {times}", "muted"), thresholds(curator))
        )
        for tab, pane in zip(self.query(ListTab), self._lists, strict=True):
            waiting = len(pane.rows(survey)) if isinstance(pane, NextPassPane | RepairsPane) else 0
            tab.update(pane.TITLE + (f" ({waiting:,})" if waiting else ""))
            tab.set_class(pane is self._current, "-current")
        self._current.show(survey)

    def help(self) -> str:
        return f"{self._current.HELP}\n\n{self.HELP}"

    def enter(self) -> None:
        self._current.enter()

    def attend(self, need: Need) -> None:
        self.turn_to(1 if need.focus == "records" else 0)
        self._current.attend(need)

    def turn_to(self, index: int) -> None:
        self._current = self._lists[index % len(self._lists)]
        self.query_one(ContentSwitcher).current = self._current.id
        if self.feed.survey:
            self.show(self.feed.survey)
        self.enter()

    def action_turn(self) -> None:
        self.turn_to(self._lists.index(self._current) + 1)

    def action_pause(self) -> None:
        curator = self.snapshot.curator
        choices = [pause for pause in _PAUSES if pause is not curator.pause]

        def keep(index: int) -> None:
            self.post_message(self.Approve(propose_pause(self.feed.workspace, self.snapshot, choices[index])))

        if isinstance(self.feed.workspace.host, HasCurator):
            self.app.push_screen(ChooseOne("How should skills age?", [_PAUSES[pause] for pause in choices], keep))
        else:
            keep(choices.index(Pause.NONE if curator.pause is Pause.ALL else Pause.ALL))
