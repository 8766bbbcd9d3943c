"""Propose another cap for a memory file, for when trimming it would cost too much."""

from trimtab.core.changes.gate.limits import check_limit
from trimtab.core.changes.proposal_store import numbered
from trimtab.core.domain.intents import SetLimit
from trimtab.core.domain.memory import Target
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.workspace import Workspace


def propose_limit(workspace: Workspace, snapshot: Snapshot, target: Target, chars: int) -> Proposal:
    """Raises Refused, with the reason, if the cap cannot be changed to this or is this already."""
    file = snapshot.file(target)
    intent = SetLimit(target, file.budget.limit, chars)
    list(check_limit(intent, [intent], snapshot, workspace.host))  # the preview shows the warnings
    reason = f"{'Raise' if chars > intent.was else 'Lower'} the cap of {file.name} from {intent.was:,} to {chars:,}"
    return numbered(workspace, "limit", [(intent, "limit", reason)])
