"""The curator's standing, and the tabs of its lists."""

from typing import Any, ClassVar

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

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
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.screens.tabs import TabbedPane
from trimtab.tui.widgets.rich_text import Readout

_PAUSES = {
    Pause.HOST: "Only on approval: hold the agent's curator, and keep proposing",
    Pause.ALL: "Pause: nothing ages",
    Pause.NONE: "Resume: the agent ages skills unasked",
}


class CuratorPane(TabbedPane):
    TITLE = "Curator"
    HELP = "t goes to the next list: the next pass, usage records to repair, the agent's past merges, and checks."
    LISTS = (NextPassPane, RepairsPane, PastMergesPane, ChecksPane)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "turn", "Next list"),
        Binding("P", "pause", "Pause…", tooltip="Pause or resume the curator, or let it act only on approval"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._standing = Readout(id="standing")

    def label(self, pane: ListPane[Any], survey: Survey) -> str:
        waiting = len(pane.rows(survey)) if isinstance(pane, NextPassPane | RepairsPane) else 0
        return pane.TITLE + (f" ({waiting:,})" if waiting else "")

    def compose(self) -> ComposeResult:
        yield self._standing
        yield from super().compose()

    def show(self, survey: Survey) -> None:
        curator, now = survey.snapshot.curator, survey.snapshot.taken
        times = " · ".join(filter(None, (f"last pass {last_pass(curator, now)}", next_pass(curator, now))))
        self._standing.show(
            Group(standing(curator, self.feed.workspace.host.title) + safe(f" · {times}", "muted"), thresholds(curator))
        )
        super().show(survey)

    def attend(self, need: Need) -> None:
        self.turn_to(1 if need.focus == "records" else 0)
        self.current.attend(need)

    def action_pause(self) -> None:
        curator = self.snapshot.curator
        choices = [pause for pause in _PAUSES if pause is not curator.pause]

        def keep(index: int) -> None:
            self.post_message(self.Approve(propose_pause(self.feed.workspace, self.snapshot, choices[index])))

        if isinstance(self.feed.workspace.host, HasCurator):
            self.app.push_screen(ChooseOne("How should skills age?", [_PAUSES[pause] for pause in choices], keep))
        else:
            keep(choices.index(Pause.NONE if curator.pause is Pause.ALL else Pause.ALL))
