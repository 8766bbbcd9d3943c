"""Whether a skill may be disabled, or enabled again."""

from collections.abc import Iterator, Sequence

from trimtab.core.changes.gate.preconditions import live_skill
from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import Intent, SwitchSkill
from trimtab.core.domain.skills import Guard, Skill
from trimtab.core.domain.snapshot import Snapshot


def switched_with(skill: Skill, snapshot: Snapshot, enabled: bool) -> list[Skill]:
    """The skill, and then every other one that changes with it, since the config goes by names."""
    found = [skill]
    for member in found:
        names = set(member.switch.to_change(enabled))
        answering = (other for other in snapshot.skills if other.live and not names.isdisjoint(other.switch.names))
        found += [other for other in answering if other.switch.to_change(enabled) and other not in found]
    return found


def obstacle(skill: Skill, enabled: bool) -> str | None:
    """Why its switch may not be moved, whatever the operator says."""
    if not skill.live:
        why = "it is archived"
    elif skill.switch.fixed and not (enabled and skill.switch.names):
        why = f"it is {skill.switch.fixed}"
    elif not skill.switch.names:
        why = "this kind of home has no setting for that. `trimtab curator archive` takes a skill out of the index"
    elif Guard.UNKNOWN in skill.guards:
        why = f"it is {skill.guards[Guard.UNKNOWN]}"
    else:
        return None
    return f"{skill.name} cannot be {_done(enabled)}: {why}."


def check_switch(intent: SwitchSkill, intents: Sequence[Intent], snapshot: Snapshot) -> None:
    skill, done = live_skill(snapshot, intent.path), _done(intent.enabled)
    if reason := obstacle(skill, intent.enabled):
        raise Refused(reason)
    if not skill.switch.to_change(intent.enabled):
        raise Outdated(f"{skill.name} is {done} already.")
    for other in switched_with(skill, snapshot, intent.enabled):
        if SwitchSkill(other.path, intent.enabled) not in intents:
            raise Outdated(f"{other.path} would be {done} with {skill.path}, and is not part of this change.")


def reliance_on(skill: Skill) -> str | None:
    """Why the operator may not want it disabled."""
    return "pinned" if skill.pinned else skill.guards.get(Guard.SCHEDULED) or skill.loaded_by


def switch_doubts(intents: Sequence[Intent], snapshot: Snapshot) -> Iterator[str]:
    """What blocks disabling unless the operator overrides it."""
    for intent in intents:
        if isinstance(intent, SwitchSkill) and not intent.enabled:
            skill = live_skill(snapshot, intent.path)
            if reason := reliance_on(skill):
                yield f"{skill.name} is {reason}, and a disabled skill does not load."


def _done(enabled: bool) -> str:
    return "enabled" if enabled else "disabled"
