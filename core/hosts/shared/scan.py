"""Find the skill folders under a root, re-reading only the files that changed."""

import os
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.hosts.shared.headers import Header, head_of
from trimtab.core.skills.package import MAX_DEPTH

MAX_SKILLS = 50_000

ARCHIVE = ".archive"  # inside a root, where no host looks for skills


class Walk(Struct, frozen=True):
    """Where one host looks for skills."""

    enters: Callable[[str], bool]  # by a folder's name
    support: frozenset[str] | None = None  # the folders in a skill that it passes over. None: all of them
    depth: int | None = None
    category_file: str = ""  # describes the folder that it is in


class Found(Struct, frozen=True, dict=True):
    root: str
    path: str
    real: str  # the folder, with links resolved
    linked: bool  # reached through a link, or its SKILL.md is one
    inside: str | None  # the path of a skill that holds it
    head: Header

    @property
    def folder_name(self) -> str:
        return self.path.rpartition("/")[2]

    @cached_property
    def name(self) -> str:
        unnamed = unsuffixed(self.folder_name) if self.path.startswith(f"{ARCHIVE}/") else self.folder_name
        return str(self.head.fields.get("name", unnamed))


class Scan(Struct, frozen=True):
    skills: list[Found]
    categories: dict[str, str]  # their descriptions
    folders: set[str]
    faults: list[Unreadable]
    unlisted: list[OSError] = []  # the faults of folders, whose skills may well be there


def unsuffixed(folder_name: str) -> str:
    """An archived folder's name without the time that is added when the name is taken."""
    return re.sub(r"(?<=.)-\d{14}$", "", folder_name)


class Scanner:
    def __init__(self, walk: Walk) -> None:
        self._rules = walk

    def scan(self, root: Path, start: str = "") -> Scan:
        """The skills in `root/start`, in the order of their SKILL.md paths."""
        scan = Scan([], {}, set(), [])
        top = os.path.join(root, start)
        if os.path.isdir(top):
            self._walk(scan, str(root), start, (os.path.realpath(top),), False, None)
        elif os.path.lexists(top.rstrip("/")):
            scan.faults.append(Unreadable(top, "should be a folder"))
        scan.skills.sort(key=lambda found: f"{found.path}/{SKILL_FILE}")
        return scan

    def _walk(self, scan: Scan, root: str, path: str, trail: tuple[str, ...], linked: bool, inside: str | None) -> None:
        folder, real = os.path.join(root, path), trail[-1]
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except OSError as error:
            scan.faults.append(Unreadable(folder, error.strerror or str(error)))
            scan.unlisted.append(error)
            return
        scan.folders.add(real)
        rules, category = self._rules, entries.get(self._rules.category_file)
        if category and (about := head_of(category.path).fields.get("description")):
            scan.categories[path or "general"] = str(about).strip().strip("'\"")
        is_skill = SKILL_FILE in entries
        if is_skill:
            file = entries[SKILL_FILE]
            if file.is_symlink():
                scan.folders.add(os.path.dirname(os.path.realpath(file.path)))
            scan.skills.append(Found(root, path or ".", real, linked or file.is_symlink(), inside, head_of(file.path)))
        if (is_skill and rules.support is None) or len(trail) - 1 == rules.depth:
            return
        for name, entry in entries.items():
            if name == SKILL_FILE or not rules.enters(name) or (is_skill and name in (rules.support or ())):
                continue
            link = entry.is_symlink()
            if not (link or entry.is_dir()):
                continue
            target = os.path.realpath(entry.path) if link else f"{real}/{name}"
            if link and (fault := _link_fault(entry.path, target, trail)):
                scan.faults.append(Unreadable(entry.path, fault))
            elif len(trail) > MAX_DEPTH:
                scan.faults.append(Unreadable(entry.path, f"folders nested more than {MAX_DEPTH} deep are not read"))
            elif len(scan.skills) >= MAX_SKILLS:
                if not any(fault.path == root for fault in scan.faults):
                    scan.faults.append(Unreadable(root, f"more than {MAX_SKILLS:,} skills; the rest are not read"))
            elif not link or os.path.isdir(target):
                self._walk(
                    scan,
                    root,
                    f"{path}/{name}".lstrip("/"),
                    (*trail, target),
                    linked or link,
                    path if is_skill else inside,
                )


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
