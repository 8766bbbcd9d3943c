"""Bring skills back from the archive."""

import posixpath
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from trimtab.core.changes.summary import path_of
from trimtab.core.curator.lifecycle import propose_for_each
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.intents import RestoreSkill, SkillIntent, SkillRef
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import MoveFolder
from trimtab.core.skills.lookup import matching, no_such_skill
from trimtab.core.skills.package import text_digest
from trimtab.core.workspace import Workspace


class Archive:
    """The archived skills. Trimtab's journal knows best where and when one came from, and then the host."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._workspace, self._snapshot = workspace, snapshot
        self.past = workspace.host.archive_records()
        self.skills = [skill for skill in snapshot.skills if not skill.live]
        places = workspace.host.places
        self._moves: dict[Path, tuple[Path, datetime]] = {
            places.home / places.spelled(step.to): (places.home / places.spelled(step.path), change.at)
            for change in workspace.history().changes
            if change.in_effect
            for step in change.steps
            if isinstance(step, MoveFolder)
        }

    def find(self, wanted: str) -> Skill:
        """By path, name or folder name. Of several copies, the newest. With none archived, the live skill."""
        found = matching(self.skills, wanted) or [
            s for s in self.skills if self.past.was_called(s, wanted) or self._came_from(s) == wanted
        ]
        if not found:
            if live := matching(self._snapshot.skills, wanted):
                return live[0]
            raise no_such_skill(self.skills, wanted, "archived skill", "trimtab curator list-archived")
        newest = self.newest(found)
        if len({skill.name for skill in found}) > 1 or sum(self._when(s) == self._when(newest) for s in found) > 1:
            paths = ", ".join(skill.path for skill in found)
            raise TrimtabError(f"{wanted!r} is ambiguous: {len(found)} archived skills match. Give a path: {paths}.")
        return newest

    def newest(self, copies: Iterable[Skill]) -> Skill:
        return max(copies, key=self._when)

    def archived_at(self, skill: Skill) -> datetime | None:
        return self._moves[skill.folder][1] if skill.folder in self._moves else self.past.archived_at(skill)

    def former_path(self, skill: Skill) -> str:
        return self._came_from(skill) or self.past.former_path(skill)

    def propose_restore(self, skills: Iterable[Skill], category: str | None = None) -> Proposal:
        chosen = {skill.path: skill for skill in skills}
        copies, inner = dict[str, list[str]](), list[Skill]()
        for skill in self.skills:
            copies.setdefault(skill.name, []).append(skill.path)

        def ask(skill: Skill) -> tuple[SkillIntent, str] | None:
            if skill.live:
                raise Refused(f"{skill.name} is not archived: it is live, at {skill.path}.")
            if any(str(above) in chosen for above in PurePosixPath(skill.path).parents):
                inner.append(skill)  # it comes back inside that one
                return None
            to = self.former_path(skill)
            if category is not None:
                name = posixpath.basename(to)
                to = posixpath.normpath(posixpath.join(skill.found_in.prefix, category.strip("/"), name))
                if outer := self._snapshot.around(to):
                    raise Refused(f"{outer.path} is a skill, not a category.")
            others = [path for path in copies[skill.name] if path != skill.path]
            staying = f" Other copies stay in the archive: {', '.join(others)}." if others else ""
            return RestoreSkill(SkillRef(skill.path, text_digest(skill)), to), f"From {skill.path} to {to}.{staying}"

        proposal = propose_for_each(self._workspace, self._snapshot, chosen.values(), "restore", ask)
        coming = tuple(f"{path_of(item.intent)}/" for item in proposal.items)
        left = (
            f"{skill.name} is inside a skill that stays archived."
            for skill in inner
            if not skill.path.startswith(coming)
        )
        return replace(proposal, skipped=(*proposal.skipped, *left))

    def _came_from(self, skill: Skill) -> str | None:
        move = self._moves.get(skill.folder)
        return move[0].relative_to(skill.root).as_posix() if move and move[0].is_relative_to(skill.root) else None

    def _when(self, skill: Skill) -> float:
        """A copy with no date took the plain name, so it came first."""
        dated = (
            self._moves[skill.folder][1] if skill.folder in self._moves else self.past.archived_at(skill, exactly=True)
        )
        return dated.timestamp() if dated else 0
