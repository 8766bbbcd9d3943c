"""Propose to repair dead links whose file is found elsewhere."""

import os
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path

from trimtab.core.changes.bulk_writes import Rewrite, propose_writes
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.intents import DataFile, SkillFile, TextFile
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.dead_links import LinkFinder, Repair
from trimtab.core.skills.links import Edit, Form, edited, lines_of
from trimtab.core.text.files import read_bytes
from trimtab.core.workspace import Workspace


def relinkable(snapshot: Snapshot) -> list[Skill]:
    """The skills whose links are repaired when none is named. One that cannot be read is left to `skills check`."""
    finder, found = LinkFinder(snapshot), []
    for skill in (skill for skill in snapshot.skills if skill.changeable):
        with suppress(Unreadable):
            if any(finder.repair(skill, dead) for dead in finder.dead_links(skill)):
                found.append(skill)
    return found


def propose_link_repairs(workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill]) -> Proposal:
    """One item for each skill that has a link to repair."""
    return propose_writes(workspace, snapshot, skills, "relink", partial(_plan, LinkFinder(snapshot)))


def _plan(finder: LinkFinder, skill: Skill) -> Rewrite | None:
    repairs = [repair for dead in finder.dead_links(skill) if (repair := finder.repair(skill, dead))]
    copies = {repair.copy: repair.found for repair in reversed(repairs) if repair.copy}
    repairs = [repair for repair in repairs if copies.get(repair.copy, repair.found) == repair.found]  # one file a path
    files: list[SkillFile] = [_copy(path, found.skill.folder / found.path) for path, found in copies.items()]
    for (file, source), run in groupby(repairs, lambda repair: (repair.dead.file, repair.dead.source)):
        text = "".join(edited(lines_of(source), (_edit(skill, repair) for repair in run)))
        if text != source:
            files.append(TextFile(file, text))
    return Rewrite(files, " ".join(dict.fromkeys(_reason(skill, repair) for repair in repairs))) if files else None


def _copy(path: str, source: Path) -> DataFile:
    """The proposal holds the bytes, so that what is applied is what was shown."""
    return DataFile(path, read_bytes(source) or b"", source.stat().st_mode & 0o777)


def _edit(skill: Skill, repair: Repair) -> Edit:
    """Hermes loads a file by its skill's name and a path inside that skill, so a link into another skill names it."""
    link, found = repair.dead.link, repair.found
    owner, path = (skill, repair.copy) if repair.copy else (found.skill, found.path)
    remark = "" if owner.key == skill.key else f" (in the `{owner.name}` skill)"
    if link.form is Form.MENTION:
        return Edit(link, path, remark)
    target = os.path.relpath(owner.folder / path, skill.folder / posixpath.dirname(repair.dead.file))
    target = re.sub(r"[ ()<>#%]", lambda match: f"%{ord(match[0]):02X}", target)
    return Edit(link, target + link.fragment, remark)


def _reason(skill: Skill, repair: Repair) -> str:
    wanted, found = repair.dead.link.path, repair.found
    if repair.copy:
        return f"{wanted} is copied from {found.skill.path}."
    return f"{wanted} is now {found.path}." if found.skill.key == skill.key else f"{wanted} is in {found.skill.name}."
