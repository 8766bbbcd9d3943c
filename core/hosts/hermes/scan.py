"""Find the skill folders under a root as Hermes does, re-reading only the files that changed."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.hosts.hermes.layout import ARCHIVE, SUPPORT
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import GENERATED, MAX_DEPTH
from trimtab.core.text.files import plain, read_text

MAX_SKILLS = 50_000

_SKIPPED = GENERATED | {".github", ".hub", ".archive", "site-packages", ".tox", ".nox"}
_CATEGORY_FILE = "DESCRIPTION.md"


class Head(Struct, frozen=True):
    """What is kept of a SKILL.md between reads."""

    revision: tuple[int, ...]
    fields: dict[Any, Any]
    chars: int = 0
    fault: str | None = None


class Found(Struct, frozen=True, dict=True):
    root: str
    path: str
    real: str  # the folder, with links resolved
    linked: bool  # reached through a link, or its SKILL.md is one
    inside: str | None  # the path of a skill that holds it
    head: Head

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


def unsuffixed(folder_name: str) -> str:
    """An archived folder's name without the time that Hermes adds when the name is taken."""
    return re.sub(r"(?<=.)-\d{14}$", "", folder_name)


def is_scanned(folder_name: str) -> bool:
    return folder_name not in _SKIPPED


class Scanner:
    def __init__(self) -> None:
        self._heads: dict[str, Head] = {}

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
            return
        scan.folders.add(real)
        if _CATEGORY_FILE in entries and (about := self._head(entries[_CATEGORY_FILE].path).fields.get("description")):
            scan.categories[path or "general"] = str(about).strip().strip("'\"")
        is_skill = SKILL_FILE in entries
        if is_skill:
            file = entries[SKILL_FILE]
            if file.is_symlink():
                scan.folders.add(os.path.dirname(os.path.realpath(file.path)))
            scan.skills.append(
                Found(root, path or ".", real, linked or file.is_symlink(), inside, self._head(file.path))
            )
        for name, entry in entries.items():
            if name in _SKIPPED or name == SKILL_FILE:
                continue
            if is_skill and name in SUPPORT:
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

    def _head(self, path: str) -> Head:
        try:
            status = os.stat(path)
        except OSError as error:
            return Head((), {}, fault=error.strerror)
        revision = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        head = self._heads.get(path)
        if head is None or head.revision != revision:
            try:
                source = read_text(Path(path)) or ""
                text = parse_skill(source)
                head = Head(revision, text.fields, len(plain(source)), text.fault)
            except Unreadable as error:
                head = Head(revision, {}, fault=error.cause)
            self._heads[path] = head
        return head


def _link_fault(path: str, target: str, trail: tuple[str, ...]) -> str | None:
    if any(folder == target or folder.startswith(target.rstrip("/") + "/") for folder in trail):
        return "a link loop: it leads back to a folder that holds it. Hermes lists the skills there many times over"
    try:
        os.stat(path)
    except FileNotFoundError:
        return f"a broken link: {os.readlink(path)} does not exist"
    except OSError as error:
        return f"a link loop, or a link that cannot be followed: {error.strerror}"
    return None
