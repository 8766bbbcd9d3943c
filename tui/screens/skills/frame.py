"""The lists of the Skills screen."""

from trimtab.tui.screens.skills.bench import BenchPane
from trimtab.tui.screens.skills.catalog import CatalogPane
from trimtab.tui.screens.skills.next_pass import NextPassPane
from trimtab.tui.screens.skills.savings import SavingsPane
from trimtab.tui.screens.tabs import TabbedPane


class SkillsPane(TabbedPane):
    TITLE = "Skills"
    LISTS = (CatalogPane, BenchPane, SavingsPane, NextPassPane)
