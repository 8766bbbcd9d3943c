"""`audit`, `scan`, and the set-up of `hook`."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from trimtab.cli.output import emit, progress, show, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.audit.daily import conclude
from trimtab.core.audit.disk_scan import DiskScanner
from trimtab.core.changes.decisions import dismiss_findings, load_decisions
from trimtab.core.domain.errors import TrimtabError, Unreadable
from trimtab.core.domain.findings import Finding, Severity, by_severity, high
from trimtab.core.hosts.registry import kind_for
from trimtab.core.safety.display import excerpt
from trimtab.core.survey import audit_of, take_survey
from trimtab.core.watch.outbox import announce_alerts
from trimtab.core.watch.relay import Relay
from trimtab.core.workspace import Workspace, open_workspace
from trimtab.render.findings import findings_view
from trimtab.render.text import safe

Dismiss = Annotated[
    list[str] | None, typer.Option("--dismiss", metavar="ID", help="Stop reporting this finding, for that content.")
]
Recall = Annotated[list[str] | None, typer.Option("--undismiss", metavar="ID", help="Report it again.")]
Every = Annotated[bool, typer.Option("--all", help="List the dismissed findings too.")]
Least = Annotated[Severity, typer.Option("--level", case_sensitive=False, help="The lowest severity to list.")]


@command()
def audit(
    session: Session,
    level: Least = Severity.LOW,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Print nothing unless there is a finding to list.")
    ] = False,
    every: Every = False,
    dismiss: Dismiss = None,
    undismiss: Recall = None,
) -> None:
    """Check memory and skills, and propose remedies. They wait in the inbox. Exits 1 on a high finding.

    Example: trimtab audit --level medium --quiet
    """
    workspace = session.workspace
    survey = take_survey(workspace)
    warn(survey.problems)
    with progress("Scanning") as report:
        alerts = audit_of(workspace, survey, DiskScanner(report), dismissed=True)
    dismissed = _decide(workspace, [alert.finding for alert in alerts], dismiss, undismiss)
    standing = [alert for alert in alerts if alert.finding.id not in dismissed]
    remedies = {} if workspace.read_only else conclude(workspace, survey.snapshot, standing, survey.trim)
    announce_alerts(workspace, [alert.finding for alert in standing])
    Relay(workspace, tell).push(survey.snapshot)
    listed = [alert for alert in (alerts if every else standing) if alert.finding.severity.rank <= level.rank]
    rows, remarks = [], {}
    for alert in listed:
        remedy, events = remedies.get(alert.finding.id), alert.events
        changes = [{"id": event.id, "summary": event.summary, "text": event.before or None} for event in events]
        rows.append(_document(alert.finding, dismissed) | {"proposal": remedy, "changes": changes})
        lines = [f"{event.id}  {excerpt(event.before, 100) or event.summary}" for event in events]
        remarks[alert.finding.id] = "\n".join([*lines, f"Remedy: trimtab show {remedy}"] if remedy else lines)
    if session.as_json:
        emit({"findings": rows})
    elif listed or not quiet:
        _print([alert.finding for alert in listed], remarks, dismissed)
    _exit([alert.finding for alert in standing])


@command()
def scan(
    session: Session,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH…]", help="Files or folders, instead of the home.")
    ] = None,
    level: Least = Severity.LOW,
    every: Every = False,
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
    listed = [
        finding for finding in found if finding.severity.rank <= level.rank and (every or finding.id not in dismissed)
    ]
    if session.as_json:
        emit({"findings": [_document(finding, dismissed) for finding in listed]})
    else:
        _print(listed, {}, dismissed)
    _exit([finding for finding in found if finding.id not in dismissed])


@command()
def hook(
    session: Session,
    config: Annotated[bool, typer.Option("--print-config", help="Print the config, whatever is on stdin.")] = False,
) -> None:
    """Print the config that has the agent ask before it writes.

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
    return msgspec.structs.asdict(finding) | {"dismissed": finding.id in dismissed}


def _decide(
    workspace: Workspace, found: Sequence[Finding], dismiss: list[str] | None, undismiss: list[str] | None
) -> frozenset[str]:
    """Carry out --dismiss and --undismiss. Returns the ids that are dismissed now."""
    decisions, faults = load_decisions(workspace)
    warn(faults)
    for ids, known, state in (
        (dismiss, {finding.id for finding in found}, True),
        (undismiss, decisions.dismissed, False),
    ):
        if unknown := [wanted_id for wanted_id in ids or () if wanted_id.lower() not in known]:
            raise TrimtabError(f"There is no {'' if state else 'dismissed '}finding {unknown[0]!r}.")
        if ids:
            dismiss_findings(workspace, map(str.lower, ids), state)
    return load_decisions(workspace)[0].dismissed


def _print(findings: Sequence[Finding], remarks: dict[str, str], dismissed: frozenset[str]) -> None:
    view = findings_view(findings, remarks | dict.fromkeys(dismissed, "Dismissed."))
    show(*([view, ""] if findings else []), safe(f"{by_severity(findings)}." if findings else "Nothing found."))
    if findings and sys.stdout.isatty():
        tell("To stop hearing of one, give its id to --dismiss.")


def _exit(findings: Sequence[Finding]) -> None:
    if high(findings):
        raise typer.Exit(1)
