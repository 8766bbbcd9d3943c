"""What the next pass would do, item by item."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need, Topic
from trimtab.core.changes.summary import path_of
from trimtab.core.curator.lifecycle import propose_pins
from trimtab.core.curator.passes import due, propose_pass, propose_pause
from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import Skill, State
from trimtab.core.hosts.capabilities import HasCurator
from trimtab.core.survey import Survey
from trimtab.render.curator import last_pass, next_pass, standing, thresholds
from trimtab.render.skills import activity, skill_detail
from trimtab.render.text import line, safe
from trimtab.tui.dialogs.choices import ChooseOne
from trimtab.tui.feed import Feed
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.rich_text import Readout
from trimtab.tui.widgets.row_list import Column

_PAUSES = {
    Pause.HOST: "Only when I approve: stop the agent's curator, and let Trimtab propose",
    Pause.ALL: "Never: pause it all",
    Pause.NONE: "Without asking: let the agent's curator run",
}


class NextPassPane(ListPane[Skill]):
    TITLE = "Next curator run"
    TOPIC = Topic.NEXT_PASS
    HELP = (
        "The curator is the part of the agent that tidies its skills. These are the skills that its next run "
        "would mark stale or archive. Stale is only a label. An archived skill is no longer loaded, and can be "
        "restored.\n\n"
        "What you leave out stays due, so the agent will still do it, unless you pin the skill or press P to stop "
        "it.\n\n"
        "A skill at risk is one that a cron job or another profile uses in a way that the agent's curator does "
        "not see. Trimtab leaves it alone, but only a pin protects it from the agent."
    )
    COLUMNS = (
        Column("", "✓"),
        Column("Change", "active → archived"),
        Column("Skill", "x" * 24, grows=True),
        Column("Last active", "100 days ago"),
        Column("Uses", right=True, optional=True),
    )
    CAPTION = "Due now, then at risk"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "include", "Include", tooltip="Leave this skill out, or include it again"),
        Binding("p", "pin", "Pin"),
        Binding("P", "pause", "Pause…", tooltip="Choose when idle skills may be archived"),
        Binding("a", "apply", "Apply…", tooltip="Apply what is included"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._left_out: set[str] = set()
        self._standing = Readout(id="standing")

    def compose(self) -> ComposeResult:
        yield self._standing
        yield from super().compose()

    def empty(self) -> str:
        if obstacle := self.snapshot.curator.obstacle:
            return f"The curator cannot run. {obstacle}."
        return "Nothing is due. The Next column of the Catalog shows what is coming."

    def rows(self, survey: Survey) -> Sequence[Skill]:
        snapshot = survey.snapshot
        curator, now, host = snapshot.curator, snapshot.taken, self.feed.workspace.host.title
        times = " · ".join(filter(None, (f"last run {last_pass(curator, now)}", next_pass(curator, now))))
        self._standing.show(Group(standing(curator, host) + safe(f" · {times}", "muted"), thresholds(curator)))
        return [*(skill for skill, _ in due(snapshot)), *(skill for skill in snapshot.skills if skill.ageing.by_host)]

    def cells(self, row: Skill) -> Sequence[Text | str]:
        change, included = row.ageing.next, row.ageing.next is not None and row.path not in self._left_out
        tone = "muted" if not included else "warn" if change and change.state is State.ARCHIVED else "accent"
        return [
            safe("✓" if included else "", "good") if change else safe("!", "warn"),
            safe(f"{change.was} → {change.state}", tone) if change else safe("at risk: pin it", "warn"),
            line(row.name),
            activity(row, self.snapshot.taken),
            f"{row.uses:,}",
        ]

    def key(self, row: Skill) -> Hashable:
        return row.key

    def describe(self, row: Skill, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        return row.name, lambda: skill_detail(row, survey.snapshot, self.feed.reveal)

    def attend(self, need: Need) -> None:
        self.set_filter("")
        self.list.go_to(len(due(self.snapshot)) if need.focus == "at risk" else 0)

    def action_include(self) -> None:
        skill = self.selected()
        if not skill.ageing.next:
            raise Refused(f"Trimtab leaves {skill.name} alone: {skill.ageing.exempt}. Press p to pin it.")
        self._left_out ^= {skill.path}
        self.redraw()

    def action_pause(self) -> None:
        curator = self.snapshot.curator
        choices = [pause for pause in _PAUSES if pause is not curator.pause]

        def keep(index: int) -> None:
            self.post_message(self.Approve(propose_pause(self.feed.workspace, self.snapshot, choices[index])))

        if isinstance(self.feed.workspace.host, HasCurator):
            self.app.push_screen(
                ChooseOne("When may idle skills be archived?", [_PAUSES[pause] for pause in choices], keep)
            )
        else:
            keep(choices.index(Pause.NONE if curator.pause is Pause.ALL else Pause.ALL))

    async def action_pin(self) -> None:
        await self.offer(partial(propose_pins, self.feed.workspace, self.snapshot, [self.selected()], True))

    async def action_apply(self) -> None:
        snapshot = self.snapshot

        def chosen() -> Proposal:
            proposal = propose_pass(self.feed.workspace, snapshot)
            return proposal.only([item.n for item in proposal.items if path_of(item.intent) not in self._left_out])

        await self.offer(chosen)
