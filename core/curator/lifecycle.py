"""Pin, adopt, archive and delete skills, one or many at a time. What is so already gets no item."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from trimtab.core.changes.gate.preconditions import ARCHIVING, DELETING, check_removable
from trimtab.core.changes.proposal_store import numbered
from trimtab.core.changes.references import find_references
from trimtab.core.curator.passes import idleness
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import AdoptSkill, ArchiveSkill, DeleteSkill, PinSkill, Reference, SkillRef
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import Guard, Origin, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.package import folder_digest, text_digest
from trimtab.core.skills.redirects import Redirects
from trimtab.core.workspace import Workspace

_MAX_DAYS = 100_000


def propose_pins(workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill], pinned: bool) -> Proposal:
    chosen = _own(skills, snapshot)
    if pinned:
        _check_live(chosen, "pinned")
    kind, reason = (
        ("pin", "It is held back from ageing and from merges.") if pinned else ("unpin", "It is no longer held.")
    )
    changing = [skill for skill in chosen if skill.pinned != pinned or Guard.UNKNOWN in skill.guards]
    return numbered(workspace, kind, [(PinSkill(skill.path, pinned), kind, reason) for skill in changing])


def unmanaged(snapshot: Snapshot) -> list[Skill]:
    return [skill for skill in snapshot.skills if skill.live and skill.origin is Origin.MANUAL]


def adoptable(snapshot: Snapshot) -> list[Skill]:
    passing = (Guard.PINNED, Guard.SCHEDULED, Guard.BROKEN, Guard.UNKNOWN)  # the gate explains the last
    return [skill for skill in unmanaged(snapshot) if not skill.barred(*passing)]


def propose_adoption(workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill]) -> Proposal:
    _check_live(chosen := _own(skills, snapshot), "adopted")
    reason = "From now on it ages like a skill that the agent made."
    asked = [(AdoptSkill(skill.path), "adopt", reason) for skill in chosen if skill.origin is not Origin.AGENT]
    return numbered(workspace, "adopt", asked)


def propose_archive(
    workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill], detach: bool = False, source: str = "archive"
) -> Proposal:
    chosen = _own(skills, snapshot)
    for skill in chosen:
        if not skill.live:
            raise Refused(f"{skill.name} is archived already, at {skill.path}.")
        check_removable(skill, "archived", *ARCHIVING)
    pointing = _pointing(workspace, snapshot, chosen, detach)
    intents = [ArchiveSkill(SkillRef(s.path, text_digest(s), s.last_activity), pointing[s.path]) for s in chosen]
    reasons = [idleness(skill, snapshot.taken) for skill in chosen]
    return numbered(workspace, source, [(intent, "archive", why) for intent, why in zip(intents, reasons, strict=True)])


def idle_for(snapshot: Snapshot, days: int) -> list[Skill]:
    """The skills that age, and have been idle this long. The longest idle comes first."""
    if snapshot.curator.obstacle:
        raise Refused(f"Nothing can be pruned. {snapshot.curator.obstacle}.")
    limit = snapshot.taken - timedelta(days=min(days, _MAX_DAYS))
    ageing = [skill for skill in snapshot.skills if skill.ageing.next and not skill.anchored]
    idle = [skill for skill in ageing if _idle_since(skill, snapshot.taken) <= limit]
    return sorted(idle, key=lambda skill: skill.lru_rank or 0)


def _idle_since(skill: Skill, now: datetime) -> datetime:
    return now - skill.ageing.idle if skill.ageing.idle is not None else (skill.usage and skill.usage.anchor) or now


def propose_deletion(
    workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill], detach: bool = False
) -> Proposal:
    chosen = _own(skills, snapshot)
    for skill in chosen:
        check_removable(skill, "deleted", *DELETING)
    pointing = _pointing(workspace, snapshot, chosen, detach)
    intents = [DeleteSkill(SkillRef(s.path, folder_digest(s), s.last_activity), pointing[s.path]) for s in chosen]
    return numbered(workspace, "delete", [(intent, "delete", "Only an undo can bring it back.") for intent in intents])


def _own(skills: Iterable[Skill], snapshot: Snapshot) -> list[Skill]:
    """Each once. An intent names a skill by its path, so it cannot be one that another root has at that path."""
    chosen = list({skill.key: skill for skill in skills}.values())
    for skill in chosen:
        if not skill.origin.owned and snapshot.skill_at(skill.path) is not skill:
            raise Refused(f"{skill.name} is {skill.protected}.")
    return chosen


def _check_live(skills: Sequence[Skill], done: str) -> None:
    for skill in skills:
        if not skill.live:
            raise Refused(f"{skill.name} is archived, so it cannot be {done}. Restore it first.")


def _pointing(
    workspace: Workspace, snapshot: Snapshot, skills: Sequence[Skill], detach: bool
) -> dict[str, tuple[Reference, ...]]:
    found: dict[str, tuple[Reference, ...]] = {skill.path: () for skill in skills}
    for reference in find_references(
        workspace, snapshot, Redirects(skills, snapshot, workspace.host.layout.spellings), detach
    ):
        found[reference.skill] += (reference,)
    return found
