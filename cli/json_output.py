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
    RedactSecret,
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
from trimtab.core.skills.description import masked_line
from trimtab.render.trim_items import target_of

Document = dict[str, Any]


def fields(record: object, *names: str) -> Document:
    """These attributes, under their own names. Renaming one in the code must not rename it here."""
    values = {name: getattr(record, name) for name in names}
    return {name: time(value) if isinstance(value, datetime) else value for name, value in values.items()}


def memory_file(file: MemoryFile) -> Document:
    budget = file.budget
    return fields(budget, "limit", "limit_source", "soft_limit", "trigger") | {
        **fields(file, "target", "chars", "dead_links", "orphans"),
        "path": file.where,
        "percent": None if file.chars is None else file.percent,
        "entries": None if file.chars is None else file.host_entries,
        "lines": file.lines if file.line_budget else None,
        "line_limit": file.line_budget and file.line_budget.limit,
        "unseen": file.unseen and {"first_line": file.unseen[0], "last_line": file.unseen[1]},
        "agent_only": file.frozen,
        "loaded": None if file.problem and file.enabled else file.enabled,
        "difference": file.difference,
        "passed_over": [{"path": path, "reason": reason} for path, reason in file.passed_over.items()],
    }


def skill(skill: Skill) -> Document:
    usage = skill.usage
    return fields(skill, "name", "state", "origin", "pinned", "protected", "lru_rank", "description", "remarks") | {
        "root": skill.base,
        "path": skill.relative,
        "shared": Guard.SHARED in skill.guards,
        "next": _transition(skill.ageing.next),
        "exempt": skill.ageing.exempt,
        "host_next": _transition(skill.ageing.next or skill.ageing.by_host),
        "last_activity": time(skill.last_activity or skill.last_seen),
        "activity_source": "record" if usage else "transcripts" if skill.last_seen else None,
        "usage": usage and fields(usage, "uses", "views", "patches"),
        "chars": skill.file.chars,
        "index_cost": skill.index.cost,
        "index_description": masked_line(skill),
        **fields(skill, "preload_cost", "usage_caveat"),
    }


def proposal(proposal: Proposal, preview: Preview, deltas: Mapping[int, Deltas], index_cost: int) -> Document:
    """A trim's `items` are its entries and nothing else, so repairs are listed apart. A pass's are its transitions."""
    repairs = [each for each in proposal.items if isinstance(each.intent, RepairMemory)]
    entries = [each for each in proposal.items if not isinstance(each.intent, RepairMemory | RecordPass | ClearRecord)]
    merges = [each.intent for each in proposal.acting if isinstance(each.intent, MergeSkills)]
    return {
        "id": proposal.id if proposal.acting else None,
        "source": proposal.source,
        **fields(preview, "summary", "warnings", "notes", "findings", "evidence"),
        "status": preview.status if proposal.acting else "empty",
        "objections": list(map(str, preview.objections)) if proposal.acting else [],
        "items": [item(each, deltas.get(each.n)) for each in entries],
        "repairs": [item(each, deltas.get(each.n)) for each in repairs],
        "files": files(preview.files),
        "over": preview.overflow,
        "for_agent": preview.for_agent or None,
        "index_before": index_cost,
        "index_after": preview.index.chars_after if preview.index else index_cost,
        "lost_lines": [line for merge in merges for line in merge.lost_lines],
    }


def item(item: Item, deltas: Deltas | None = None) -> Document:
    intent = item.intent
    document: Document = {"n": item.n, "kind": item.kind, "reason": item.reason, "selected": item.selected}
    if isinstance(intent, EntryIntent):
        document |= _edit(intent) | {"group": item.group, "drops": item.drops, "evidence": item.evidence or None}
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
    elif isinstance(intent, RedactSecret):
        document |= fields(intent, "secret", "variable", "files")
    elif isinstance(intent, MendRecord):
        document |= {"record": intent.key, "into": intent.into or None}
    elif path := path_of(intent):
        document |= {"skill": subject_of(intent), "path": intent.to if isinstance(intent, RestoreSkill) else path}
    if item.sources:
        document["sources"] = item.sources
    if isinstance(intent, AgeSkill):
        document |= {"from": intent.was, "to": intent.to}
    if isinstance(intent, Departure):
        document["references"] = list(map(_reference, intent.references))
    if deltas is not None and isinstance(intent, EntryIntent | RepairMemory):
        document |= {"delta": deltas.get(target_of(item), 0), "deltas": deltas}
    return document


def change(change: Change) -> Document:
    return fields(change, "id", "at", "source", "summary", "undoes", "notes") | {
        "status": change.outcome,
        "by": "trimtab",
        "approver": change.approver or None,
        "override": {"reason": change.override, "objections": change.overridden} if change.overridden else None,
        "items": [item(each) for each in change.items if not isinstance(each.intent, RecordPass | ClearRecord)],
    }


def event(event: Event, standing: bool) -> Document:
    """It has a change's fields, so that one list can hold both."""
    only_in_changes: Document = {"approver": None, "override": None, "undoes": None, "notes": [], "items": []}
    return fields(event, "id", "at", "summary", "path", "since", "seen") | {
        "source": "ledger" if event.ledger else "git" if event.commit else "observed",
        "status": "applied" if standing else "undone",
        "by": event.ledger.actor if event.ledger else "agent",
        "action": event.what,
        "text": event.before or None,
        "new_text": event.after or None,
        **only_in_changes,
    }


def removed(removed: RemovedEntry) -> Document:
    return fields(removed, "id", "at", "kind", "reason") | _edit(removed.intent) | {"restored": removed.back}


def absorbed(absorbed: AbsorbedSkill) -> Document:
    found = absorbed.carried
    return {
        "skill": absorbed.merge.name,
        **fields(absorbed.merge, "into", "at", "source"),
        **fields(absorbed, "live", "recoverable"),
        "target": absorbed.target and absorbed.target.skill.path,
        "copy": absorbed.where,
        "percent": found and found.percent,
        "missing_lines": found and [{"line": number, "text": text} for number, text in found.missing_lines],
        "missing_files": found and found.missing_files,
    }


def files(differences: Sequence[Difference]) -> list[Document]:
    return [{"path": difference.path, "action": difference.action} for difference in differences]


def _edit(intent: EntryIntent) -> Document:
    place = str(intent.destination) if isinstance(intent, MoveEntry) else None
    verdict = {"verdict": verdict_of(intent), "new_text": left_behind(intent), "destination": place}
    return fields(intent.entry, "target", "text") | verdict


def _reference(reference: Reference) -> Document:
    return {
        "path": reference.skill,
        "holder": reference.holder,
        "where": f"{reference.where}/{reference.part}" if reference.holder is Holder.SKILL else reference.where,
        "text": reference.part if reference.holder is Holder.MEMORY else None,
        "rewritten": reference.left is None,
        "reason": reference.left,
    }


def _transition(change: Transition | None) -> Document | None:
    return {"state": change.state, "at": time(change.at)} if change else None


def time(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
