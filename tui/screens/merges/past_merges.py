"""The merges that the agent's own curator made, and what they lost."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.curator.past_merges import AbsorbedSkill, PastMergeAudit
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.safety.display import shown
from trimtab.core.survey import Survey
from trimtab.render.curator import absorbed_detail, loss, share_cell
from trimtab.render.text import line
from trimtab.tui.screens.slow_list import SlowListPane
from trimtab.tui.widgets.row_list import Column


class PastMergesPane(SlowListPane[AbsorbedSkill]):
    TITLE = "Past merges"
    HELP = (
        "The skills that the agent's own curator says it merged into others. Kept is the share of a skill's lines "
        "that its target has, word for word or nearly. The detail lists the lines and files that it lacks."
    )
    EMPTY = "The agent's curator has recorded no merges."
    COLUMNS = (
        Column("Kept", right=True),
        Column("Skill", "x" * 20, grows=True),
        Column("Merged into", "x" * 20),
        Column("Result", "9 lines and 9 files missing"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "recover(False)", "Add missing…", tooltip="Add the missing lines and files to the target"),
        Binding("r", "recover(True)", "Restore…", tooltip="Bring the absorbed skill back whole"),
    ]

    _problems: Sequence[Problem] = ()

    def gather(self, snapshot: Snapshot) -> Sequence[AbsorbedSkill]:
        audit = PastMergeAudit(self.feed.workspace, snapshot)
        found, self._problems = audit.absorbed(), audit.problems
        return found

    def caption(self) -> str:
        return "Merged by the agent" + "".join(
            shown(f" · {problem.path}: {problem.message}") for problem in self._problems[:1]
        )

    def cells(self, row: AbsorbedSkill) -> Sequence[Text | str]:
        return [share_cell(row), line(row.merge.name), line(row.merge.into), loss(row)]

    def key(self, row: AbsorbedSkill) -> Hashable:
        return row.merge.name, row.merge.into

    def describe(self, row: AbsorbedSkill, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        return row.merge.name, lambda: absorbed_detail(row, survey.snapshot.taken)

    async def action_recover(self, whole: bool) -> None:
        row, snapshot = self.selected(), self.snapshot
        await self.offer(
            lambda: PastMergeAudit(self.feed.workspace, snapshot).propose_recovery(row, whole), "Nothing is missing."
        )
