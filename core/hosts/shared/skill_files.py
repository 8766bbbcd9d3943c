"""Write, archive and delete skill folders."""

import os
import posixpath
import stat
from collections.abc import Callable, Sequence
from datetime import UTC, timedelta
from pathlib import Path, PurePosixPath

from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import (
    AddEntry,
    CopiedFile,
    DataFile,
    Destination,
    Holder,
    LinkedFile,
    MergeSkills,
    MoveEntry,
    Place,
    Reference,
    RemovedFile,
    SkillFile,
)
from trimtab.core.domain.places import Places
from trimtab.core.domain.skills import SKILL_FILE, SUPPORT, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import DropFolder, MoveFolder
from trimtab.core.hosts.shared.scan import ARCHIVE
from trimtab.core.journal.draft import Content, Draft
from trimtab.core.skills import from_memory
from trimtab.core.skills.checks import faults
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import list_files
from trimtab.core.skills.redirects import Redirects
from trimtab.core.skills.umbrella import place_in_umbrella
from trimtab.core.text.file_names import FINDER_ICON, is_printable

_MAX_DELETED = 2000  # files, each of which is kept as a blob


class SkillFiles:
    """New skills go into `root`. `too_long` says why the host would not take a SKILL.md of this size."""

    def __init__(
        self, draft: Draft, snapshot: Snapshot, places: Places, root: str, too_long: Callable[[str], str | None]
    ) -> None:
        self._draft, self._snapshot, self.places, self._root, self._too_long = draft, snapshot, places, root, too_long
        self._planned: dict[str, Skill] = {}

    def plan(self, skill: Skill) -> None:
        """Make known a skill that this change creates, which may be in another folder of skills than `root`."""
        self._planned[skill.path] = skill

    def at(self, path: str, file: str = "") -> str:
        """From a skill's path to a stored one."""
        skill = self._planned.get(path) or self._snapshot.skill_at(path)
        folder = self.places.stored(skill.key) if skill and skill.origin.owned else f"{self._root}/{path}"
        return f"{folder.removeprefix('./')}/{file}".rstrip("/")

    def skill(self, path: str) -> Skill:
        if (skill := self._planned.get(path) or self._snapshot.skill_at(path)) is None:
            raise Outdated(f"there is no skill at {path}.")
        return skill

    def write(self, folder: str, files: Sequence[SkillFile], strict: bool) -> None:
        draft = self._draft
        for file in files:
            path = self.at(folder, file.path)
            if strict and file.path.endswith(f"/{SKILL_FILE}") and file.path.partition("/")[0] not in SUPPORT:
                raise Refused(f"{file.path} would be a skill of its own. Create that as one.")
            if isinstance(file, CopiedFile):
                if (source := draft.content(self.at(file.skill, file.source))) is None:
                    raise Refused(f"{self.at(file.skill, file.source)} is no longer there to be copied.")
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
                self._write_skill(folder, file.text, strict, file.mode)
            else:
                draft.write(path, file.text, file.mode)

    def gather(self, merge: MergeSkills) -> None:
        """Write an umbrella. Its members' text only moves, and so do the descriptions that its SKILL.md quotes."""
        umbrella, texts = merge.survivor.path, []
        self.write(umbrella, merge.files, strict=False)
        for member in (self.skill(ref.path) for ref in merge.absorbed):
            for name, status in list_files(member.folder):
                if stat.S_ISREG(status.st_mode) and (found := self._draft.original(self.at(member.path, name))):
                    place = place_in_umbrella(merge.renamed[member.path][SKILL_FILE], name)
                    self._draft.carry(self.at(umbrella, place), found.data)
            fields = parse_skill(self._draft.text(self.at(member.path, SKILL_FILE)) or "").fields
            texts.append(" ".join(f"{member.name}: {member.description} {fields.get('when_to_use') or ''}".split()))
        self._draft.carry(self.at(umbrella, SKILL_FILE), "\n".join(texts).encode(errors="replace"))

    def receive(self, intent: MoveEntry | AddEntry, destination: Destination, category: str = "") -> None:
        """Put a memory entry into a skill. A new one goes under `category`."""
        from trimtab.core.memory.destinations import about, taken_names, title_of  # the trim rules are slow to compile

        text = self._snapshot.file(intent.entry.target).standalone(intent.entry.text)
        text, described = (intent.carried or text, intent.about) if isinstance(intent, MoveEntry) else (text, "")
        folder = name = destination.name
        if destination.place is Place.NEW_SKILL:
            place = self.at(folder := f"{category}{name}")
            if name in taken_names(self._snapshot) or (self._draft.exists(place) and not self._draft.touches(place)):
                raise Outdated(f"There is already a skill or folder called {name}. Pick another name.")
        begun, title = self._draft.text(self.at(folder, SKILL_FILE)), title_of(text)
        if begun:
            body = from_memory.with_section(begun, title, text)
        else:
            body = from_memory.new_skill(name, title, described or about(text), text)
        self._write_skill(folder, body, strict=False)

    def redirect(self, references: Sequence[Reference], redirects: Redirects) -> None:
        """Rewrite the skills that point at those which are leaving."""
        held = ((ref.where, ref.part) for ref in references if ref.holder is Holder.SKILL and ref.left is None)
        for where, part in dict.fromkeys(held):
            holder, path = self._snapshot.own_skill(where), self.at(where, part)
            if (text := self._draft.text(path)) is not None and holder:
                self._draft.write(path, redirects.in_skill(text, holder, part).text)

    def archive(self, skill: Skill) -> str:
        """Named as Hermes names it, so that Hermes can restore it. Returns where it goes."""
        path = self._place_in_archive(skill, dated=False)
        self._draft.folder(MoveFolder(self.places.stored(skill.key), path, skill.name))
        return path

    def archive_copy(self, skill: Skill) -> str:
        """Copy a skill that stays live, as it is on disk. Returns where the copy goes.

        The name is always dated, since Hermes would restore a folder with the plain name before any later one.
        """
        path = self._place_in_archive(skill, dated=True)
        for name, status in sorted(list_files(skill.folder), key=lambda file: file[0] == SKILL_FILE):
            if found := self._draft.original(self.at(skill.path, name), stat.S_ISLNK(status.st_mode)):
                self._draft.put(f"{path}/{name}", Content(found.data, found.mode & 0o777, found.link))
                self._draft.carry(f"{path}/{name}", found.data)
        return path

    def delete(self, skill: Skill) -> None:
        """SKILL.md goes first, so that the agent never lists half a skill. Emptied categories go last."""
        files, folders = [], []
        for folder, inner, names in os.walk(skill.folder, topdown=False):
            links = [name for name in inner if os.path.islink(os.path.join(folder, name))]
            files += [f"{folder}/{name}" for name in sorted(names + links)]
            folders.append(folder)
        parts = (name for path in (*files, *folders) for name in self.places.stored(path).split("/"))
        if len(files) > _MAX_DELETED or not all(is_printable(name) or name == FINDER_ICON for name in parts):
            raise Refused(f"{skill.name} has over {_MAX_DELETED:,} files, or unprintable names. Archive it instead.")
        for file in sorted(files, key=lambda file: file != f"{skill.key}/{SKILL_FILE}"):
            self._draft.put(self.places.stored(file), None, link=True)
        categories = PurePosixPath(skill.relative).parents[:-1]
        for folder in (*folders, *(f"{skill.base}/{category}" for category in categories)):
            if stat.S_ISDIR(mode := Path(folder).lstat().st_mode):
                self._draft.folder(DropFolder(self.places.stored(folder), stat.S_IMODE(mode)))

    def _place_in_archive(self, skill: Skill, dated: bool) -> str:
        plain = path = self.places.stored(f"{skill.base}/{ARCHIVE}/{posixpath.basename(skill.path)}")
        now = self._snapshot.taken
        while (dated and path == plain) or self._draft.exists(path) or (path != plain and self._draft.touches(path)):
            path = f"{plain}-{now.astimezone(UTC):%Y%m%d%H%M%S}"
            now += timedelta(seconds=1)
        return path

    def _write_skill(self, folder: str, text: str, strict: bool, mode: int = 0o644) -> None:
        """Unless `strict`, a fault that the file already has is let through. So is one that its host does not mind."""
        path, parsed, skill = self.at(folder, SKILL_FILE), parse_skill(text), self._snapshot.own_skill(folder)
        found = self._draft.content(path)
        before = found.data.decode(errors="replace") if found else ""
        tolerant = not strict or (skill and not self._snapshot.rules.needs_frontmatter)
        known = faults(parse_skill(before)) if found and tolerant else []
        problems = [fault for fault in faults(parsed) if fault not in known]
        if (limit := self._too_long(text)) and not self._too_long(before):
            problems.append(f"it is over {limit}; put the new text in a reference file")
        if problems:
            raise Refused(f"{path} would not be a valid skill: {problems[0]}.")
        name = parsed.fields.get("name")
        if not (
            skill and not self._snapshot.rules.needs_frontmatter and name == parse_skill(before).fields.get("name")
        ):
            self._check_identity(folder, posixpath.basename(folder) if name is None else str(name))
        self._draft.write(path, text, mode)

    def _check_identity(self, folder: str, name: str) -> None:
        """A skill is renamed only to mend it or to end a clash: its record and its references go by its name."""
        snapshot, skill = self._snapshot, self._snapshot.own_skill(folder)
        if skill and skill.name == name:
            return
        if skill and not skill.file.problem and len(snapshot.named(skill.name)) == 1:
            raise Refused(f"{skill.name} must keep its name: its usage record and whatever refers to it go by that.")
        wanted = {name.casefold(), *([] if skill else [posixpath.basename(folder).casefold()])}
        for other in snapshot.skills:
            if other.live and other is not skill and wanted & {other.name.casefold(), other.folder.name.casefold()}:
                raise Refused(
                    f"The name {name} is taken, by the skill at {other.path}. Names are unique across categories."
                )
