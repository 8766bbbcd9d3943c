"""Read the backups that Hermes takes before a curator pass. Nothing is ever unpacked to disk."""

import posixpath
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.hosts.hermes import layout
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import GENERATED, SupportFile
from trimtab.core.text.file_names import has_litter, is_printable
from trimtab.core.text.files import MAX_DATA_BYTES


def backups(home: Path) -> list[Path]:
    """Newest first."""
    return sorted((file for file in (home / layout.BACKUPS).glob("*/skills.tar.gz") if file.is_file()), reverse=True)


def files_in(backup: Path, wanted: Callable[[str], bool]) -> Iterator[SupportFile]:
    """A damaged backup gives what comes before the damage. No more than 64 MB is read out of one."""
    room = MAX_DATA_BYTES
    read: dict[str, bytes] = {}
    with suppress(tarfile.TarError, OSError, EOFError, zlib.error), tarfile.open(backup, "r|gz") as archive:
        for member in archive:
            path = posixpath.normpath(member.name)
            if path.startswith(("/", "../")) or not is_printable(path) or has_litter(path) or not wanted(path):
                continue
            if member.issym():
                yield SupportFile(path, member.linkname.encode(errors="replace"), 0o777, link=True)
            elif member.isfile() and (room := room - member.size) >= 0 and (file := archive.extractfile(member)):
                read[path] = file.read()
                yield SupportFile(path, read[path], member.mode & 0o777)
            elif member.islnk() and (twin := posixpath.normpath(member.linkname)) in read:
                yield SupportFile(path, read[twin], member.mode & 0o777)


def live_paths(backup: Path) -> dict[str, str]:
    """Where each skill was, by its name."""
    paths = {}
    for file in files_in(backup, lambda path: path.endswith(f"/{SKILL_FILE}") and not path.startswith(".")):
        folder = posixpath.dirname(file.path)
        paths[str(parse_skill(file.text or "").fields.get("name", posixpath.basename(folder)))] = folder
    return paths


def folder_in(backup: Path, folder: str) -> list[SupportFile]:
    """With paths relative to the folder."""
    found = files_in(backup, lambda path: path.startswith(f"{folder}/") and not GENERATED & {*path.split("/")})
    return [SupportFile(file.path.removeprefix(f"{folder}/"), file.data, file.mode, file.link) for file in found]
