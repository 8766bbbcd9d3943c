"""What the audit and the scanner have found."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need, Topic
from trimtab.core.audit.causes import Cause, causes
from trimtab.core.audit.daily import last_audit, remedy
from trimtab.core.audit.disk_scan import DiskScanner
from trimtab.core.changes.apply import preview
from trimtab.core.changes.decisions import dismiss_findings
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.proposal import Proposal
from trimtab.core.secrets.inventory import chosen, inventory
from trimtab.core.secrets.redaction import propose_redaction
from trimtab.core.survey import Survey
from trimtab.render.audit import short_place
from trimtab.render.findings import SEVERITY_TONES, place
from trimtab.render.previews import preview_view
from trimtab.render.text import facts, line, safe, since
from trimtab.tui.dialogs.erasure import ErasureDialog
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column

_REDACT = "Change this secret where it was issued. Then press a, to put a variable's name in all of its places."


class FindingsPane(ListPane[Cause]):
    TITLE = "Findings"
    TOPIC: ClassVar[Topic | None] = Topic.AUDIT
    HELP = (
        "What is wrong in the memory and in the skills' files, and the agent's changes that you should know of. "
        "The detail shows the fix, where there is one, and a applies it.\n\n"
        "A secret, or a line, that is in several places is one row. A secret's fix puts the name of an "
        "environment variable in all of them.\n\n"
        "If you dismiss a finding and its line changes, it comes back. What is found in a bundled or hub skill is "
        "ignored for as long as nobody has changed that skill.\n\n"
        "Run `trimtab audit` daily from cron to be told of new findings."
    )
    EMPTY = "Nothing is wrong in the memory or in the skills."
    COLUMNS = (
        Column("Level", "medium"),
        Column("Where", "x" * 16),
        Column("What", "x" * 44, grows=True),
        Column("Rule", "unsandboxed-scripts", optional=True),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter", priority=True),
        Binding("a", "apply", "Fix…", tooltip="Apply the fix"),
        Binding("x", "dismiss", "Dismiss", tooltip="Dismiss this finding for that content, or bring it back"),
    ]

    _dismissed = False
    _alike: Mapping[tuple[str, str], int] = {}
    _redaction: str | None = None  # the id of the proposal on offer, if it is one

    def empty(self) -> str:
        return f"Reading every skill… {self.feed.scanned}%" if self.feed.alerts is None else self.EMPTY

    def caption(self) -> str:
        last = last_audit(self.feed.workspace).at
        if self._dismissed:
            return "Dismissed by you, or in a skill that is as it was installed"
        return f"{self.TITLE} · daily audit last ran {since(last, self.snapshot.taken)}" if last else self.TITLE

    def rows(self, survey: Survey) -> Sequence[Cause]:
        dismissed = survey.decisions.dismissed
        found = causes(self.feed.alerts or (), dismissed)
        listed = [cause for cause in found if cause.finding.stands(dismissed) != self._dismissed]
        self._alike = Counter((short_place(cause), cause.finding.message) for cause in listed)
        return listed

    def cells(self, row: Cause) -> Sequence[Text | str]:
        finding = row.finding
        where = line(short_place(row))
        level = safe(finding.severity, SEVERITY_TONES[finding.severity])
        is_one_of_several = self._alike[short_place(row), finding.message] > 1  # so its own line tells it apart
        return [
            level,
            where,
            line((is_one_of_several and finding.text) or finding.message),
            safe(finding.rule, "muted"),
        ]

    def key(self, row: Cause) -> Hashable:
        return row.finding.id, row.finding.set_aside

    def describe(self, row: Cause, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        workspace, snapshot, finding = self.feed.workspace, survey.snapshot, row.finding

        def build() -> RenderableType:
            table = facts(
                ("Why", finding.message),
                ("Text", finding.text or None),
                ("Ignored", "This skill is still as it was installed." if finding.set_aside else None),
                ("Fix", _REDACT if finding.secrets and not finding.set_aside else None),
                ("Where", "\n".join(map(place, row.places))),
            )
            if finding.secrets or not (row.alert.items or row.alert.events):
                return table
            shown = preview(workspace, remedy(workspace, snapshot, row.alert), snapshot)
            return Group(table, Text(), safe(f"Fix: {shown.summary}", "strong"), preview_view(shown, self.feed.reveal))

        return f"{finding.rule} · {finding.id}", build

    def attend(self, need: Need) -> None:
        self.set_filter("")
        self.list.go_to(next((n for n, cause in enumerate(self.list.rows) if cause.finding.id == need.focus), 0))

    async def action_apply(self) -> None:
        workspace, snapshot, cause = self.feed.workspace, self.snapshot, self.selected()

        def redaction() -> Proposal:
            known = inventory(workspace, snapshot, DiskScanner())
            proposal = propose_redaction(
                workspace, snapshot, known, chosen(known, [cause.finding.secrets[0].id])
            ).proposal
            self._redaction = proposal.id
            return proposal

        self._redaction = None
        await self.offer(redaction if cause.finding.secrets else partial(remedy, workspace, snapshot, cause.alert))

    def applied(self) -> None:
        if self._redaction:
            self.app.push_screen(ErasureDialog(self.feed, self.snapshot, self._redaction))

    def action_dismiss(self) -> None:
        if self.selected().finding.set_aside:
            raise Refused("This is ignored while its skill is as it was installed. It comes back if that changes.")
        dismiss_findings(self.feed.workspace, [self.selected().finding.id], not self._dismissed)
        self.feed.reload()


class DismissedPane(FindingsPane):
    TITLE = "Ignored"
    TOPIC = None
    HELP = "The findings that you dismissed, and those in skills that are still as they were installed."
    EMPTY = "Nothing has been dismissed or ignored."
    BINDINGS: ClassVar[list[BindingType]] = [Binding("x", "dismiss", "Bring back", tooltip="List this finding again")]

    _dismissed = True
