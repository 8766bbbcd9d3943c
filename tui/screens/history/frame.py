"""The lists of the History screen."""

from trimtab.tui.screens.history.changes import ChangesPane
from trimtab.tui.screens.history.conversations import ConversationsPane
from trimtab.tui.screens.history.removed import RemovedPane
from trimtab.tui.screens.tabs import TabbedPane


class HistoryPane(TabbedPane):
    TITLE = "History"
    LISTS = (ChangesPane, RemovedPane, ConversationsPane)
