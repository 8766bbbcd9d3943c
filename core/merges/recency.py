"""Which of two skills was written later."""

from datetime import timedelta

from trimtab.core.domain.skills import Skill

_CLEARLY = timedelta(days=1)  # a copy or a checkout of a home writes all its files within moments


def is_newer(skill: Skill, other: Skill) -> bool:
    """By when its SKILL.md was last written or, if that does not tell them apart, by when it was created."""
    if skill.file.revision and other.file.revision:  # the last but one is the time of writing, in nanoseconds
        gap = timedelta(microseconds=(skill.file.revision[-2] - other.file.revision[-2]) // 1000)
        if abs(gap) >= _CLEARLY:
            return gap > timedelta()
    created, other_created = (each.usage.created if each.usage else None for each in (skill, other))
    return bool(created and other_created and created - other_created >= _CLEARLY)
