"""The scanner, on the text that a change adds."""

from trimtab.core.changes.decisions import load_decisions
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.findings import Finding
from trimtab.core.domain.steps import PutFile
from trimtab.core.journal.draft import Plan
from trimtab.core.safety.scanner import added_findings, readable
from trimtab.core.safety.secrets import ERASED
from trimtab.core.workspace import Workspace


def screen(workspace: Workspace, plan: Plan) -> tuple[Finding, ...]:
    """The new findings that have not been dismissed, the worst first."""

    found = []
    for step in plan.steps:
        if isinstance(step, PutFile) and step.after and not step.link:
            before, after = plan.blobs[step.before.blob] if step.before else b"", plan.blobs[step.after.blob]
            if after.count(ERASED.encode()) > before.count(ERASED.encode()):
                raise Refused(f"This would write a mask into {step.path}, in place of a secret that has been erased.")
            if not workspace.host.files.is_bookkeeping(step.path) and not workspace.config_file(step.path):
                found += added_findings(readable(before) or "", readable(after) or "", step.path)
    dismissed = load_decisions(workspace)[0].dismissed if found else ()
    return tuple(
        sorted((finding for finding in found if finding.id not in dismissed), key=lambda finding: finding.severity.rank)
    )
