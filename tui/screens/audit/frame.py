"""The lists of the Audit screen."""

from trimtab.tui.screens.audit.checks import ChecksPane
from trimtab.tui.screens.audit.findings import DismissedPane, FindingsPane
from trimtab.tui.screens.audit.repairs import RepairsPane
from trimtab.tui.screens.tabs import TabbedPane


class AuditPane(TabbedPane):
    TITLE = "Audit"
    LISTS = (FindingsPane, ChecksPane, RepairsPane, DismissedPane)
