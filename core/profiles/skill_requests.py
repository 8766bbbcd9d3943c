"""Copy skills to other profiles, or make one edit in every copy that has the same text."""

import os
import posixpath
from collections.abc import Callable, Sequence
from functools import partial

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import DataFile, LinkedFile, RemovedFile, SkillFile, TextFile, WriteSkill
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.skills import EDITING, Origin, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.edits.skills import Opened, open_file
from trimtab.core.hosts.shared.address import real
from trimtab.core.profiles.batch import Request
from trimtab.core.profiles.siblings import Profile
from trimtab.core.profiles.skill_folders import Files, differing_paths, files_of
from trimtab.core.profiles.skills import SkillCopy
from trimtab.core.safety.secrets import has_secret
from trimtab.core.skills.package import SupportFile, folder_digest
from trimtab.core.text.file_names import caseless
from trimtab.core.text.files import MAX_TEXT_BYTES, MEGABYTE, plain, text_or_nothing
from trimtab.core.text.words import count

MAX_COPIED_FILES = 2000
MAX_COPIED_BYTES = 10 * MEGABYTE  # the journal holds all of it


def skill_copying(sources: Sequence[SkillCopy], targets: Sequence[Profile]) -> Request:
    """The files are read now, so every profile gets what was shown."""
    by_name = {source.skill.name.casefold(): source for source in sources}
    if len(by_name) < len({source.skill.key for source in sources}):
        raise Refused("Two of those skills have the same name. Copy only one of them.")
    planners = [partial(_copy, source, _files_to_copy(source)) for source in by_name.values()]
    what = count(len(planners), "skill") if planners[1:] else sources[0].skill.name
    return Request("copy", f"Copy {what} from {sources[0].profile}", planners, targets)


def skill_editing(opened: Opened, profiles: Sequence[Profile], edit: Callable[[Opened], Proposal]) -> Request:
    """For the profiles in which this file of the skill has the same text. `edit` makes the change to one copy."""
    source, file, text = opened.skill, opened.file, opened.text

    def holders(snapshot: Snapshot) -> list[Skill]:
        return [skill for skill in _namesakes(source, snapshot) if skill.live and _text_of(skill, file) == text]

    def plan(profile: Profile, snapshot: Snapshot) -> Item | None:
        if not (same := holders(snapshot)):
            raise Refused(f"{source.name} has changed there just now.")
        return next(iter(edit(open_file(_counterpart(source, same), file)).items), None)

    targets = [profile for profile in profiles if not profile.snapshot or holders(profile.snapshot)]
    return Request("edit", f"Edit {source.name} wherever it has this text", [plan], targets)


def _text_of(skill: Skill, file: str) -> str:
    return plain(text_or_nothing(skill.folder / file))


def _files_to_copy(source: SkillCopy) -> Files:
    name = source.skill.name
    if not source.skill.live:
        raise Refused(f"{name} is archived. Restore it before you copy it.")
    files = source.files()
    if len(files) > MAX_COPIED_FILES or sum(len(file.data) for file in files.values()) > MAX_COPIED_BYTES:
        limits = f"{MAX_COPIED_FILES:,} files or {MAX_COPIED_BYTES // MEGABYTE} MB"
        raise Refused(f"{name} is too large to copy: it has over {limits}.")
    for link in (file for file in files.values() if file.link):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(link.path), os.fsdecode(link.data)))
        leads_to = real(source.skill.folder / link.path)  # which may be through other links
        if target.split("/")[0] in ("", "..") or not leads_to.is_relative_to(real(source.skill.folder)):
            raise Refused(f"{name} cannot be copied: {link.path} is a link to something outside its folder.")
    return files


def _copy(source: SkillCopy, files: Files, profile: Profile, snapshot: Snapshot) -> Item | None:
    namesakes = _namesakes(source.skill, snapshot)
    if live := [skill for skill in namesakes if skill.live]:
        return _replacement(source, files, _counterpart(source.skill, live), snapshot)
    if namesakes:
        raise Refused(f"It has an archived copy of {source.skill.name}. Open that profile and restore it first.")
    reason = f"New here, with {count(len(files), 'file')} from {source.profile}."
    if source.skill.origin in (Origin.HUB, Origin.BUNDLED):
        reason += " The copy will not get the original's updates."
    if profile.shares_new_skills:
        reason += " It goes into a folder of skills that the other profiles read too."
    if inner := source.snapshot.inside(source.skill):
        reason += f" The skills inside its folder are not copied: {', '.join(skill.name for skill in inner)}."
    written = tuple(_written(file, None) for file in files.values())
    return Item(0, WriteSkill(source.skill.relative, None, written), "copy", reason)


def _replacement(source: SkillCopy, files: Files, theirs: Skill, snapshot: Snapshot) -> Item | None:
    digest, old = folder_digest(theirs), files_of(theirs, snapshot)
    if not (paths := differing_paths(old, files)):
        return None
    if why := theirs.barred(*EDITING):
        raise Refused(f"Its copy of {theirs.name} differs, but cannot be replaced: {why}.")
    if (found := snapshot.own_skill(theirs.path)) is None or found.key != theirs.key:
        raise Refused(f"It has two skills at {theirs.path}. Archive one of them first.")
    gone = [path for path in paths if path not in files]
    changed = [file for file in files.values() if file.path in paths]
    for file in changed:
        if file.path in old and (file.link or old[file.path].link):
            raise Refused(f"A link is not swapped for another file. Remove {theirs.path}/{file.path} there first.")
        if twin := next((path for path in gone if caseless(path) == caseless(file.path)), None):
            raise Refused(f"On some disks its {twin} and the new {file.path} are one file. Rename one of them first.")
    reason = f"Replaces the copy here with the one from {source.profile}."
    if gone:
        reason += f" This deletes {count(len(gone), 'file')} that only the copy here has."
    if unrunnable := [path for path, file in files.items() if path in old and file.mode & ~old[path].mode & 0o100]:
        reason += f" A file keeps its permissions, so these stay not executable: {', '.join(unrunnable)}."
    written = (*(_written(file, old.get(file.path)) for file in changed), *map(RemovedFile, gone))
    return Item(0, WriteSkill(theirs.path, digest, written), "replace", reason)


def _written(file: SupportFile, old: SupportFile | None) -> SkillFile:
    if file.link:
        return LinkedFile(file.path, os.fsdecode(file.data))
    if any(each.text is None or len(each.data) > MAX_TEXT_BYTES for each in (file, old or file)):
        if b"\0" not in file.data and has_secret(file.data.decode(errors="replace")):  # it could not be erased later
            raise Refused(f"{file.path} holds a secret, and is not plain UTF-8 text. Take the secret out first.")
        return DataFile(file.path, file.data, file.mode)
    return TextFile(file.path, file.data.decode(), file.mode)


def _namesakes(skill: Skill, snapshot: Snapshot) -> list[Skill]:
    return [other for other in snapshot.skills if other.name.casefold() == skill.name.casefold()]


def _counterpart(source: Skill, namesakes: Sequence[Skill]) -> Skill:
    """The only one, or else the one at the same path."""
    found = [skill for skill in namesakes if skill.relative == source.relative] or namesakes
    if found[1:]:
        paths = ", ".join(skill.path for skill in found)
        raise Refused(f"It has {len(found)} skills called {source.name}: {paths}. Archive all but one first.")
    return found[0]
