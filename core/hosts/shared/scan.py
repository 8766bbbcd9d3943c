"""Find the skill folders under a root, re-reading only the files that changed."""

import os
import re
from collections.abc import Callable, Mapping, Set
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.hosts.shared.frontmatter_cache import Header, read_header
from trimtab.core.skills.package import MAX_DEPTH

MAX_SKILLS = 50_000

ARCHIVE = ".archive"  # inside a root, where no host looks for skills


class WalkRules(Struct, frozen=True):
    """Where one host looks for skills."""

    enters: Callable[[str], bool]  # by a folder's name
    support: frozenset[str] | None = None  # the folders in a skill that it passes over. None: all of them
    depth: int | None = None
    category_file: str = ""  # describes the folder that it is in


class SkillFolder(Struct, frozen=True):
    root: str
    path: str
    key: str  # the two together
    real: str  # the folder, with links resolved
    linked: bool  # reached through a link, or its SKILL.md is one
    inside: str | None  # the path of a skill that holds it
    header: Header

    @property
    def folder_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def name(self) -> str:
        if "name" in self.header.fields:
            return str(self.header.fields["name"])
        return unsuffixed(self.folder_name) if self.path.startswith(f"{ARCHIVE}/") else self.folder_name

    @property
    def description(self) -> str:
        return str(self.header.fields.get("description") or "").strip()


class Scan(Struct, frozen=True):
    skills: list[SkillFolder] = []
    categories: dict[str, str] = {}  # their descriptions
    folders: set[str] = set()  # with links resolved
    links: set[str] = set()  # the links that were met, and the files that a linked SKILL.md leads to
    faults: list[Unreadable] = []
    unlisted: list[OSError] = []  # the faults of folders, whose skills may well be there


def unsuffixed(folder_name: str) -> str:
    """An archived folder's name without the time that is added when the name is taken."""
    return re.sub(r"(?<=.)-\d{14}$", "", folder_name)


class Scanner:
    """Makes the scans of one snapshot. Given the `earlier` ones, it reads only the `changed` paths where it can."""

    def __init__(self, earlier: Mapping[str, Scan] | None = None, changed: Set[str] = frozenset()) -> None:
        self._earlier, self._changed = earlier or {}, changed
        self.scans: dict[str, Scan] = {}  # by the folder that was scanned

    def scan(self, root: Path, rules: WalkRules, start: str = "") -> Scan:
        """The skills in `root/start`, in the order of their SKILL.md paths."""
        top = os.path.join(root, start)
        real, earlier = os.path.realpath(top), self._earlier.get(top)
        if earlier and real in earlier.folders and (scan := _with_edits(earlier, rules, self._changed)):
            self.scans[top] = scan
            return scan
        self.scans[top] = scan = Scan()
        if os.path.isdir(top):
            _walk(scan, rules, str(root), start, (real,), False, None)
        elif os.path.lexists(top.rstrip("/")):
            scan.faults.append(Unreadable(top, "should be a folder"))
        scan.skills.sort(key=lambda found: f"{found.path}/{SKILL_FILE}")
        return scan


def _with_edits(scan: Scan, rules: WalkRules, changed: Set[str]) -> Scan | None:
    """The scan with its edited skills read again. None if a skill, a folder or a link may have come or gone."""
    edited = set()
    for path in changed:
        folder, name = os.path.split(path)
        if scan.faults or path in scan.links or path in scan.folders:
            return None
        if folder not in scan.folders:
            continue
        if os.path.islink(path) or os.path.isdir(path) or name == rules.category_file:
            return None
        if name == SKILL_FILE:
            edited.add(folder)
    skills = [
        replace(found, header=read_header(f"{found.key}/{SKILL_FILE}")) if found.real in edited else found
        for found in scan.skills
    ]
    still_there = {found.real for found in skills if found.real in edited and found.header.revision}
    return replace(scan, skills=skills) if still_there == edited else None


def _walk(
    scan: Scan, rules: WalkRules, root: str, path: str, trail: tuple[str, ...], linked: bool, inside: str | None
) -> None:
    """`trail` has the folders from the top down to this one, with links resolved."""
    folder, real = f"{root}/{path}", trail[-1]
    try:
        entries = {entry.name: entry for entry in os.scandir(folder)}
    except OSError as error:
        scan.faults.append(Unreadable(folder, error.strerror or str(error)))
        scan.unlisted.append(error)
        return
    scan.folders.add(real)
    if (category := entries.get(rules.category_file)) and (
        about := read_header(category.path).fields.get("description")
    ):
        scan.categories[path or "general"] = str(about).strip().strip("'\"")
    if file := entries.pop(SKILL_FILE, None):
        if is_link := file.is_symlink():
            scan.folders.add(os.path.dirname(target := os.path.realpath(file.path)))
            scan.links.update((f"{real}/{SKILL_FILE}", target))
        key = folder if path else f"{root}/."
        scan.skills.append(SkillFolder(root, path or ".", key, real, linked or is_link, inside, read_header(file.path)))
    if (file and rules.support is None) or len(trail) - 1 == rules.depth:
        return
    for name, entry in entries.items():
        if (file and name in (rules.support or ())) or not rules.enters(name):
            continue
        target = f"{real}/{name}"
        if is_link := entry.is_symlink():
            scan.links.add(target)
            target = os.path.realpath(entry.path)
        elif not entry.is_dir():
            continue
        if is_link and (fault := _link_fault(entry.path, target, trail)):
            scan.faults.append(Unreadable(entry.path, fault))
        elif len(trail) > MAX_DEPTH:
            scan.faults.append(Unreadable(entry.path, f"folders nested more than {MAX_DEPTH} deep are not read"))
        elif len(scan.skills) >= MAX_SKILLS:
            if not any(fault.path == root for fault in scan.faults):
                scan.faults.append(Unreadable(root, f"more than {MAX_SKILLS:,} skills; the rest are not read"))
        elif not is_link or os.path.isdir(target):
            below = f"{path}/{name}" if path else name
            _walk(scan, rules, root, below, (*trail, target), linked or is_link, path if file else inside)


def _link_fault(path: str, target: str, trail: tuple[str, ...]) -> str | None:
    if any(folder == target or folder.startswith(target.rstrip("/") + "/") for folder in trail):
        return "a link loop: it leads back to a folder that holds it. Its skills may be listed many times over"
    try:
        os.stat(path)
    except FileNotFoundError:
        return f"a broken link: {os.readlink(path)} does not exist"
    except OSError as error:
        return f"a link loop, or a link that cannot be followed: {error.strerror}"
    return None
