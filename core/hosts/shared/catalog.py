"""What every host's catalog says of its skills in the same way."""

import os
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from trimtab.core.domain.skills import SKILL_FILE, Guard, Remark, Skill
from trimtab.core.hosts.shared.scan import Found

LOOK_ALIKE = Remark("look-alike", "Indistinguishable in the index: another skill's description reads the same there.")


def with_lru_ranks(live: Sequence[Skill]) -> list[Skill]:
    """In the same order. One with no dates gets no rank."""
    skills = list(live)
    dated = [(skill.usage.anchor, index) for index, skill in enumerate(skills) if skill.usage and skill.usage.anchor]
    for rank, (_, index) in enumerate(sorted(dated), 1):
        skills[index] = replace(skills[index], lru_rank=rank)
    return skills


def ties(found: Found, skill: Skill) -> Iterator[Remark]:
    """To folders and homes elsewhere."""
    if found.linked:
        yield Remark("link", f"A link to {os.path.realpath(os.path.join(found.real, SKILL_FILE))}.")
    if shared := skill.guards.get(Guard.SHARED):
        yield Remark("shared", f"It is {shared}, whose use of it is not counted here.")
