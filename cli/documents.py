"""The JSON documents. Programs rely on these: a field may be added, but never renamed or removed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from trimtab.core.actions.applying import Preview
from trimtab.core.actions.differences import Difference
from trimtab.core.actions.removed import Removed
from trimtab.core.domain.change import Change
from trimtab.core.domain.intents import (
    EntryIntent,
    MergeSkills,
    MoveEntry,
    RepairMemory,
    RestoreEntry,
    left_behind,
    verdict_of,
)
from trimtab.core.domain.memory import MemoryFile
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.skills import Skill
from trimtab.core.hosts.protocol import Deltas
from trimtab.core.safety.secrets import has_secret, mask
from trimtab.tui.present.items import target_of

Document = dict[str, Any]


def memory_file(file: MemoryFile) -> Document:
    budget = file.budget
    return {
        "target": file.target,
        "path": file.path,
        "chars": file.chars,
        "limit": budget.limit,
        "limit_source": budget.limit_source,
        "soft_limit": budget.soft_limit,
        "trigger": budget.trigger,
        "percent": None if file.chars is None else budget.percent(file.chars),
        "entries": None if file.chars is None else file.host_entries,
    }


def skill(one: Skill) -> Document:
    usage, seen = one.usage, one.index_description
    return {
        "name": one.name,
        "root": one.root,
        "path": one.path,
        "state": one.state,
        "origin": one.origin,
        "pinned": one.pinned,
        "protected": one.protected,
        "lru_rank": one.lru_rank,
        "next": one.next and {"state": one.next.state, "at": _time(one.next.at)},
        "last_activity": _time(one.last_activity),
        "usage": usage and {"uses": usage.uses, "views": usage.views, "patches": usage.patches},
        "chars": one.chars,
        "index_cost": one.index_cost,
        "description": one.description,
        "index_description": mask(one.description)[: len(seen)] if has_secret(one.description) else seen,
        "remarks": one.remarks,
    }


def proposal(one: Proposal, preview: Preview, deltas: Mapping[int, Deltas]) -> Document:
    """A trim's `items` are its entries and nothing else, so repairs are listed apart."""
    repairs = [each for each in one.items if isinstance(each.intent, RepairMemory)]
    merges = [each.intent for each in one.items if isinstance(each.intent, MergeSkills)]
    return {
        "id": one.id if one.acting else None,
        "source": one.source,
        "summary": preview.summary,
        "status": preview.status if one.acting else "empty",
        "objections": list(map(str, preview.objections)) if one.acting else [],
        "warnings": preview.warnings,
        "notes": preview.notes,
        "items": [item(each, deltas.get(each.n)) for each in one.items if each not in repairs],
        "repairs": [item(each, deltas.get(each.n)) for each in repairs],
        "files": files(preview.files),
    } | ({"lost_lines": [line for merge in merges for line in merge.lost_lines]} if merges else {})


def item(one: Item, deltas: Deltas | None = None) -> Document:
    intent = one.intent
    document: Document = {"n": one.n, "kind": one.kind, "reason": one.reason, "selected": one.selected}
    if isinstance(intent, EntryIntent):
        document |= _edit(intent)
    elif isinstance(intent, RestoreEntry):
        document |= {"target": intent.entry.target, "text": intent.entry.text}
    elif isinstance(intent, RepairMemory):
        document["target"] = intent.target
    elif isinstance(intent, MergeSkills):
        document |= {"survivor": intent.survivor.path, "absorbed": [ref.path for ref in intent.absorbed]}
    if deltas is not None and isinstance(intent, EntryIntent | RepairMemory):
        document |= {"delta": deltas.get(target_of(one), 0), "deltas": deltas}
    return document


def change(one: Change) -> Document:
    return {
        "id": one.id,
        "at": _time(one.at),
        "source": one.source,
        "summary": one.summary,
        "status": one.outcome,
        "undoes": one.undoes,
        "notes": one.notes,
        "items": list(map(item, one.items)),
    }


def removed(one: Removed) -> Document:
    return {
        "id": one.id,
        "at": _time(one.at),
        **_edit(one.intent),
        "kind": one.kind,
        "reason": one.reason,
        "restored": one.back,
    }


def files(differences: Sequence[Difference]) -> list[Document]:
    return [{"path": difference.path, "action": difference.action} for difference in differences]


def _edit(intent: EntryIntent) -> Document:
    return {
        "target": intent.entry.target,
        "text": intent.entry.text,
        "verdict": verdict_of(intent),
        "new_text": left_behind(intent),
        "destination": str(intent.destination) if isinstance(intent, MoveEntry) else None,
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
