"""Findings, and the evidence for a change to the index."""

from collections.abc import Mapping, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.changes.gate.request_replay import Evidence
from trimtab.core.domain.findings import Finding, Severity
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count
from trimtab.render.text import Hanging, line, safe

SEVERITY_TONES = {Severity.HIGH: "bad", Severity.MEDIUM: "warn", Severity.LOW: ""}
_SHIFTS = 10


def place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}" if finding.line else finding.path


def findings_view(findings: Sequence[Finding], remarks: Mapping[str, str] | None = None) -> RenderableType:
    """`remarks` adds a line to a finding, by its id."""
    rows = []
    for finding in findings:
        about = safe(f"  {finding.rule} · {finding.id}", "muted")
        rows.append((safe(finding.severity, SEVERITY_TONES[finding.severity]), line(place(finding), "strong") + about))
        remark = safe((remarks or {}).get(finding.id, ""), "accent")
        details = safe(finding.message), line(finding.text, "muted"), remark
        rows += [(Text(), detail) for detail in details if detail]
    return Hanging(rows)


def evidence_view(evidence: Evidence) -> RenderableType:
    if evidence.problem and not evidence.replayed:
        return safe(f"! No request was replayed: {evidence.problem}.", "warn")
    if not evidence.replayed:
        return safe("· No past request bears on the skills in this change.", "muted")
    outcome = f"{len(evidence.shifts):,} would" if evidence.shifts else "none would"
    head = f"Of {count(evidence.replayed, 'request')} replayed, {outcome} rank another skill first."
    rows = []
    for shift in evidence.shifts[:_SHIFTS]:
        move = f"  {shift.skill} → {shift.first or 'no skill'}{' (your case)' if shift.own_case else ''}"
        rows.append((safe(f"  “{excerpt(shift.request, 70)}”") + safe(move, "warn"),))
    caveat = safe("  The ranking is a lexical stand-in for the model, which may choose otherwise.", "muted")
    return Group(safe(f"! {head}", "warn") if rows else safe(f"· {head}"), Hanging(rows), caveat)
