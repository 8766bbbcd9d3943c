"""The gate for skills and their lifecycle."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from trimtab.core.changes.gate.preconditions import (
    ARCHIVING,
    DELETING,
    any_skill,
    check_digest,
    check_idle,
    check_removable,
    live_skill,
)
from trimtab.core.changes.gate.skill_writes import check_merge, check_write
from trimtab.core.changes.gate.umbrellas import check_umbrella
from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import (
    AdoptSkill,
    AgeSkill,
    ArchiveSkill,
    DeleteSkill,
    Departure,
    Holder,
    MendRecord,
    MergeSkills,
    PinSkill,
    RecordPass,
    RestoreSkill,
    SkillIntent,
    WriteSkill,
    leaving,
)
from trimtab.core.domain.skills import Guard, Origin, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.package import folder_digest, text_digest


class SkillGate:
    """For the items of one proposal, in their order."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._mismatches = {
            MendRecord(mismatch.key, mismatch.fix, mismatch.into, mismatch.doubtful) for mismatch in snapshot.mismatches
        }
        self._merged: set[str] = set()
        self._returning: set[str] = set()
        self._arriving: set[str] = set()
        self._passed_through: set[str] = set()

    def check(self, intent: SkillIntent) -> Iterator[str]:
        """Raises an objection, and yields warnings."""
        snapshot = self._snapshot
        match intent:
            case MergeSkills():
                if intent.survivor.path in self._merged:
                    raise Refused("it is another way to make the same merge. Choose one.")
                self._merged.add(intent.survivor.path)
                if intent.umbrella:
                    check_umbrella(intent, snapshot)
                else:
                    yield from check_merge(intent, snapshot)
            case WriteSkill():
                yield from check_write(intent, snapshot)
            case ArchiveSkill():
                check_removable(skill := live_skill(snapshot, intent.skill.path), "archived", *ARCHIVING)
                check_digest(skill, text_digest(skill), intent.skill.digest)
                check_idle(skill, intent.skill)
            case DeleteSkill():
                self._delete(intent)
            case RestoreSkill():
                yield from self._restore(intent)
            case AgeSkill():
                self._age(intent)
            case RecordPass():
                if snapshot.curator.obstacle:
                    raise Refused(f"{snapshot.curator.obstacle}.")
                if snapshot.curator.pause is Pause.ALL:
                    yield "The curator is paused. Applying this does not resume it."
            case PinSkill(pinned=True):
                if (skill := live_skill(snapshot, intent.path)).origin in (Origin.HUB, Origin.EXTERNAL):
                    raise Refused(
                        f"{skill.name} needs no pin: it is {skill.protected}, and is never archived for being idle."
                    )
                if skill.origin is Origin.LINKED:
                    yield f"{skill.name} is a link. Its own profile can still archive it, so pin it there too."
                if snapshot.rules.names_clash and (
                    twins := [other.path for other in snapshot.named(skill.name) if other is not skill]
                ):
                    yield f"This pins {', '.join(twins)} too, since a pin goes by the name."
            case PinSkill():
                any_skill(snapshot, intent.path)
            case AdoptSkill():
                skill = live_skill(snapshot, intent.path)
                if skill.origin is Origin.AGENT:
                    raise Outdated(f"{skill.name} is managed by the curator already.")
                if reason := skill.barred(Guard.PINNED, Guard.SCHEDULED, Guard.BROKEN):
                    raise Refused(f"{skill.name} cannot be adopted: {reason}.")
            case MendRecord() if intent not in self._mismatches:
                raise Outdated(f"the record {intent.key} has changed since this repair was proposed.")
        if isinstance(intent, Departure):
            self._holders(intent)
            for ref in leaving(intent):
                if (found := snapshot.own_skill(ref.path)) and found.found_in.serves_all_homes:
                    yield f"{found.name} leaves the other agents or projects too. References there are not rewritten."

    def _age(self, intent: AgeSkill) -> None:
        skill = live_skill(self._snapshot, intent.skill.path)
        if skill.ageing.exempt:
            raise Outdated(f"{skill.name} is no longer due: {skill.ageing.exempt}.")
        check_idle(skill, intent.skill)
        coming = skill.ageing.next
        if not coming or coming.at > self._snapshot.taken or (coming.was, coming.state) != (intent.was, intent.to):
            raise Outdated(f"{skill.name} is no longer due to become {intent.to}.")
        if intent.to is State.ARCHIVED:
            check_digest(skill, text_digest(skill), intent.skill.digest)

    def _delete(self, intent: DeleteSkill) -> None:
        skill = any_skill(self._snapshot, intent.skill.path)
        check_removable(skill, "deleted", *DELETING)
        if inner := self._snapshot.inside(skill):
            raise Refused(f"{skill.name} cannot be deleted: its folder holds the skill {inner[0].path}.")
        check_digest(skill, folder_digest(skill), intent.skill.digest)
        check_idle(skill, intent.skill)

    def _restore(self, intent: RestoreSkill) -> Iterator[str]:
        skill = any_skill(self._snapshot, intent.skill.path)
        check_digest(skill, text_digest(skill), intent.skill.digest)
        for name in (member.name for member in (skill, *self._snapshot.inside(skill))):
            namesakes = self._snapshot.named(name)
            if live := [other for other in namesakes if self._snapshot.rules.names_clash or other.base == skill.base]:
                raise Refused(f"{name} is live already, at {live[0].path}. To swap the copies, archive that one first.")
            if name in self._returning:
                raise Refused(f"only one copy of {name} can be live. Restore one of them.")
            self._returning.add(name)
        outer, above = self._snapshot.around(intent.to), set(map(str, PurePosixPath(intent.to).parents))
        if outer and not outer.origin.owned:
            raise Refused(f"{intent.to} is inside {outer.name}, which is {outer.protected}. Give it another category.")
        if above & self._arriving or intent.to in self._passed_through | self._arriving:
            raise Refused(f"{intent.to} overlaps the folder of another skill that is being restored. Do one at a time.")
        self._arriving.add(intent.to)
        self._passed_through |= above
        if outer:
            yield f"This puts it inside the skill {outer.name}."
        if self._snapshot.rules.names_clash and (clash := self._folders.get(PurePosixPath(intent.to).name)):
            yield f"Its folder has the same name as {clash}, so the agent's skill tool cannot tell them apart."

    @cached_property
    def _folders(self) -> dict[str, str]:
        return {skill.path.rpartition("/")[2]: skill.path for skill in self._snapshot.skills if skill.live}

    def _holders(self, intent: Departure) -> None:
        for reference in intent.references:
            if reference.holder is Holder.SKILL and reference.left is None:
                holder = live_skill(self._snapshot, reference.where)
                if holder.locked:
                    raise Outdated(f"{holder.name} was to be rewritten too, but is now {holder.locked}.")
