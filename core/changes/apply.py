"""The one way to change an agent's files: show a proposal's effect, then carry it out."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from trimtab.core.changes.deferred_store import discard_deferred
from trimtab.core.changes.differences import Difference, differences, for_agent
from trimtab.core.changes.gate.limits import under_new_cap
from trimtab.core.changes.gate.objections import Objection, rule_on, screen
from trimtab.core.changes.gate.request_replay import replay, trial_basis
from trimtab.core.changes.gate.switches import switch_doubts
from trimtab.core.changes.index_change import IndexChange, index_change
from trimtab.core.changes.preview import Preview
from trimtab.core.changes.proposal_store import discard
from trimtab.core.changes.redaction import provider_notes, stage_redactions, with_repeats_masked
from trimtab.core.changes.reversal import Reversal
from trimtab.core.changes.summary import summarise
from trimtab.core.changes.undo import stage_undo
from trimtab.core.changes.version_policy import with_live_conversations
from trimtab.core.domain.change import Change
from trimtab.core.domain.errors import OnlyTheAgent, Outdated, Refused, TrimtabError
from trimtab.core.domain.evidence import Evidence, RequestSource
from trimtab.core.domain.findings import Finding, high
from trimtab.core.domain.intents import ClearRecord, Intent, RedactSecret, RevertFiles, UndoChange
from trimtab.core.domain.memory import Resize, Target
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile, Step
from trimtab.core.hosts.capabilities import ChecksOutsideEdits
from trimtab.core.journal.draft import Draft, Plan
from trimtab.core.journal.transaction import commit
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace

_ATTEMPTS = 3
_TUNING = ("describe", "umbrella", "disable", "enable")  # their only point is a better index, so a drop blocks them


def preview(workspace: Workspace, proposal: Proposal, snapshot: Snapshot | None = None) -> Preview:
    """Writes nothing and takes no lock."""
    snapshot = snapshot or workspace.snapshot()
    shown = _prepare(workspace, proposal, snapshot)[0]
    skipped = (f"Skipped: {reason}" for reason in proposal.skipped)
    shown = replace(shown, items=proposal.acting, warnings=(*skipped, *shown.warnings))
    return with_live_conversations(workspace, snapshot, proposal, shown)


def apply(workspace: Workspace, proposal: Proposal, check: Callable[[Snapshot, Preview], None] | None = None) -> Change:
    """Carry out the selected items on the files as they are now: all of them, or none.

    `check` runs under the locks, and may raise Refused. What an operator approves goes through `approve` first.
    """
    with workspace.writing():
        workspace.settle()
        if proposal.id in workspace.history().spent_ids:
            raise Refused(f"{proposal.id} has been applied already. See `trimtab history`.")
        steps: tuple[Step, ...] = ()
        for _ in range(_ATTEMPTS):  # which locks a change needs is known only from its steps
            with workspace.agent_locked(steps) as held:
                snapshot = workspace.snapshot()
                shown, plan = _prepare(workspace, proposal, snapshot, locked=True)
                if shown.objections:
                    raise shown.refusal()
                if check:
                    check(snapshot, shown)
                if held.issuperset(workspace.host.locks(steps := plan.steps)):
                    notices = workspace.host.notices([step.path for step in steps])
                    notes = (*shown.notes, *(notice for notice in notices if notice not in shown.notes))
                    change = Change(
                        proposal.id, snapshot.taken, proposal.source, shown.summary, proposal.acting, steps, notes
                    )
                    override = proposal.override if shown.overridden else ""
                    change = replace(
                        change, approver=workspace.approver, override=override, overridden=shown.overridden
                    )
                    change = commit(workspace.state, change, plan)
                    discard(workspace, proposal.id)
                    discard_deferred(workspace, proposal.id)
                    return change
        raise Outdated("The agent keeps changing these files. Nothing was changed. Try again.")


def files_changed(workspace: Workspace, change: Change) -> tuple[Difference, ...]:
    files = _differences(workspace, change.steps, workspace.blob)
    return with_repeats_masked(files) if _may_hold_repeats([item.intent for item in change.items]) else files


def _may_hold_repeats(intents: Sequence[Intent]) -> bool:
    return any(isinstance(intent, RedactSecret | UndoChange) for intent in intents)


def _prepare(
    workspace: Workspace, proposal: Proposal, snapshot: Snapshot, locked: bool = False
) -> tuple[Preview, Plan]:
    """Under the locks, requests are replayed only if that could stop the change."""
    items, host = proposal.acting, workspace.host
    summary, nothing = summarise(items, snapshot), Plan((), {})
    if not items:
        return Preview(summary, (Objection(None, "No item that changes anything is selected."),)), nothing
    if proposal.broken_group:
        return Preview(summary, (Objection(None, proposal.broken_group),)), nothing
    ruling = rule_on(items, snapshot, host)
    if ruling.objections:
        return Preview(summary, ruling.objections, ruling.warnings), nothing
    draft, intents = Draft(workspace.state.disk), [item.intent for item in items]
    try:
        notes = _stage(workspace, intents, snapshot, draft)
        plan = draft.plan()
        findings = screen(workspace, plan)
    except TrimtabError as error:
        return Preview(summary, (Objection(None, str(error), isinstance(error, Outdated)),)), nothing
    written = {step.path for step in plan.steps if isinstance(step, PutFile)}
    after = ((f, host.document(f.target, draft.text(f.path) or "")) for f in snapshot.memory if f.path in written)
    sizes = tuple(under_new_cap(Resize(file, document.chars, document.lines), intents) for file, document in after)
    files = _differences(workspace, [step for step in plan.steps if not _clears(step, intents)], plan.blobs.__getitem__)
    files = with_repeats_masked(files) if _may_hold_repeats(intents) else files
    notes += provider_notes(host, sizes, draft)
    shown = Preview(summary, _no_room(ruling.overflow, snapshot), ruling.warnings, tuple(notes), sizes, files)
    shown = replace(shown, overflow=ruling.overflow, findings=findings)
    only_warns = proposal.goes_back or isinstance(intents[0], RedactSecret)
    shown = replace(shown, objections=(*shown.objections, *(() if only_warns else _too_long(sizes))))
    try:
        if isinstance(host, ChecksOutsideEdits):
            host.check(plan)
    except OnlyTheAgent as error:
        barred = (*shown.objections, *(() if only_warns or proposal.override else _doubts(findings)))
        words = "" if barred else for_agent(files, host.places)  # what Trimtab would refuse, it does not hand over
        advice = " Ask the agent to make the change itself, with the text below." if words else ""
        return replace(shown, objections=(*barred, Objection(None, f"{error}{advice}")), for_agent=words), nothing
    if only_warns:
        return replace(shown, warnings=(*shown.warnings, *_still_over(sizes, ruling.overflow))), plan
    setting = snapshot.settings.evidence
    may_block = setting == "block" or (setting is None and (proposal.source in _TUNING or bool(proposal.trial)))
    index = index_change(host, snapshot, intents, plan) if may_block or not locked else None
    evidence = _evidence(workspace, snapshot, proposal, index) if index else None
    doubts = _doubts(findings) + (_worse_picks(evidence, setting == "block") if evidence and may_block else [])
    doubts += [Objection(None, doubt, overridable=True) for doubt in switch_doubts(intents, snapshot)]
    shown = replace(shown, index=index, evidence=evidence)
    if proposal.override:
        return replace(shown, overridden=tuple(map(str, doubts))), plan
    return replace(shown, objections=(*shown.objections, *doubts)), plan


def _stage(workspace: Workspace, intents: Sequence[Intent], snapshot: Snapshot, draft: Draft) -> list[str]:
    match intents[0]:
        case UndoChange() as undo:
            return stage_undo(workspace, undo, snapshot, draft)
        case RevertFiles():
            steps = [step for intent in intents if isinstance(intent, RevertFiles) for step in intent.steps]
            return Reversal(workspace, snapshot, draft, intents, forward=False).stage(steps)
        case RedactSecret():
            redactions = [intent for intent in intents if isinstance(intent, RedactSecret)]
            return stage_redactions(workspace.host, redactions, snapshot, draft)
    return workspace.host.stage(intents, snapshot, draft)


def _differences(workspace: Workspace, steps: Sequence[Step], blob: Callable[[str], bytes]) -> tuple[Difference, ...]:
    """A record that comes or goes whole is not shown: a secret in it is spelled as JSON, and would escape its mask."""
    return tuple(
        Difference(difference.path, difference.action)
        if workspace.host.files.is_bookkeeping(difference.path) and not (difference.before and difference.after)
        else _without_settings(workspace, difference)
        for difference in differences(steps, blob)
    )


def _without_settings(workspace: Workspace, difference: Difference) -> Difference:
    """Of a host's config, only the setting that changes is shown."""
    config = workspace.config_file(difference.path)
    if config is None:
        return difference
    return Difference(difference.path, difference.action, *config.shown(difference.before, difference.after))


