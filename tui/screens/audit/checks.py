"""What is wrong with the live skills, and the way to fix it."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need, Topic
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import edited_bundled
from trimtab.core.skills.checks import HEADLINES, Flaw, check_skills
from trimtab.core.splits.link_repairs import propose_link_repairs
from trimtab.core.splits.proposal import propose_split
from trimtab.core.survey import Survey
from trimtab.render.curator import severity_cell
from trimtab.render.text import facts, line
from trimtab.tui.feed import Feed
from trimtab.tui.screens.slow_list import SlowListPane
from trimtab.tui.widgets.row_list import Column

_PROPOSERS = {"split": propose_split, "relink": propose_link_repairs}


class ChecksPane(SlowListPane[Flaw]):
    TITLE = "Skill checks"
    HELP = (
        "What changes the agent's behaviour, the worst first, each with its fix. f offers a split or a link repair. "
        "Advice is folded away: it is about the agentskills.io format, or about skills that are not yours to change."
    )
    EMPTY = "Nothing in the live skills changes how the agent behaves."
    COLUMNS = (Column("Level", "medium"), Column("Skill", "x" * 24), Column("Finding", grows=True))
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter", show=False, priority=True),
        Binding("f", "fix", "Fix…", tooltip="Split this skill, or repair its links"),
        Binding("A", "advice", "Advice", tooltip="List the advice, or fold it away"),
        Binding("s", "visit", "Go to skill", tooltip="Go to this skill, to edit it"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._with_advice = False
        self._advised = 0

    def gather(self, snapshot: Snapshot) -> Sequence[Flaw]:
        live = [skill for skill in snapshot.skills if skill.live]
        return check_skills(live, snapshot, edited_bundled(self.feed.workspace.host, live))

    def rows(self, survey: Survey) -> Sequence[Flaw]:
        found = super().rows(survey)
        self._advised = sum(flaw.advice for flaw in found)
        return [flaw for flaw in found if self._with_advice or not flaw.advice]

    def caption(self) -> str:
        if self._with_advice:
            return "Findings and advice"
        return f"Findings · A lists advice ({self._advised:,})" if self._advised else "Findings"

    def cells(self, row: Flaw) -> Sequence[Text | str]:
        finding = line(row.message) if row.advice else line(HEADLINES[row.rule]) + "  " + line(row.message, "muted")
        return [severity_cell(row), line(row.skill.rpartition("/")[2]), finding]

    def key(self, row: Flaw) -> Hashable:
        return row

    def describe(self, row: Flaw, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        advice = f"Press s to go to the skill, or run: {row.fix}" if row.subcommand else row.fix
        advice = "Press f to see the fix." if row.subcommand in _PROPOSERS else advice
        fix = line(advice, "accent") if advice else None
        return row.rule, lambda: facts(("What", row.message), ("Fix", fix), ("Where", f"{row.path}, line {row.line:,}"))

    def hints(self, row: Flaw) -> str:
        return f"f: {row.subcommand}" if row.subcommand in _PROPOSERS else ""

    def action_advice(self) -> None:
        self._with_advice = not self._with_advice
        self.redraw()

    async def action_fix(self) -> None:
        flaw, snapshot = self.selected(), self.snapshot
        propose, skill = _PROPOSERS.get(flaw.subcommand), snapshot.own_skill(flaw.skill)
        if not propose or not skill:
            raise Refused("Only a split or a link repair is made from here. Press s to go to the skill.")
        await self.offer(lambda: propose(self.feed.workspace, snapshot, [skill]))

    def action_visit(self) -> None:
        self.post_message(self.Jump(Need(False, "", Topic.SKILLS, self.selected().skill)))
