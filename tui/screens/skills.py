"""Screen 3: the catalog."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.actions.survey import Need, Survey
from trimtab.core.domain.skills import Skill
from trimtab.core.skills.listing import Order, arrange
from trimtab.tui.present.skills import activity, counters, name_cell, skill_detail, state_cell
from trimtab.tui.present.text import safe
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column

_COLUMNS = (
    Column("Name", "x" * 20, grows=True),
    Column("State", "archived"),
    Column("Origin", "external"),
    Column("Pin"),
    Column("LRU", "5000", right=True),
    Column("Last active", "100 days ago"),
    Column("Uses", right=True),
    Column("Chars", "100,000", right=True, optional=True),
    Column("Views", right=True, optional=True),
    Column("Patches", right=True, optional=True),
)


class Skills(ListPane[Skill]):
    TITLE = "Skills"
    HELP = (
        "Every skill, archived ones last. LRU 1 is the live skill that has been idle longest. “No data” means that "
        "the agent has no record of it, which is not the same as unused.\n\n"
        "The filter takes several words: a state, an origin, “pinned”, or part of a name, path or description.\n\n"
        "“Model sees” is the line in the index, which is all that the model knows of a skill until it loads it."
    )
    EMPTY = "This home has no skills yet. They appear here as the agent creates or installs them."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter"),
        Binding("s", "sort", "Sort"),
    ]

    _order = Order.NAME

    def columns(self) -> Sequence[Column]:
        return _COLUMNS

    def rows(self, survey: Survey) -> Sequence[Skill]:
        return survey.snapshot.skills

    def filtered(self, rows: Sequence[Skill], query: str) -> Sequence[Skill]:
        return arrange(rows, query, self._order)

    def cells(self, row: Skill) -> Sequence[Text | str]:
        uses, views, patches = counters(row)
        return [
            name_cell(row),
            state_cell(row),
            safe(row.origin.value, "" if row.origin.owned else "muted"),
            safe("pin" if row.pinned else "", "accent"),
            str(row.lru_rank or "–"),
            safe(activity(row, self.feed.workspace.clock()), "" if row.usage else "muted"),
            uses,
            f"{row.chars:,}",
            views,
            patches,
        ]

    def key(self, row: Skill) -> Hashable:
        return row.key

    def caption(self) -> str:
        return f"Skills · sorted by {self._order}"

    def describe(self, row: Skill, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        return row.name, lambda: skill_detail(row, survey.snapshot.taken, self.feed.reveal)

    def attend(self, need: Need) -> None:
        self.set_filter(need.focus if isinstance(need.focus, str) else "")

    def action_sort(self) -> None:
        orders = list(Order)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self.redraw()
        self.list.go_to(0)
