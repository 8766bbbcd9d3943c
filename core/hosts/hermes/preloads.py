"""`skills.auto_load`: the skills whose whole text is in the prompt of every conversation."""

from collections.abc import Sequence

from msgspec.structs import replace

from trimtab.core.domain.skills import Remark, Skill, State
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.jobs import means

_REMARK = Remark("always loaded", "Its whole text is in every prompt, by `skills.auto_load`.")


def with_preloads(skills: Sequence[Skill], names: Sequence[str], problems: list[Problem]) -> list[Skill]:
    """Of several skills that answer to a name, the first is loaded."""
    loaded = set()
    for name in names:
        skill = next((skill for skill in skills if skill.live and means(name, skill.name, skill.relative)), None)
        if skill and skill.state is not State.DISABLED:
            loaded.add(skill.key)
        elif skill or ":" not in name:  # a plugin's skill is `plugin:name`, and its folder is not read here
            why = "is disabled" if skill else "is not among the live skills"
            problems.append(Problem(layout.CONFIG, f"skills.auto_load names {name}, which {why}, so Hermes skips it"))
    return [_preloaded(skill) if skill.key in loaded else skill for skill in skills] if loaded else list(skills)


def _preloaded(skill: Skill) -> Skill:
    return replace(skill, preload_cost=skill.file.chars, remarks=(*skill.remarks, _REMARK))
