"""The one way to change an agent's files: show a proposal's effect, then carry it out."""

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.actions.differences import Difference, differences
from trimtab.core.actions.gate.ruling import Objection, rule_on
from trimtab.core.actions.inbox import discard
from trimtab.core.actions.summary import summarise
from trimtab.core.actions.undoing import stage_undo
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.change import Change, PutFile, Step
from trimtab.core.domain.errors import Outdated, Refused, TrimtabError
from trimtab.core.domain.intents import UndoChange
from trimtab.core.domain.memory import MemoryFile
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.journal.draft import Draft, Plan
from trimtab.core.journal.transaction import commit
from trimtab.core.safety.secrets import find_secrets

_ATTEMPTS = 3


class Resize(Struct, frozen=True):
    file: MemoryFile
    after: int


class Preview(Struct, frozen=True):
    """What applying a proposal now would do, or why it cannot be applied."""

    summary: str
    objections: tuple[Objection, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    sizes: tuple[Resize, ...] = ()
    files: tuple[Difference, ...] = ()
    items: tuple[Item, ...] = ()  # those that act

    @property
    def status(self) -> str:
        if any(objection.outdated for objection in self.objections):
            return "outdated"
        return "blocked" if self.objections else "ready"

    def refusal(self) -> Refused:
        message = "\n".join(map(str, self.objections))
        return (
            Outdated(f"Outdated, so nothing was changed. {message}") if self.status == "outdated" else Refused(message)
        )


def preview(workspace: Workspace, proposal: Proposal, snapshot: Snapshot | None = None) -> Preview:
    """Writes nothing and takes no lock."""
    return replace(_prepare(workspace, proposal, snapshot or workspace.snapshot())[0], items=proposal.acting)


def apply(workspace: Workspace, proposal: Proposal) -> Change:
    """Carry out the selected items on the files as they are now: all of them, or none."""
    with workspace.writing():
        workspace.settle()
        if proposal.id in workspace.history().spent_ids:
            raise Refused(f"{proposal.id} has been applied already. See `trimtab history`.")
        steps: tuple[Step, ...] = ()
        for _ in range(_ATTEMPTS):  # which locks a change needs is known only from its steps
            with workspace.agent_locked(steps) as held:
                snapshot = workspace.snapshot()
                shown, plan = _prepare(workspace, proposal, snapshot)
                if shown.objections:
                    raise shown.refusal()
                if held.issuperset(workspace.host.locks(steps := plan.steps)):
                    notes = (*shown.notes, *workspace.host.notices([step.path for step in steps]))
                    change = Change(
                        proposal.id, snapshot.taken, proposal.source, shown.summary, proposal.acting, steps, notes
                    )
                    change = commit(workspace.state, change, plan)
                    discard(workspace, proposal.id)
                    return change
        raise Outdated("The agent keeps changing these files. Nothing was changed. Try again.")


def files_changed(workspace: Workspace, change: Change) -> tuple[Difference, ...]:
    return differences(change.steps, workspace.state.blob)


def _prepare(workspace: Workspace, proposal: Proposal, snapshot: Snapshot) -> tuple[Preview, Plan]:
    items, host = proposal.acting, workspace.host
    summary, nothing = summarise(items, snapshot), Plan((), {})
    if not items:
        return Preview(summary, (Objection(None, "No item that changes anything is selected."),)), nothing
    ruling = rule_on(items, snapshot, host)
    if ruling.objections:
        return Preview(summary, ruling.objections, ruling.warnings), nothing
    draft = Draft(workspace.state.disk)
    undo = items[0].intent if isinstance(items[0].intent, UndoChange) else None
    try:
        intents = [item.intent for item in items]
        notes = stage_undo(workspace, undo, snapshot, draft) if undo else host.stage(intents, snapshot, draft)
        plan = draft.plan()
    except TrimtabError as error:
        return Preview(summary, (Objection(None, str(error), isinstance(error, Outdated)),)), nothing
    files = differences(plan.steps, plan.blobs.__getitem__)
    written = {step.path for step in plan.steps if isinstance(step, PutFile)}
    sizes = tuple(
        Resize(file, host.size_of(draft.text(file.path) or "")) for file in snapshot.memory if file.path in written
    )
    warnings = (*ruling.warnings, *(_undo_warnings(sizes, files) if undo else ()))
    return Preview(summary, (), warnings, tuple(notes), sizes, files), plan


def _undo_warnings(sizes: tuple[Resize, ...], files: tuple[Difference, ...]) -> list[str]:
    """What would stop another change only warns on an undo."""
    over = [size for size in sizes if size.after > size.file.budget.limit]
    exposed = [file for file in files if len(find_secrets(file.after)) > len(find_secrets(file.before))]
    return [
        *(f"{size.file.name} will be {size.after - size.file.budget.limit:,} over its cap." for size in over),
        *(f"This puts a secret back into {file.path}." for file in exposed),
    ]
