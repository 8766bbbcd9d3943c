"""What a change asks of the setting that disables skills."""

from collections.abc import Sequence

from msgspec import Struct

from trimtab.core.domain.intents import Intent, SwitchSkill
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot


class Switching(Struct, frozen=True):
    """One name in the setting, and the skill that it is changed for."""

    name: str
    enabled: bool
    skill: Skill


def switches_in(intents: Sequence[Intent], snapshot: Snapshot) -> list[Switching]:
    return [
        Switching(name, intent.enabled, skill)
        for intent in intents
        if isinstance(intent, SwitchSkill) and (skill := snapshot.own_skill(intent.path))
        for name in skill.switch.to_change(intent.enabled)
    ]