def _clears(step: Step, intents: Sequence[Intent]) -> bool:
    return isinstance(step, PutFile) and any(
        isinstance(intent, ClearRecord) and intent.path == step.path for intent in intents
    )


def _no_room(overflow: Mapping[Target, int], snapshot: Snapshot) -> tuple[Objection, ...]:
    files = ((snapshot.file(target), over) for target, over in overflow.items())
    message = "{0.name} would be {1} over its cap of {0.budget.limit:,}. Free {1} first."
    return tuple(Objection(None, message.format(file, count(over, "char"))) for file, over in files)


def _too_long(sizes: Sequence[Resize]) -> list[Objection]:
    return [
        Objection(None, f"{size.file.name} would have {size.lines:,} lines, and the model gets only {cap.limit:,}.")
        for size in sizes
        if (cap := size.file.line_budget) and size.lines > max(cap.limit, size.file.lines)
    ]


def _still_over(sizes: Sequence[Resize], refused: Mapping[Target, int]) -> list[str]:
    """On the way back, and in taking a secret out, capacity and the scanner only warn."""
    over = ((size.file, size.after - size.file.budget.limit) for size in sizes if size.file.target not in refused)
    return [f"{file.name} will be {count(chars, 'char')} over its cap." for file, chars in over if chars > 0]


