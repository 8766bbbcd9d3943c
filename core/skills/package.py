"""All the files of one skill."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.text.file_names import is_litter, is_printable, spelled_out
from trimtab.core.text.files import digest, read_bytes, read_text

MAX_DEPTH = 16
# Tools make these, and can make them again.
GENERATED = frozenset(
    {".git", ".venv", "venv", "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
)


class SupportFile(Struct, frozen=True):
    """A file beside SKILL.md. For a symlink, `data` is its target."""

    path: str
    data: bytes
    mode: int
    link: bool = False

    @property
    def text(self) -> str | None:
        try:
            return None if self.link or b"\0" in self.data else self.data.decode()
        except UnicodeDecodeError:
            return None


class SavedSkill(Struct, frozen=True):
    """A skill's files, SKILL.md among them, out of one of the host's backups."""

    where: str
    path: str
    files: tuple[SupportFile, ...]


class Package(Struct, frozen=True):
    skill: Skill
    text: str
    files: tuple[SupportFile, ...]
    generated: tuple[str, ...] = ()  # folders at its top that are left out of `files`

    @property
    def digest(self) -> str:
        listing = [(file.path, digest(file.data), file.link) for file in self.files]
        return _bound_to_root(self.skill, digest(ascii((self.text, listing)).encode()))


def skill_text(skill: Skill) -> str:
    path = skill.folder / SKILL_FILE
    text = read_text(path)
    if text is None:
        raise Unreadable(path, "no longer exists")
    return text


def load_package(skill: Skill) -> Package:
    generated = tuple(sorted(name for name in GENERATED if (skill.folder / name).is_dir()))
    return Package(skill, skill_text(skill), _support_files(skill), generated)


def _support_files(skill: Skill) -> tuple[SupportFile, ...]:
    files = tuple(_read_files(skill))
    if odd := next((file.path for file in files if not is_printable(file.path)), None):
        raise Unreadable(skill.folder / odd, "its name has unprintable characters; rename it")
    return files


def _read_files(skill: Skill) -> Iterator[SupportFile]:
    for name, status in list_files(skill.folder):
        path = skill.folder / name
        if stat.S_ISLNK(status.st_mode):
            yield SupportFile(name, os.fsencode(os.readlink(path)), 0o777, link=True)
        elif name != SKILL_FILE and (data := read_bytes(path)) is not None:
            yield SupportFile(name, data, stat.S_IMODE(status.st_mode) & 0o777)


def _bound_to_root(skill: Skill, content: str) -> str:
    """A proposal about a skill must not fit the same text at the same path in another root."""
    return digest(f"{skill.found_in.label} {content}".encode()) if skill.found_in.label else content


def text_digest(skill: Skill) -> str:
    """Like `text_hash`, but different in each root."""
    return _bound_to_root(skill, text_hash(skill))


def text_hash(skill: Skill) -> str:
    """The hash of SKILL.md alone, or an empty string if it is unreadable."""
    try:
        return digest(read_bytes(skill.folder / SKILL_FILE) or b"")
    except Unreadable:
        return ""


def folder_digest(skill: Skill) -> str:
    """A digest of every file, which works even if SKILL.md is unreadable."""
    files = [(file.path, digest(file.data), file.link) for file in _support_files(skill)]
    return digest(ascii((text_digest(skill), files)).encode())


def file_digests(skill: Skill) -> dict[str, str]:
    """Each file's hash. A symlink is hashed by its target, except SKILL.md, which is hashed by its text."""
    return {spelled_out(file.path): digest(file.data) for file in _read_files(skill)} | {SKILL_FILE: text_hash(skill)}


def list_files(folder: Path, prefix: str = "", litter: bool = False) -> Iterator[tuple[str, os.stat_result]]:
    """The files below a folder, by relative path, and without `litter` unless asked. Links are not followed."""
    if prefix.count("/") > MAX_DEPTH:
        raise Unreadable(folder, f"folders nested more than {MAX_DEPTH} deep")
    try:
        entries = [entry for entry in os.scandir(folder) if litter or not is_litter(entry.name)]
        found = [(entry.name, entry.stat(follow_symlinks=False)) for entry in entries]
    except OSError as error:
        raise Unreadable(folder, error.strerror or str(error)) from error
    for name, status in sorted(found):
        if not stat.S_ISDIR(status.st_mode):
            yield prefix + name, status
        elif name not in GENERATED:
            yield from list_files(folder / name, f"{prefix}{name}/", litter)
