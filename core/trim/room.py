"""Make room for a write that does not fit, in the same change."""

from collections.abc import Set

from msgspec.structs import replace

from trimtab.core.actions.gate.ruling import overflow
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.intents import (
    EntryIntent,
    RemoveEntry,
    ReplaceEntry,
    Verdict,
    verdict_of,
)
from trimtab.core.domain.memory import Entry
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.trim.proposal import trim_items

_GENTLEST_FIRST = (Verdict.REMOVE, Verdict.TRIM, Verdict.MOVE)  # a removal that is proposed loses nothing of use


def with_room(
    workspace: Workspace, snapshot: Snapshot, proposal: Proposal, spared: Set[Entry] = frozenset()
) -> Proposal | None:
    """The proposal after as few of a trim's items as make it fit, or None if all of them would not."""
    host, intents = workspace.host, [item.intent for item in proposal.acting]
    spoken_for = {intent.entry for intent in intents if isinstance(intent, EntryIntent | ReplaceEntry)} | spared
    full = overflow(intents, snapshot, host)
    offered = [
        (_GENTLEST_FIRST.index(verdict_of(cut)), -len(cut.entry.text), item)
        for item in trim_items(workspace, snapshot, full.keys())
        if item.acts and isinstance(cut := item.intent, EntryIntent) and cut.entry not in spoken_for
        if not (isinstance(cut, RemoveEntry) and cut.survivor in spoken_for)
    ]
    cuts = [item for *_, item in sorted(offered, key=lambda one: one[:2])]
    for needed in range(len(cuts) + 1):
        if not overflow([*(item.intent for item in cuts[:needed]), *intents], snapshot, host):
            items = (replace(item, n=n) for n, item in enumerate([*cuts[:needed], *proposal.acting], 1))
            return replace(proposal, items=tuple(items))
    return None
