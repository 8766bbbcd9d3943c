"""The last use of skills that the host has no record of, out of its transcripts."""

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.workspace import Workspace


def with_last_uses(workspace: Workspace, snapshot: Snapshot) -> Snapshot:
    if all(skill.usage for skill in snapshot.skills):
        return snapshot
    try:
        uses = workspace.host.transcripts.last_uses()
    except Unreadable as error:
        return replace(snapshot, problems=(*snapshot.problems, Problem(error.path, error.cause)))

    def seen(skill: Skill) -> Skill:
        names = () if skill.usage else (skill.name, skill.path, skill.path.rpartition("/")[2])
        times = [uses[name] for name in names if name in uses]
        return replace(skill, last_seen=max(times)) if times else skill

    return replace(snapshot, skills=tuple(map(seen, snapshot.skills))) if uses else snapshot
