"""Pin, adopt, archive and delete skills, one or many at a time. What is so already gets no item."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from trimtab.core.changes.gate.preconditions import ARCHIVING, DELETING, any_skill, check_removable
from trimtab.core.changes.gate.skills import SkillGate
from trimtab.core.changes.proposal_store import new_proposal, numbered
from trimtab.core.changes.references import find_references
from trimtab.core.curator.passes import idleness
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.intents import AdoptSkill, ArchiveSkill, DeleteSkill, PinSkill, SkillIntent, SkillRef
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import Guard, Origin, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.package import folder_digest, text_digest
from trimtab.core.skills.redirects import Redirects
from trimtab.core.workspace import Workspace

_MAX_DAYS = 100_000


Ask = Callable[[Skill], tuple[SkillIntent, str] | None]  # the intent and its reason, or None if it is so already


def propose_for_each(
    workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill], kind: str, ask: Ask
) -> Proposal:
    """Of several skills, those that are not eligible are skipped, each with its reason. Raises Refused if all are."""
    chosen = {skill.key: skill for skill in skills}
    asked, skipped = [], []
    for skill in chosen.values():
        try:
            if not skill.origin.owned and snapshot.skill_at(skill.path) is not skill:
                raise Refused(f"{skill.name} is {skill.protected}.")  # an intent would mean the other one at its path
            if found := ask(skill):
                if len(chosen) > 1:  # for a single one, the preview gives the gate's answer
                    list(
                        SkillGate(snapshot).check(found[0])
                    )  # alone, since a clash of two is not for Trimtab to settle
                asked.append((found[0], kind, found[1]))
        except TrimtabError as error:
            skipped.append(str(error))
    if skipped and len(skipped) == len(chosen):
        raise Refused("\n".join(skipped))
    return replace(numbered(workspace, kind, asked), skipped=tuple(skipped))


def propose_pins(workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill], pinned: bool) -> Proposal:
    def ask(skill: Skill) -> tuple[SkillIntent, str] | None:
        if pinned:
            _check_live(skill, "pinned")
        if skill.pinned == pinned and Guard.UNKNOWN not in skill.guards:
            return None
        reason = "It will not go stale, be archived or be merged." if pinned else "It is no longer protected by a pin."
        return PinSkill(skill.path, pinned), reason

    return propose_for_each(workspace, snapshot, skills, "pin" if pinned else "unpin", ask)


def unmanaged(snapshot: Snapshot) -> list[Skill]:
    return [skill for skill in snapshot.skills if skill.live and skill.origin is Origin.MANUAL]


def adoptable(snapshot: Snapshot) -> list[Skill]:
    passing = (Guard.PINNED, Guard.SCHEDULED, Guard.BROKEN, Guard.UNKNOWN)  # the gate explains the last
    return [skill for skill in unmanaged(snapshot) if not skill.barred(*passing)]


def propose_adoption(workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill]) -> Proposal:
    def ask(skill: Skill) -> tuple[SkillIntent, str] | None:
        _check_live(skill, "adopted")
        reason = "From now on it goes stale and is archived when idle, like a skill that the agent made."
        return None if skill.origin is Origin.AGENT else (AdoptSkill(skill.path), reason)

    return propose_for_each(workspace, snapshot, skills, "adopt", ask)


def propose_archive(
    workspace: Workspace, snapshot: Snapshot, skills: Sequence[Skill], detach: bool = False, source: str = "archive"
) -> Proposal:
    def ask(skill: Skill) -> tuple[SkillIntent, str]:
        if not skill.live:
            raise Refused(f"{skill.name} is archived already, at {skill.path}.")
        check_removable(skill, "archived", *ARCHIVING)
        if Guard.SCHEDULED in skill.guards and len(skills) > 1:
            _check_jobs(workspace, snapshot, propose_archive(workspace, snapshot, [skill], detach))
        ref = SkillRef(skill.path, text_digest(skill), skill.last_activity)
        return ArchiveSkill(ref), idleness(skill, snapshot.taken)

    proposal = propose_for_each(workspace, snapshot, skills, "archive", ask)
    return _with_references(workspace, snapshot, replace(proposal, source=source), detach)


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
    workspace: Workspace, snapshot: Snapshot, skills: Sequence[Skill], detach: bool = False
) -> Proposal:
    def ask(skill: Skill) -> tuple[SkillIntent, str]:
        check_removable(skill, "deleted", *DELETING)
        if Guard.SCHEDULED in skill.guards and len(skills) > 1:
            _check_jobs(workspace, snapshot, propose_deletion(workspace, snapshot, [skill], detach))
        ref = SkillRef(skill.path, folder_digest(skill), skill.last_activity)
        return DeleteSkill(ref), "Only an undo can bring it back."

    return _with_references(workspace, snapshot, propose_for_each(workspace, snapshot, skills, "delete", ask), detach)


def _check_live(skill: Skill, done: str) -> None:
    if not skill.live:
        raise Refused(f"{skill.name} is archived, so it cannot be {done}. Restore it first.")


def _check_jobs(workspace: Workspace, snapshot: Snapshot, alone: Proposal) -> None:
    """Only staging shows whether a cron job would be left without its skill, which would stop all the others too."""
    from trimtab.core.changes.apply import preview  # slow to load

    for objection in preview(workspace, alone, snapshot).objections:
        raise Refused(objection.message)


def _with_references(workspace: Workspace, snapshot: Snapshot, proposal: Proposal, detach: bool) -> Proposal:
    """Each item gains what refers to its skill. That depends on which other skills leave with it."""
    items = {
        item.intent.skill.path: item for item in proposal.items if isinstance(item.intent, ArchiveSkill | DeleteSkill)
    }
    leaving = Redirects([any_skill(snapshot, path) for path in items], snapshot, workspace.host.layout.spellings)
    for reference in find_references(workspace, snapshot, leaving, detach):
        if isinstance(intent := (item := items[reference.skill]).intent, ArchiveSkill | DeleteSkill):
            items[reference.skill] = replace(item, intent=replace(intent, references=(*intent.references, reference)))
    return replace(new_proposal(workspace, proposal.source, list(items.values())), skipped=proposal.skipped)
