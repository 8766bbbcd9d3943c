"""The inbox as it stands against the home now."""

from msgspec import Struct

from trimtab.core.actions.applying import Preview, preview
from trimtab.core.actions.inbox import load, waiting_ids
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot


class Waiting(Struct, frozen=True):
    """An unreadable proposal has no `proposal` or `preview`, and its summary gives the cause."""

    id: str
    source: str
    summary: str
    status: str
    proposal: Proposal | None = None
    preview: Preview | None = None


def waiting(workspace: Workspace, snapshot: Snapshot) -> list[Waiting]:
    """Oldest first."""
    found = []
    for proposal_id in waiting_ids(workspace):
        try:
            proposal = load(workspace, proposal_id)
        except TrimtabError as error:
            found.append(Waiting(proposal_id, "unknown", str(error), "unreadable"))
            continue
        shown = preview(workspace, proposal, snapshot)
        found.append(Waiting(proposal_id, proposal.source, shown.summary, shown.status, proposal, shown))
    return sorted(found, key=lambda one: one.proposal.created if one.proposal else snapshot.taken)
