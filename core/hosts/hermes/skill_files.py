"""Write, move and delete skill folders, within what Hermes's own tools accept."""

import os
import posixpath
import re
import stat
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePosixPath

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import CopiedFile, DataFile, LinkedFile, RemovedFile, SkillFile
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import DropFolder, MoveFolder
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.layout import SUPPORT
from trimtab.core.hosts.hermes.scan import is_scanned
from trimtab.core.journal.draft import Content, Draft
from trimtab.core.skills.checks import faults
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.merge import MAX_SKILL_CHARS

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
_MAX_DELETED = 2000  # files, each of which is kept as a blob


def at(path: str, file: str = "") -> str:
    """From a path under the skills root to one under the home."""
    return f"{layout.SKILLS}/{path}/{file}".rstrip("/")


def check_name(name: str, what: str = "skill") -> None:
    if not _NAME.fullmatch(name) or not is_scanned(name):
        raise Refused(f"{name!r} cannot name a Hermes {what}. Use up to 64 lowercase letters, digits and hyphens.")


def check_vacant(home: Path, path: str, draft: Draft) -> None:
    """A skill must land where nothing is, where Hermes looks, and not behind a link."""
    parts = PurePosixPath(path).parts
    if (
        not parts
        or not path.isprintable()
        or any(part.startswith(".") or part == "/" or not is_scanned(part) for part in parts)
    ):
        raise Refused(f"Hermes would not find a skill at {path!r}.")
    if draft.exists(at(path)):
        raise Refused(f"{at(path)} exists already, and is never overwritten.")
    for depth in range(1, len(parts)):
        above = home.joinpath(layout.SKILLS, *parts[:depth])
        if above.is_symlink() or (parts[depth] in SUPPORT and (above / SKILL_FILE).exists()):
            raise Refused(f"{'/'.join(parts[:depth])} is a link or a skill, so it cannot take {parts[-1]}.")


def write_files(draft: Draft, folder: str, files: Sequence[SkillFile], snapshot: Snapshot, strict: bool) -> None:
    for file in files:
        path = at(folder, file.path)
        if strict and file.path.endswith(f"/{SKILL_FILE}") and file.path.partition("/")[0] not in SUPPORT:
            raise Refused(f"{file.path} would be a skill of its own. Create that as one.")
        if isinstance(file, CopiedFile):
            source = draft.content(at(file.skill, file.source))
            if source is None:
                raise Refused(f"{at(file.skill, file.source)} is no longer there to be copied.")
            draft.put(path, Content(source.data, source.mode & 0o777))
        elif isinstance(file, LinkedFile):
            draft.put(path, Content(file.target.encode(), 0o777, link=True))
        elif isinstance(file, RemovedFile):
            if file.path == SKILL_FILE:
                raise Refused(f"A skill cannot do without its {SKILL_FILE}. Delete the skill instead.")
            draft.put(path, None, link=True)
            draft.folder(DropFolder(posixpath.dirname(path)))
        elif isinstance(file, DataFile):
            draft.put(path, Content(file.data, file.mode))
        elif file.path == SKILL_FILE:
            write_skill(draft, folder, file.text, snapshot, strict)
        else:
            draft.write(path, file.text, file.mode)


def write_skill(draft: Draft, folder: str, text: str, snapshot: Snapshot, strict: bool = False) -> None:
    """Unless `strict`, a fault that the file already has is let through."""
    path, parsed = at(folder, SKILL_FILE), parse_skill(text)
    found = draft.content(path)
    before = found.data.decode(errors="replace") if found else ""
    known = faults(parse_skill(before)) if found and not strict else []
    problems = [fault for fault in faults(parsed) if fault not in known]
    if len(text) > MAX_SKILL_CHARS >= len(before):
        problems.append(f"it is over {MAX_SKILL_CHARS:,} characters; put the new text in a reference file")
    if problems:
        raise Refused(f"{path} would not be a valid skill: {problems[0]}.")
    _check_identity(folder, str(parsed.fields.get("name", posixpath.basename(folder))), snapshot)
    draft.write(path, text)


def _check_identity(folder: str, name: str, snapshot: Snapshot) -> None:
    """A skill is renamed only to mend it or to end a clash: its record and its references go by its name."""
    skill = snapshot.own_skill(folder)
    if skill and skill.name == name:
        return
    if skill and not skill.problem and len(snapshot.named(skill.name)) == 1:
        raise Refused(f"{skill.name} must keep its name: its usage record and whatever refers to it go by that.")
    wanted = {name.casefold(), *([] if skill else [posixpath.basename(folder).casefold()])}
    for other in snapshot.skills:
        if other.live and other is not skill and wanted & {other.name.casefold(), other.folder.name.casefold()}:
            raise Refused(
                f"The name {name} is taken, by the skill at {other.path}. Names are unique across categories."
            )


def archive(draft: Draft, skill: Skill, now: datetime) -> None:
    """Named as Hermes names it, so that Hermes can restore it."""
    plain = path = at(layout.ARCHIVE, posixpath.basename(skill.path))
    while draft.exists(path):
        path = f"{plain}-{now.astimezone(UTC):%Y%m%d%H%M%S}"
        now += timedelta(seconds=1)
    draft.folder(MoveFolder(at(skill.path), path, skill.name))


def delete(draft: Draft, skill: Skill) -> None:
    """SKILL.md goes first, so that Hermes never lists half a skill. Emptied categories go last."""
    files, folders = [], []
    for folder, inner, names in os.walk(skill.folder, topdown=False):
        relative = os.path.relpath(folder, skill.root)
        links = [name for name in inner if os.path.islink(os.path.join(folder, name))]
        files += [f"{relative}/{name}" for name in sorted(names + links)]
        folders.append(relative)
    if len(files) > _MAX_DELETED or not all(map(str.isprintable, (*files, *folders))):
        raise Refused(f"{skill.name} has over {_MAX_DELETED:,} files, or unprintable names. Archive it instead.")
    for file in sorted(files, key=lambda file: file != f"{skill.path}/{SKILL_FILE}"):
        draft.put(at(file), None, link=True)
    for folder in (*folders, *map(str, PurePosixPath(skill.path).parents[:-1])):
        if stat.S_ISDIR(mode := Path(skill.root, folder).lstat().st_mode):
            draft.folder(DropFolder(at(folder), stat.S_IMODE(mode)))
