"""Findings, and the evidence for a change to the index."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.changes.index_change import IndexChange
from trimtab.core.domain.evidence import Evidence
from trimtab.core.domain.findings import Finding, Severity
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count
from trimtab.render.text import Hanging, line, safe, signed

SEVERITY_TONES = {Severity.HIGH: "bad", Severity.MEDIUM: "warn", Severity.LOW: ""}
STAND_IN = "Estimated by matching words. The model may pick differently."
_SHIFTS = 6


def place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}" if finding.line else finding.path


def findings_view(findings: Sequence[Finding]) -> RenderableType:
    rows = []
    for finding in findings:
        about = safe(f"  {finding.rule} · {finding.id}", "muted")
        rows.append((safe(finding.severity, SEVERITY_TONES[finding.severity]), line(place(finding), "strong") + about))
        details = safe(finding.message), line(finding.text, "muted")
        rows += [(Text(), detail) for detail in details if detail]
    return Hanging(rows)


def index_view(change: IndexChange) -> Text:
    growth = change.chars_after - change.chars_before
    sizes = safe(f"· Skills index: {change.chars_before:,} → {change.chars_after:,} chars a turn ")
    return sizes + safe(f"({signed(growth)})", "good" if growth < 0 else "muted")


def evidence_view(evidence: Evidence) -> RenderableType:
    if evidence.problem and not evidence.replayed:
        return safe(f"! Skill picks were not tested: {evidence.problem}.", "warn")
    if not evidence.replayed:
        return safe("· Not tested: this profile has no saved or recent request for these skills.", "muted")
    picks = f"{evidence.picked_before:,} → {evidence.picked_after:,} of {count(evidence.replayed, 'request')}"
    head = f"Right skill picked{' by the model' if evidence.by_model else ''}: {picks}."
    head += f" {len(evidence.shifts):,} would go wrong:" if evidence.shifts else ""
    rows = []
    for shift in evidence.shifts[:_SHIFTS]:
        move = f"  {shift.skill} → {shift.first or 'no skill'}{' (saved by you)' if shift.own_case else ''}"
        rows.append((safe(move, "warn") + safe(f"  “{excerpt(shift.request, 70)}”"),))
    if len(evidence.shifts) > _SHIFTS:
        rows.append((safe(f"  and {len(evidence.shifts) - _SHIFTS:,} more", "muted"),))
    title = safe(f"! {head}", "warn") if evidence.picked_after < evidence.picked_before else safe(f"· {head}")
    return Group(title, Hanging(rows), *([] if evidence.by_model else [safe(f"  {STAND_IN}", "muted")]))