def _doubts(findings: Sequence[Finding]) -> list[Objection]:
    """What blocks a change unless the operator overrides it."""
    doubts = [f"{found.path}, line {found.line}: {found.rule}. {found.message}" for found in high(findings)]
    return [Objection(None, doubt, overridable=True) for doubt in doubts]


def _evidence(workspace: Workspace, snapshot: Snapshot, proposal: Proposal, index: IndexChange) -> Evidence | None:
    """A model's trial while it still holds, or else the stand-in's picks."""
    if proposal.trial and proposal.trial_basis == trial_basis(workspace, snapshot, index):
        return proposal.trial
    return replay(workspace, snapshot, index)


def _worse_picks(evidence: Evidence, strict: bool) -> list[Objection]:
    shifts = [shift for shift in evidence.shifts if evidence.by_model or shift.source is not RequestSource.SKILL]
    if strict and shifts:
        doubt = f"{count(len(shifts), 'request')} would rank another skill first, and `evidence` is set to block."
    elif evidence.drop:
        doubt = f"After this change, the right skill would be picked for {count(evidence.drop, 'request')} fewer."
    else:
        return []
    example = (f" “{excerpt(shift.request)}” would not lead to {shift.skill}." for shift in shifts)
    return [Objection(None, doubt + next(example, ""), overridable=True)]
