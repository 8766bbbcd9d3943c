"""The gate for gathering skills under an umbrella."""

from collections.abc import Sequence

from trimtab.core.changes.gate.preconditions import check_idle, live_skill, unchanged
from trimtab.core.changes.gate.skill_writes import check_inside
from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import MergeSkills
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot


def check_members(members: Sequence[Skill], snapshot: Snapshot) -> None:
    if len(members) < 2 or len({skill.key for skill in members}) < len(members):
        raise Refused("An umbrella needs at least two skills, each named once.")
    if snapshot.no_new_skills:
        raise Refused(f"The model would not be told of the umbrella: {snapshot.no_new_skills}.")
    for skill in members:
        if reason := skill.locked or skill.anchored:
            raise Refused(f"{skill.name} cannot go under an umbrella: {reason}.")
        if not skill.index.cost:
            raise Refused(f"{skill.name} is not in the index, and an umbrella would offer it to the model again.")
        if skill.base != members[0].base:
            raise Refused(f"{skill.name} and {members[0].name} are in different folders of skills.")


def check_umbrella(intent: MergeSkills, snapshot: Snapshot) -> None:
    members = [live_skill(snapshot, ref.path) for ref in intent.absorbed]
    check_members(members, snapshot)
    if snapshot.skill_at(intent.survivor.path):
        raise Outdated(f"there is a skill at {intent.survivor.path} now.")
    for skill, ref in zip(members, intent.absorbed, strict=True):
        unchanged(skill, ref)
        check_idle(skill, ref)
        check_inside(None, intent.renamed.get(skill.path, {}).get(SKILL_FILE, ""))
    for file in intent.files:
        check_inside(None, file.path)
