"""Whether a skill is still what a proposal was about, and may be touched."""

from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import SkillRef
from trimtab.core.domain.skills import EDITING, Guard, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.package import Package, load_package

# Whether a cron job is left without its skill is checked on the jobs as the change leaves them.
ARCHIVING = (Guard.BUNDLED, Guard.SCHEDULED, Guard.BROKEN)
DELETING = (Guard.ARCHIVED, Guard.SCHEDULED, Guard.BROKEN)


def live_skill(snapshot: Snapshot, path: str) -> Skill:
    skill = snapshot.own_skill(path)
    if skill is None:
        raise Outdated(f"there is no live skill at {path}.")
    return skill


def any_skill(snapshot: Snapshot, path: str) -> Skill:
    skill = snapshot.skill_at(path)
    if skill is None:
        raise Outdated(f"there is no longer a skill at {path}.")
    return skill


def check_changeable(skill: Skill) -> None:
    if skill.locked:
        advice = " Unpin it first." if skill.locked == "pinned" and skill.origin.owned else ""
        raise Refused(f"{skill.name} cannot be changed: {skill.locked}.{advice}")


def check_editable(skill: Skill) -> None:
    if reason := skill.barred(*EDITING):
        raise Refused(f"{skill.name} cannot be edited: {reason}.")


def check_removable(skill: Skill, done: str, *passing: Guard) -> None:
    """`done` is what would be done to it."""
    if reason := skill.barred(*passing) or ("pinned" if skill.pinned else skill.anchored):
        advice = " Unpin it first." if skill.pinned and skill.origin.owned else ""
        raise Refused(f"{skill.name} cannot be {done}: {reason}.{advice}")


def check_idle(skill: Skill, ref: SkillRef) -> None:
    if skill.last_activity != ref.last_activity:
        raise Outdated(f"{skill.name} has been used since this was proposed.")


def check_digest(skill: Skill, found: str, expected: str | None) -> None:
    if found != expected:
        raise Outdated(f"{skill.name} has changed since this was proposed.")


def unchanged(skill: Skill, ref: SkillRef) -> Package:
    package = load_package(skill)
    check_digest(skill, package.digest, ref.digest)
    return package
