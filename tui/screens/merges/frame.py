"""The lists of the Merges screen."""

from trimtab.tui.screens.merges.overlaps import OverlapsPane
from trimtab.tui.screens.merges.past_merges import PastMergesPane
from trimtab.tui.screens.tabs import TabbedPane


class MergesPane(TabbedPane):
    TITLE = "Merges"
    LISTS = (OverlapsPane, PastMergesPane)
