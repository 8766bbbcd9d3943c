"""Screen 7: what the audit and the scanner have found."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need
from trimtab.core.audit.daily import last_audit, remedy
from trimtab.core.changes.apply import preview
from trimtab.core.changes.decisions import dismiss_findings
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.history.alerts import Alert
from trimtab.core.survey import Survey
from trimtab.render.findings import SEVERITY_TONES, place
from trimtab.render.previews import preview_view
from trimtab.render.text import facts, line, safe, since
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column


class AuditPane(ListPane[Alert]):
    TITLE = "Audit"
    HELP = (
        "What is wrong with memory, what the scanner finds in memory and in every skill's files, and the agent's "
        "changes that you should know of. The detail shows the remedy, where there is one.\n\n"
        "A dismissal holds for that content only: if the line changes, the finding comes back.\n\n"
        "Run `trimtab audit` daily from cron. It leaves remedies in the inbox, and escalates a file that stays full."
    )
    COLUMNS = (
        Column("Level", "medium"),
        Column("Rule", "procedure-without-skill"),
        Column("Where", "x" * 16),
        Column("What", grows=True),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter", priority=True),
        Binding("a", "apply", "Remedy…", tooltip="Apply the remedy"),
        Binding("x", "dismiss", "Dismiss", tooltip="Dismiss this finding for that content, or bring it back"),
        Binding("t", "switch", "Dismissed", tooltip="Switch between the open findings and the dismissed ones"),
    ]

    _dismissed = False

    def empty(self) -> str:
        if self.feed.alerts is None:
            return f"Reading every skill… {self.feed.scanned}%"
        if self._dismissed:
            return "Nothing has been dismissed. Press t to go back."
        return "Nothing found. `trimtab audit` checks from cron."

    def caption(self) -> str:
        last = last_audit(self.feed.workspace).at
        ran = f"last run {since(last, self.snapshot.taken)}" if last else "`trimtab audit` has never run"
        return "Dismissed findings" if self._dismissed else f"Findings · {ran}"

    def rows(self, survey: Survey) -> Sequence[Alert]:
        dismissed = survey.decisions.dismissed
        return [alert for alert in self.feed.alerts or () if (alert.finding.id in dismissed) == self._dismissed]

    def cells(self, row: Alert) -> Sequence[Text | str]:
        finding = row.finding
        where = finding.path.removesuffix(f"/{SKILL_FILE}").rpartition("/")[2]
        level = safe(finding.severity, SEVERITY_TONES[finding.severity])
        return [level, finding.rule, line(where), line(finding.text or finding.message, "muted")]

    def key(self, row: Alert) -> Hashable:
        return row.finding.id, row.finding.path, row.finding.line

    def describe(self, row: Alert, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        workspace, snapshot, finding = self.feed.workspace, survey.snapshot, row.finding

        def build() -> RenderableType:
            table = facts(("Why", finding.message), ("Where", place(finding)), ("Text", finding.text or None))
            if not (row.items or row.events):
                return table
            shown = preview(workspace, remedy(workspace, snapshot, row), snapshot)
            return Group(
                table, Text(), safe(f"Remedy: {shown.summary}", "strong"), preview_view(shown, self.feed.reveal)
            )

        return f"{finding.rule} · {finding.id}", build

    def attend(self, need: Need) -> None:
        self._dismissed = False
        self.set_filter("")
        self.list.go_to(next((n for n, alert in enumerate(self.list.rows) if alert.finding.id == need.focus), 0))

    async def action_apply(self) -> None:
        await self.offer(partial(remedy, self.feed.workspace, self.snapshot, self.selected()))

    def action_dismiss(self) -> None:
        dismiss_findings(self.feed.workspace, [self.selected().finding.id], not self._dismissed)
        self.feed.reload()

    def action_switch(self) -> None:
        self._dismissed = not self._dismissed
        self.set_filter("")
