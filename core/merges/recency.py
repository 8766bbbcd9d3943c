"""Which of two skills was written later."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.steps import PutFile
from trimtab.core.workspace import Workspace

_CLEARLY = timedelta(days=1)  # a copy or a checkout of a home writes all its files within moments
_WHILE_APPLYING = timedelta(minutes=10)
_AUTHORING = frozenset({"create", "edit", "patch", "drift", "review"})  # the changes that give a skill new content


def without_false_dates(workspace: Workspace, skills: Sequence[Skill]) -> list[Skill]:
    """A file that Trimtab only rearranged, as with a new description, has lost the time when its text was written."""
    authoring = _AUTHORING | {workspace.host.name}
    rearranged = [
        (workspace.host.places.locate(step.path), change.at)
        for change in workspace.history().changes
        if change.source not in authoring
        for step in change.steps
        if isinstance(step, PutFile) and step.path.endswith(SKILL_FILE)
    ]

    def is_false(skill: Skill) -> bool:
        times = (at for path, at in rearranged if path == skill.folder / SKILL_FILE and skill.file.revision)
        return any(
            abs(timedelta(seconds=skill.file.revision[-2] / 1e9 - at.timestamp())) < _WHILE_APPLYING for at in times
        )

    return [replace(skill, file=replace(skill.file, revision=())) if is_false(skill) else skill for skill in skills]


def is_newer(skill: Skill, other: Skill) -> bool:
    """By when its SKILL.md was last written or, if that does not tell them apart, by when it was created."""
    if skill.file.revision and other.file.revision:  # the last but one is the time of writing, in nanoseconds
        gap = timedelta(microseconds=(skill.file.revision[-2] - other.file.revision[-2]) // 1000)
        if abs(gap) >= _CLEARLY:
            return gap > timedelta()
    created, other_created = (each.usage.created if each.usage else None for each in (skill, other))
    return bool(created and other_created and created - other_created >= _CLEARLY)
