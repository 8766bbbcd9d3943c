"""Make the usage records agree with the disk."""

from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.domain.curator import Fix
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.intents import MendRecord
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile
from trimtab.core.hosts.capabilities import HasCurator
from trimtab.core.workspace import Workspace


def propose_repairs(workspace: Workspace, snapshot: Snapshot, doubtful: bool = False) -> Proposal:
    """Unless they are asked for, the `doubtful` repairs are listed but left out."""
    items = []
    for n, mismatch in enumerate(snapshot.mismatches, 1):
        if mismatch.fix is Fix.REBUILD and isinstance(workspace.host, HasCurator):
            intent, account = workspace.host.rebuilt_records(
                lambda path: _last_written(workspace, path), snapshot.taken
            )
            reason = f"Rebuild {mismatch.key}. {account} The damaged file is kept in the history."
            items.append(Item(n, intent, mismatch.fix.value, reason))
        else:
            mend = MendRecord(mismatch.key, mismatch.fix, mismatch.into, mismatch.doubtful)
            items.append(Item(n, mend, mismatch.fix.value, mismatch.reason, doubtful or not mismatch.doubtful))
    return new_proposal(workspace, "repair", items)


def _last_written(workspace: Workspace, path: str) -> bytes:
    """The file as Trimtab last left it, or nothing."""
    steps = (step for change in reversed(workspace.history().changes) if change.in_effect for step in change.steps)
    written = next((step.after for step in steps if isinstance(step, PutFile) and step.path == path), None)
    try:
        return workspace.state.blob(written.blob) if written else b""
    except Unreadable:
        return b""
