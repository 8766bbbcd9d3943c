"""Propose a trim: ask the rules, and turn their edits into numbered items."""

from collections.abc import Collection, Iterable
from functools import cache

from trimtab.core.changes.decisions import Decisions, load_decisions
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.findings import Severity
from trimtab.core.domain.intents import RepairMemory
from trimtab.core.domain.memory import Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.scanner import findings
from trimtab.core.skills.package import skill_text
from trimtab.core.trim.edits import Cost, Edit
from trimtab.core.trim.notes import read_notes
from trimtab.core.trim.planner import Advisers, TrimPlan, plan_trim
from trimtab.core.trim.remarks import missing_here
from trimtab.core.workspace import Workspace


def plan_for(
    workspace: Workspace, snapshot: Snapshot, targets: Collection[Target] = tuple(Target), fresh: bool = False
) -> TrimPlan:
    """Plan a trim of an open home. `fresh` ignores the verdicts that the operator has overruled."""
    decisions = Decisions() if fresh else load_decisions(workspace)[0]
    notes = {note.name: note.text for note in read_notes(workspace, snapshot)}
    missing = cache(missing_here) if snapshot.runs_here else lambda entry: None
    advisers = Advisers(_text_if_readable, workspace.host.blocked, _danger, decisions.overrules, notes, missing)
    return plan_trim(snapshot, targets, advisers)


def trim_items(workspace: Workspace, snapshot: Snapshot, targets: Collection[Target] = tuple(Target)) -> list[Item]:
    return items_of(plan_for(workspace, snapshot, targets), snapshot)


def items_of(plan: TrimPlan, snapshot: Snapshot, edits: Iterable[tuple[Edit, bool]] | None = None) -> list[Item]:
    """An item for every entry, in file order, then any repairs. Each edit comes with whether it is selected."""
    numbers = {entry: n for n, entry in enumerate(plan.keeps, 1)}
    items = {}
    proposed = ((edit, edit.cost is Cost.PROVED) for edit in plan.edits) if edits is None else edits
    for edit, selected in (*((edit, True) for edit in plan.keeps.values()), *proposed):
        changing = edit.changing
        group = min(numbers[intent.entry] for intent in changing) if len(changing) > 1 else None
        for intent in changing or edit.intents:
            n, drops = numbers[intent.entry], edit.drops if changing and intent is changing[0] else ()
            items[n] = Item(n, intent, edit.kind.value, edit.reason, selected, (), group, drops, edit.evidence)
    misread = (file for file in snapshot.memory if file.misreading and file.target in plan.targets)
    for n, file in enumerate(misread, len(items) + 1):
        items[n] = Item(n, RepairMemory(file.target), "repair", f"{file.misreading} The repair changes no wording.")
    return list(items.values())


def _danger(text: str) -> str | None:
    found = (finding for finding in findings(text, "") if finding.severity is Severity.HIGH)
    return next((f"{finding.rule}. {finding.message}" for finding in found), None)


def _text_if_readable(skill: Skill) -> str | None:
    try:
        return skill_text(skill)
    except Unreadable:
        return None  # the snapshot reports it
