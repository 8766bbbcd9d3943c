"""The JSON documents. Programs rely on these: a field may be added, but never renamed or removed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from trimtab.core.changes.differences import Difference
from trimtab.core.changes.forecast import Deltas
from trimtab.core.changes.preview import Preview
from trimtab.core.changes.summary import path_of, subject_of
from trimtab.core.curator.past_merges import AbsorbedSkill
from trimtab.core.domain.change import Change
from trimtab.core.domain.intents import (
    AddEntry,
    AgeSkill,
    ClearRecord,
    Departure,
    EntryIntent,
    Holder,
    MendRecord,
    MergeSkills,
    MoveEntry,
    RecordPass,
    Reference,
    RepairMemory,
    ReplaceEntry,
    RestoreEntry,
    RestoreSkill,
    SetLimit,
    left_behind,
    verdict_of,
)
from trimtab.core.domain.memory import MemoryFile
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.skills import Guard, Skill, Transition
from trimtab.core.history.events import Event
from trimtab.core.history.removed_entries import RemovedEntry
from trimtab.core.safety.secrets import has_secret, mask
from trimtab.render.items import target_of

Document = dict[str, Any]


def memory_file(file: MemoryFile) -> Document:
    budget = file.budget
    return {
        "target": file.target,
        "path": file.where,
        "chars": file.chars,
        "limit": budget.limit,
        "limit_source": budget.limit_source,
        "soft_limit": budget.soft_limit,
        "trigger": budget.trigger,
        "percent": None if file.chars is None else file.percent,
        "entries": None if file.chars is None else file.host_entries,
        "lines": file.lines if file.line_budget else None,
        "line_limit": file.line_budget and file.line_budget.limit,
        "unseen": file.unseen and {"first_line": file.unseen[0], "last_line": file.unseen[1]},
        "agent_only": file.frozen,
        "dead_links": file.dead_links,
        "orphans": file.orphans,
    }


def skill(one: Skill) -> Document:
    usage, seen = one.usage, one.index.description
    return {
        "name": one.name,
        "root": one.base,
        "path": one.relative,
        "state": one.state,
        "origin": one.origin,
        "pinned": one.pinned,
        "protected": one.protected,
        "shared": Guard.SHARED in one.guards,
        "lru_rank": one.lru_rank,
        "next": _transition(one.ageing.next),
        "exempt": one.ageing.exempt,
        "host_next": _transition(one.ageing.next or one.ageing.by_host),
        "last_activity": time(one.last_activity or one.last_seen),
        "activity_source": "record" if usage else "transcripts" if one.last_seen else None,
        "usage": usage and {"uses": usage.uses, "views": usage.views, "patches": usage.patches},
        "chars": one.file.chars,
        "index_cost": one.index.cost,
        "description": one.description,
        "index_description": mask(one.description)[: len(seen)] if has_secret(one.description) else seen,
        "remarks": one.remarks,
    }


def proposal(one: Proposal, preview: Preview, deltas: Mapping[int, Deltas]) -> Document:
    """A trim's `items` are its entries and nothing else, so repairs are listed apart. A pass's are its transitions."""
    repairs = [each for each in one.items if isinstance(each.intent, RepairMemory)]
    entries = [each for each in one.items if not isinstance(each.intent, RepairMemory | RecordPass | ClearRecord)]
    merges = [each.intent for each in one.acting if isinstance(each.intent, MergeSkills)]
    return {
        "id": one.id if one.acting else None,
        "source": one.source,
        "summary": preview.summary,
        "status": preview.status if one.acting else "empty",
        "objections": list(map(str, preview.objections)) if one.acting else [],
        "warnings": preview.warnings,
        "notes": preview.notes,
        "items": [item(each, deltas.get(each.n)) for each in entries],
        "repairs": [item(each, deltas.get(each.n)) for each in repairs],
        "files": files(preview.files),
        "findings": preview.findings,
        "evidence": preview.evidence,
        "over": preview.overflow,
        "for_agent": preview.for_agent or None,
    } | ({"lost_lines": [line for merge in merges for line in merge.lost_lines]} if merges else {})


def item(one: Item, deltas: Deltas | None = None) -> Document:
    intent = one.intent
    document: Document = {"n": one.n, "kind": one.kind, "reason": one.reason, "selected": one.selected}
    if isinstance(intent, EntryIntent):
        document |= _edit(intent) | {"group": one.group, "drops": one.drops, "evidence": one.evidence or None}
    elif isinstance(intent, AddEntry):
        place = str(intent.destination) if intent.destination else None
        document |= {"target": intent.entry.target, "text": intent.entry.text, "destination": place}
    elif isinstance(intent, ReplaceEntry):
        document |= {"target": intent.entry.target, "text": intent.entry.text, "new_text": intent.new_text}
    elif isinstance(intent, RestoreEntry):
        document |= {"target": intent.entry.target, "text": intent.entry.text}
    elif isinstance(intent, RepairMemory):
        document["target"] = intent.target
    elif isinstance(intent, SetLimit):
        document |= {"target": intent.target, "from": intent.was, "to": intent.chars}
    elif isinstance(intent, MergeSkills):
        document |= {"survivor": intent.survivor.path, "absorbed": [ref.path for ref in intent.absorbed]}
        document["lost_lines"] = intent.lost_lines
    elif isinstance(intent, MendRecord):
        document |= {"record": intent.key, "into": intent.into or None}
    elif path := path_of(intent):
        document |= {"skill": subject_of(intent), "path": intent.to if isinstance(intent, RestoreSkill) else path}
    if one.sources:
        document["sources"] = one.sources
    if isinstance(intent, AgeSkill):
        document |= {"from": intent.was, "to": intent.to}
    if isinstance(intent, Departure):
        document["references"] = list(map(_reference, intent.references))
    if deltas is not None and isinstance(intent, EntryIntent | RepairMemory):
        document |= {"delta": deltas.get(target_of(one), 0), "deltas": deltas}
    return document


def change(one: Change) -> Document:
    return {
        "id": one.id,
        "at": time(one.at),
        "source": one.source,
        "summary": one.summary,
        "status": one.outcome,
        "by": "trimtab",
        "approver": one.approver or None,
        "override": {"reason": one.override, "objections": one.overridden} if one.overridden else None,
        "undoes": one.undoes,
        "notes": one.notes,
        "items": [item(each) for each in one.items if not isinstance(each.intent, RecordPass | ClearRecord)],
    }


def event(one: Event, standing: bool) -> Document:
    """It has a change's fields, so that one list can hold both."""
    return {
        "id": one.id,
        "at": time(one.at),
        "source": "ledger" if one.ledger else "observed",
        "summary": one.summary,
        "status": "applied" if standing else "undone",
        "by": one.ledger.actor if one.ledger else "agent",
        "approver": None,
        "override": None,
        "undoes": None,
        "notes": [],
        "items": [],
        "action": one.what,
        "path": one.path,
        "since": time(one.since),
        "seen": time(one.seen),
        "text": one.before or None,
        "new_text": one.after or None,
    }


def removed(one: RemovedEntry) -> Document:
    return {
        "id": one.id,
        "at": time(one.at),
        **_edit(one.intent),
        "kind": one.kind,
        "reason": one.reason,
        "restored": one.back,
    }


def absorbed(one: AbsorbedSkill) -> Document:
    found = one.carried
    return {
        "skill": one.merge.name,
        "into": one.merge.into,
        "target": one.target and one.target.skill.path,
        "at": time(one.merge.at),
        "source": one.merge.source,
        "copy": one.where,
        "live": one.live,
        "percent": found and found.percent,
        "missing_lines": found and [{"line": number, "text": text} for number, text in found.missing_lines],
        "missing_files": found and found.missing_files,
        "recoverable": one.recoverable,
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


def _reference(one: Reference) -> Document:
    return {
        "path": one.skill,
        "holder": one.holder,
        "where": f"{one.where}/{one.part}" if one.holder is Holder.SKILL else one.where,
        "text": one.part if one.holder is Holder.MEMORY else None,
        "rewritten": one.left is None,
        "reason": one.left,
    }


def _transition(change: Transition | None) -> Document | None:
    return {"state": change.state, "at": time(change.at)} if change else None


def time(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
