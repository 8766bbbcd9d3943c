"""`audit`, `scan`, and the set-up of `hook`."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from msgspec import Struct

from trimtab.cli.output import emit, progress, show, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.audit.causes import Cause, causes
from trimtab.core.audit.daily import conclude
from trimtab.core.audit.disk_scan import DiskScanner
from trimtab.core.changes.decisions import dismiss_findings, load_decisions
from trimtab.core.domain.errors import TrimtabError, Unreadable
from trimtab.core.domain.findings import Finding, Severity, by_severity, high
from trimtab.core.history.alerts import Alert
from trimtab.core.hosts.registry import kind_for
from trimtab.core.safety.display import excerpt
from trimtab.core.survey import Survey, audit_of, take_survey
from trimtab.core.text.words import count
from trimtab.core.watch.outbox import announce_alerts
from trimtab.core.watch.relay import Relay
from trimtab.core.workspace import Workspace, open_workspace
from trimtab.render.audit import AuditView, in_full
from trimtab.render.text import safe

Dismiss = Annotated[
    list[str] | None,
    typer.Option("--dismiss", metavar="ID", help="Stop reporting this finding until its text changes."),
]
Recall = Annotated[list[str] | None, typer.Option("--undismiss", metavar="ID", help="Report it again.")]
Every = Annotated[
    bool,
    typer.Option(
        "--all", help="List the dismissed findings too, and the ignored ones in unchanged bundled or hub skills."
    ),
]
Least = Annotated[Severity, typer.Option("--level", case_sensitive=False, help="The lowest severity to list.")]
Full = Annotated[bool, typer.Option("--full", help="List every finding with all its places, however long that is.")]
Rule = Annotated[
    str, typer.Option("--rule", metavar="NAME", help="List just this rule's findings, in full.", show_default=False)
]


class Listing(Struct, frozen=True):
    """Which findings to list, and how."""

    level: Severity
    every: bool
    full: bool
    rule: str
    dismissed: frozenset[str]

    def has(self, finding: Finding) -> bool:
        wanted = finding.severity.rank <= self.level.rank and self.rule.strip().lower() in ("", finding.rule)
        return wanted and (self.every or finding.stands(self.dismissed))


@command()
def audit(
    session: Session,
    level: Least = Severity.LOW,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Print nothing unless there is a finding to list.")
    ] = False,
    every: Every = False,
    full: Full = False,
    rule: Rule = "",
    dismiss: Dismiss = None,
    undismiss: Recall = None,
) -> None:
    """Check memory and skills, and propose fixes. They wait in the inbox. Exits 1 on a high finding.

    Example: trimtab audit --level medium --quiet
    """
    workspace = session.workspace
    survey = take_survey(workspace)
    warn(survey.problems)
    with progress("Scanning") as report:
        alerts = audit_of(workspace, survey, DiskScanner(report), dismissed=True)
    dismissed = _decide(workspace, [alert.finding for alert in alerts], dismiss, undismiss)
    standing = [alert for alert in alerts if alert.finding.stands(dismissed)]
    remedies = _conclude(workspace, survey, standing)
    listing, rows, remarks = Listing(level, every, full, rule, dismissed), [], {}
    for alert in (alert for alert in alerts if listing.has(alert.finding)):
        remedy, events = remedies.get(alert.finding.id), alert.events
        changes = [{"id": event.id, "summary": event.summary, "text": event.before or None} for event in events]
        rows.append(_document(alert.finding, dismissed) | {"proposal": remedy, "changes": changes})
        lines = [f"{event.id}  {excerpt(event.before, 100) or event.summary}" for event in events]
        remarks[alert.finding.id] = "\n".join([*lines, f"Fix: trimtab show {remedy}"] if remedy else lines)
    if session.as_json:
        emit({"findings": rows})
    elif rows or not quiet:
        _print(alerts, listing, remarks, len(set(remedies.values())))
    _exit([alert.finding for alert in standing])


@command()
def scan(
    session: Session,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH…]", help="Files or folders, instead of the home.")
    ] = None,
    level: Least = Severity.LOW,
    every: Every = False,
    full: Full = False,
    rule: Rule = "",
    dismiss: Dismiss = None,
    undismiss: Recall = None,
) -> None:
    """Scan for injections, dangerous commands and secrets. Exits 1 on a high finding.

    Example: trimtab scan ./downloaded-skill
    """
    for missing in (path for path in paths or () if not path.exists()):
        raise Unreadable(missing, "no such file or folder")
    try:
        workspace = session.workspace
    except TrimtabError:
        if not paths or session.options.home or dismiss or undismiss:
            raise
        workspace = None  # a home is needed only for its dismissals
    with progress("Scanning") as report:
        scanner = DiskScanner(report)
        found = scanner.home(workspace, session.snapshot) if workspace and not paths else scanner.paths(paths or ())
    dismissed = _decide(workspace, found, dismiss, undismiss) if workspace else frozenset()
    listing = Listing(level, every, full, rule, dismissed)
    if session.as_json:
        emit({"findings": [_document(finding, dismissed) for finding in found if listing.has(finding)]})
    else:
        _print(list(map(Alert, found)), listing, {})
    _exit([finding for finding in found if finding.stands(dismissed)])


@command()
def hook(
    session: Session,
    config: Annotated[bool, typer.Option("--print-config", help="Print the config, whatever is on stdin.")] = False,
) -> None:
    """Print the config that makes the agent check with Trimtab before it writes.

    Run by the agent, with a tool call on stdin, it refuses edits of pinned skills, secrets and high findings.
    """
    options = session.options
    host = (session.workspace if options.demo else open_workspace(options.home, options.host, options.profile)).host
    found = kind_for(host.name).hook(host.home, None, b"")
    script = Path(sys.executable).with_name("trimtab")
    program = [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "trimtab.cli"]
    text = found.setup(command := shlex.join([*program, *found.options, "--home", str(found.home), "hook"]))
    if session.as_json:
        emit({"command": command, "config": text}, reveal=True)
    else:
        print(text)
        if found.advice:
            tell(found.advice)


def _document(finding: Finding, dismissed: frozenset[str]) -> dict[str, object]:
    return msgspec.structs.asdict(finding) | {"dismissed": finding.is_among(dismissed)}


def _conclude(workspace: Workspace, survey: Survey, standing: Sequence[Alert]) -> dict[str, str]:
    """What was found is reported even if nothing can be saved, as on a full disk."""
    try:
        remedies = {} if workspace.read_only else conclude(workspace, survey.snapshot, standing, survey.trim)
        announce_alerts(workspace, [alert.finding for alert in standing])
        Relay(workspace, tell).push(survey.snapshot)
    except TrimtabError as error:
        tell(f"Warning: the audit and its fixes were not saved. {error}")
        return {}
    return remedies


def _decide(
    workspace: Workspace, found: Sequence[Finding], dismiss: list[str] | None, undismiss: list[str] | None
) -> frozenset[str]:
    """Carry out --dismiss and --undismiss. Returns the ids that are dismissed now."""
    decisions, faults = load_decisions(workspace)
    warn(faults)
    for ids, known, state in (
        (
            dismiss,
            {finding.id for finding in found} | {value.id for finding in found for value in finding.secrets},
            True,
        ),
        (undismiss, decisions.dismissed, False),
    ):
        if unknown := [wanted_id for wanted_id in ids or () if wanted_id.lower() not in known]:
            raise TrimtabError(f"There is no {'' if state else 'dismissed '}finding {unknown[0]!r}.")
        if ids:
            dismiss_findings(workspace, map(str.lower, ids), state)
            tell(f"{'Dismissed' if state else 'Reporting again'}: {', '.join(ids)}.")
    return load_decisions(workspace)[0].dismissed


def _print(alerts: Sequence[Alert], listing: Listing, remarks: Mapping[str, str], remedies: int = 0) -> None:
    listed = [cause for cause in causes(alerts, listing.dismissed) if listing.has(cause.finding)]
    notes = {cause.finding.id: _remark(cause, listing.dismissed, remarks) for cause in listed}
    view = AuditView(listed, notes)
    if listed:
        show(in_full(listed, notes) if listing.full or listing.rule else view, "")
    lines = [f"{by_severity([cause.finding for cause in listed])}." if listed else "Nothing found."]
    if listing.rule and not listed and (rules := sorted({alert.finding.rule for alert in alerts})):
        lines = [f"Nothing to list for the rule {listing.rule!r}. These rules have findings: {', '.join(rules)}."]
    if view.summed_up:
        lines[0] += " For the details, add --rule NAME or --full."
        lines += [f"{count(remedies, 'fix waits', 'fixes wait')} in `trimtab inbox`."] if remedies else []
    if not listing.every and (aside := [alert.finding for alert in alerts if alert.finding.set_aside]):
        lines.append(f"Ignored, in unchanged bundled or hub skills: {by_severity(aside)}. See --all.")
    show(*map(safe, lines))
    if listed and sys.stdout.isatty():
        tell("To hide a finding, give its id to --dismiss.")


def _remark(cause: Cause, dismissed: frozenset[str], remarks: Mapping[str, str]) -> str:
    finding = cause.finding
    if not finding.stands(dismissed):
        return (
            "Dismissed."
            if finding.is_among(dismissed)
            else "Ignored: this skill has not changed since it was installed."
        )
    return f"Fix: trimtab secrets redact {finding.id}" if finding.secrets else remarks.get(finding.id, "")


def _exit(findings: Sequence[Finding]) -> None:
    if high(findings):
        raise typer.Exit(1)
