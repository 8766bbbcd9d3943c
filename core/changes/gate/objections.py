"""Put a proposal through the gate: its items, and the text that they add."""

from collections.abc import Sequence

from msgspec import Struct

from trimtab.core.changes.decisions import load_decisions
from trimtab.core.changes.gate.entries import EntryGate
from trimtab.core.changes.gate.limits import check_limit, under_new_cap
from trimtab.core.changes.gate.skill_writes import known_before
from trimtab.core.changes.gate.skills import SkillGate
from trimtab.core.changes.gate.switches import check_switch
from trimtab.core.changes.summary import STAGED
from trimtab.core.domain.errors import Outdated, Refused, TrimtabError
from trimtab.core.domain.findings import Finding
from trimtab.core.domain.intents import (
    ClearRecord,
    EntryIntent,
    Intent,
    RepairMemory,
    SetLimit,
    SkillIntent,
    SwitchSkill,
)
from trimtab.core.domain.memory import Kind, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile
from trimtab.core.hosts.protocol import Host
from trimtab.core.journal.draft import Plan
from trimtab.core.memory.edits import MemoryEdits
from trimtab.core.safety.scanner import added_findings, readable
from trimtab.core.safety.secrets import ERASED
from trimtab.core.workspace import Workspace


class Objection(Struct, frozen=True):
    """Why a proposal cannot be applied. `n` is the item at fault, if it is one item."""

    n: int | None
    message: str
    outdated: bool = False
    overridable: bool = False

    def __str__(self) -> str:
        return f"Item {self.n}: {self.message}" if self.n else self.message


class Ruling(Struct, frozen=True):
    objections: tuple[Objection, ...]
    warnings: tuple[str, ...]
    overflow: dict[Target, int] = {}  # how far over its cap each file would grow


def rule_on(items: Sequence[Item], snapshot: Snapshot, host: Host) -> Ruling:
    """Judge the items that are about to be carried out together."""
    intents = [item.intent for item in items]
    entries, skills = EntryGate(intents, snapshot, host), SkillGate(snapshot)
    several = len(items) > 1 and not any(isinstance(intent, ClearRecord) for intent in intents)
    objections: list[Objection] = []
    warnings: list[str] = []
    for item in items:
        intent = item.intent
        number = item.n if isinstance(intent, EntryIntent) or several else None
        if isinstance(intent, ClearRecord) and intent.fault:
            return Ruling((Objection(None, intent.fault, intent.outdated),), ())
        try:
            if item.kind == Kind.DEAD_LINK and isinstance(intent, EntryIntent):
                entries.check_dead(intent.entry)
            if isinstance(intent, SetLimit):
                warnings += check_limit(intent, intents, snapshot, host)
            if isinstance(intent, SwitchSkill):
                check_switch(intent, intents, snapshot)
            if item.kind == STAGED and item.drops:
                lost = "".join(f"\n  {clause}" for clause in item.drops)
                warnings.append(
                    f"The agent seems to mean one clause, but this replaces the whole entry. It loses:{lost}"
                )
            found = skills.check(intent) if isinstance(intent, SkillIntent) else entries.check(intent)
            warnings += [str(Objection(number, warning)) for warning in found]
        except TrimtabError as error:
            objections.append(Objection(number, str(error), isinstance(error, Outdated)))
    return Ruling(tuple(objections), tuple(warnings), {} if objections else overflow(intents, snapshot, host))


def overflow(intents: Sequence[Intent], snapshot: Snapshot, host: Host) -> dict[Target, int]:
    """A file may shrink while staying over its cap, but not grow past it. A repair is always allowed."""
    edits = MemoryEdits(snapshot, host.document)
    edits.apply_all([intent for intent in intents if not isinstance(intent, RepairMemory)])
    sizes = (under_new_cap(size, intents) for size in edits.sizes)
    grown = (size for size in sizes if size.after > max(size.file.chars or 0, size.file.budget.limit))
    return {size.file.target: size.after - size.file.budget.limit for size in grown}


def screen(workspace: Workspace, plan: Plan) -> tuple[Finding, ...]:
    """The new findings that have not been dismissed, the worst first."""

    found = []
    for step in plan.steps:
        if isinstance(step, PutFile) and step.after and not step.link:
            before, after = plan.carried.get(step.path) or known_before(step, plan), plan.blobs[step.after.blob]
            if after.count(ERASED.encode()) > before.count(ERASED.encode()):
                raise Refused(
                    f"This would write a mask into {step.path}, in place of a secret that has been erased. "
                    "Edit the file by hand instead."
                )
            if not workspace.host.files.is_bookkeeping(step.path) and not workspace.config_file(step.path):
                found += added_findings(readable(before) or "", readable(after) or "", step.path)
    dismissed = load_decisions(workspace)[0].dismissed if found else ()
    return tuple(
        sorted((finding for finding in found if finding.stands(dismissed)), key=lambda finding: finding.severity.rank)
    )
