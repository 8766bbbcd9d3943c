"""Propose a trim."""

from collections.abc import Collection

from trimtab.core.actions.decisions import Decisions, load_decisions
from trimtab.core.actions.outlook import outlook
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.findings import Severity
from trimtab.core.domain.intents import KeepEntry, MoveEntry, Place, RepairMemory, TrimEntry
from trimtab.core.domain.memory import MemoryFile, Resize, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory.trim import Advisers, plan_trim
from trimtab.core.safety.scanner import findings
from trimtab.core.skills.package import skill_text


def trim_items(
    workspace: Workspace, snapshot: Snapshot, targets: Collection[Target] = tuple(Target), fresh: bool = False
) -> list[Item]:
    """An item for every entry, in file order, then any repairs. `fresh` ignores earlier overrulings."""
    decisions = Decisions() if fresh else load_decisions(workspace)[0]
    past = (item.intent for change in workspace.history().changes for item in change.items)
    approved = {intent.new_text for intent in past if isinstance(intent, TrimEntry)}
    advisers = Advisers(_text_if_readable, workspace.host.blocked, decisions.overrules, approved)
    items = [
        Item(n, one.intent, one.kind.value, one.reason)
        for n, one in enumerate(plan_trim(snapshot, targets, advisers), 1)
    ]
    items = list(map(_unless_dangerous, items))
    notes = snapshot.file(Target.MEMORY)
    after = outlook(workspace.host, snapshot, items).after.get(Target.MEMORY, 0)
    if notes.problem or after > max(notes.budget.limit, notes.chars or 0):
        items = [_without_bank(item, notes) for item in items]
    for file in snapshot.memory:
        if file.misreading and file.target in targets:
            items.append(
                Item(
                    len(items) + 1,
                    RepairMemory(file.target),
                    "repair",
                    f"{file.misreading} The repair changes no wording.",
                )
            )
    return items


def shortfall(size: Resize) -> str | None:
    """Says so when the soft cap is out of reach. Nothing is ever cut just to reach it."""
    advice = "Move links to a topic" if size.file.line_budget else "Raise the limit"
    file, (budget, _, after) = size.file, size.gauge
    over, unit = after - budget.soft_limit, "" if budget is file.budget else f" {budget.unit}"
    if file.chars is None or over <= 0:
        return None
    return (
        f"{file.name} stays {over:,}{unit} over its soft cap of {budget.soft_limit:,}: out of reach without cutting "
        f"entries that look needed. {advice}, or edit by hand."
    )


def _unless_dangerous(item: Item) -> Item:
    """The gate would refuse to move it."""
    if isinstance(intent := item.intent, MoveEntry):
        for found in (one for one in findings(intent.entry.text, "") if one.severity is Severity.HIGH):
            return Item(
                item.n,
                KeepEntry(intent.entry),
                item.kind,
                f"Not moved: {found.rule}. {found.message} Reword it or remove it.",
            )
    return item


def _without_bank(item: Item, notes: MemoryFile) -> Item:
    intent = item.intent
    if isinstance(intent, MoveEntry) and intent.destination.place in (Place.TOPIC, Place.HANDOFF):
        return Item(
            item.n,
            KeepEntry(intent.entry),
            item.kind,
            f"It could move, but {notes.name} cannot take the pointer to it.",
        )
    return item


def _text_if_readable(skill: Skill) -> str | None:
    try:
        return skill_text(skill)
    except Unreadable:
        return None  # the snapshot reports it
