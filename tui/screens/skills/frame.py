"""The tabs of the Skills screen."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from trimtab.core.attention import Need
from trimtab.tui.screens.skills.bench import BenchPane
from trimtab.tui.screens.skills.catalog import CatalogPane
from trimtab.tui.screens.skills.savings import SavingsPane
from trimtab.tui.screens.tabs import TabbedPane


class SkillsPane(TabbedPane):
    TITLE = "Skills"
    HELP = "t goes to the next list: the catalog, the test bench, and ways to a smaller index."
    LISTS = (CatalogPane, BenchPane, SavingsPane)
    BINDINGS: ClassVar[list[BindingType]] = [Binding("t", "turn", "Next list")]

    def attend(self, need: Need) -> None:
        self.turn_to(0)
        self.current.attend(need)
