"""What is wrong with the live skills."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need, Topic
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.checks import Flaw, check_skills
from trimtab.core.survey import Survey
from trimtab.render.curator import severity_cell
from trimtab.render.text import facts, line
from trimtab.tui.screens.slow_list import SlowListPane
from trimtab.tui.widgets.row_list import Column


class ChecksPane(SlowListPane[Flaw]):
    TITLE = "Checks"
    HELP = (
        "Invalid skills, name clashes, dead links, and descriptions that the index cuts or cannot tell apart. Advice "
        "is about the agentskills.io format, which matters only if you take a skill to another agent."
    )
    EMPTY = "Every live skill passes the checks."
    COLUMNS = (Column("Level", "medium"), Column("Skill", "x" * 24), Column("Finding", grows=True))
    CAPTION = "Findings"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter", priority=True),
        Binding("s", "visit", "Go to skill", tooltip="Go to this skill, to edit it"),
    ]

    def gather(self, snapshot: Snapshot) -> Sequence[Flaw]:
        return check_skills([skill for skill in snapshot.skills if skill.live], snapshot)

    def cells(self, row: Flaw) -> Sequence[Text | str]:
        return [severity_cell(row), line(row.skill.rpartition("/")[2]), line(row.message)]

    def key(self, row: Flaw) -> Hashable:
        return row

    def describe(self, row: Flaw, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        return row.rule, lambda: facts(("Where", f"{row.path}, line {row.line:,}"), ("What", row.message))

    def action_visit(self) -> None:
        self.post_message(self.Jump(Need(False, "", Topic.SKILLS, self.selected().skill)))
