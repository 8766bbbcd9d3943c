"""Make room for a write that does not fit, in the same change."""

from collections.abc import Set

from msgspec.structs import replace

from trimtab.core.changes.apply import preview
from trimtab.core.changes.gate.objections import overflow
from trimtab.core.changes.preview import Preview
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import EntryIntent, RemoveEntry, ReplaceEntry
from trimtab.core.domain.memory import Entry, Resize
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.text.words import count
from trimtab.core.trim.edits import Cost, Edit
from trimtab.core.trim.fit import Fitter, possible_moves
from trimtab.core.trim.proposal import items_of, plan_for
from trimtab.core.trim.shortfall import propose_limit
from trimtab.core.workspace import Workspace


def made_to_fit(
    workspace: Workspace, snapshot: Snapshot, proposal: Proposal, full: Preview, may_raise_cap: bool = False
) -> tuple[Proposal, Preview]:
    """A proposal whose preview is `full`, with what makes room for it. It is unchanged if nothing does."""
    short = f"Room is short by {sum(full.overflow.values()):,} characters"
    if fitted := with_room(workspace, snapshot, proposal):
        note = f"{short}, so this trims {count(len(fitted.items) - len(proposal.acting), 'entry', 'entries')} as well."
    elif may_raise_cap and (fitted := _with_higher_cap(workspace, snapshot, proposal)):
        note = f"{short}, and no safe trim frees that, so this raises the cap. To trim instead, cancel and press 2."
    else:
        return proposal, replace(full, notes=(*full.notes, "No trim that Trimtab can propose frees that much."))
    shown = preview(workspace, fitted, snapshot)
    return fitted, replace(shown, warnings=(note, *shown.warnings))


def with_room(
    workspace: Workspace, snapshot: Snapshot, proposal: Proposal, spared: Set[Entry] = frozenset()
) -> Proposal | None:
    """Put as few harmless edits before the proposal as make it fit. Returns None if all of them would not."""
    host, intents = workspace.host, [item.intent for item in proposal.acting]
    spoken_for = {intent.entry for intent in intents if isinstance(intent, EntryIntent | ReplaceEntry)} | spared
    plan = plan_for(workspace, snapshot, overflow(intents, snapshot, host).keys())

    def is_free(edit: Edit) -> bool:
        survivors = (intent.survivor for intent in edit.intents if isinstance(intent, RemoveEntry))
        return edit.cost < Cost.UNSURE and spoken_for.isdisjoint((*edit.entries, *survivors))

    moves = possible_moves(plan, snapshot, lambda entry: entry not in spoken_for, careful=True)
    chosen = Fitter(snapshot, host.document, intents, _past_the_cap).choose([*filter(is_free, plan.edits), *moves])
    items = items_of(plan, snapshot, ((edit, True) for edit in chosen))
    cuts = [item for item in items if item.acts and isinstance(item.intent, EntryIntent)]
    if overflow([*(item.intent for item in cuts), *intents], snapshot, host):
        return None
    numbers = {item.n: n for n, item in enumerate(cuts, 1)}
    cuts = [replace(item, group=item.group and numbers[item.group]) for item in cuts]
    return replace(proposal, items=tuple(replace(item, n=n) for n, item in enumerate([*cuts, *proposal.acting], 1)))


def _with_higher_cap(workspace: Workspace, snapshot: Snapshot, proposal: Proposal) -> Proposal | None:
    """Put the least round rise of the cap before the proposal that makes it fit. None if the cap cannot be changed."""
    over = overflow([item.intent for item in proposal.acting], snapshot, workspace.host)
    try:
        items = [
            item
            for target, chars in over.items()
            for item in propose_limit(
                workspace, snapshot, target, _round_up(snapshot.file(target).budget.limit + chars)
            ).items
        ]
    except Refused:
        return None
    return replace(proposal, items=tuple(replace(item, n=n) for n, item in enumerate([*items, *proposal.acting], 1)))


def _round_up(chars: int) -> int:
    return -(-chars // 100) * 100


def _past_the_cap(size: Resize) -> int:
    """A file that is already over its cap need only not grow."""
    return max(size.after - max(size.file.chars or 0, size.file.budget.limit), 0)
