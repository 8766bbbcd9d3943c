"""Where else a secret is: in the agent's other files, in other profiles, and in git."""

import gzip
import os
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.homes import known_homes
from trimtab.core.skills.package import GENERATED
from trimtab.core.text.git import ask_git
from trimtab.core.workspace import Workspace

_CHUNK = 8 * 1024 * 1024
_GZIP, _PACKED = (".gz", ".tgz"), (".zip", ".zst", ".xz", ".bz2", ".7z")
_SKIPPED = GENERATED - {"__pycache__"}  # a compiled script has its strings


class Traces(Struct, frozen=True):
    files: dict[str, list[Path]]  # by the secret's id
    unsearched: list[Path]  # packed or unreadable


def other_profiles(workspace: Workspace) -> list[Workspace]:
    """One that cannot be opened is left out. Its files are searched all the same, if they are inside this home."""
    found, host = [], workspace.host
    for known in known_homes(host.name, host.home):
        with suppress(TrimtabError):
            found += [] if known.leads_to(workspace) else [known.open(workspace.read_only)]
    return found


def traces(workspaces: Sequence[Workspace], spellings: Mapping[str, Collection[str]]) -> Traces:
    """Search every file of these homes, apart from Trimtab's own folders."""
    roots = {root for each in workspaces for root in (each.host.home, *each.host.places.mounts.values())}
    skipped = {each.state.path for each in workspaces} | roots
    values = [(value, secret) for secret in spellings for value in spellings[secret]]
    needles = {value.encode(code, "replace"): secret for value, secret in values for code in ("utf-8", "utf-16-le")}
    found = Traces({secret: [] for secret in spellings}, [])
    for file in (file for root in sorted(roots) for file in _walk(root, skipped, found.unsearched)):
        try:
            for secret in {needles[needle] for needle in _held_by(file, needles)}:
                found.files[secret].append(file)
        except (OSError, EOFError, zlib.error):
            found.unsearched.append(file)
    return found


def tracked_by_git(files: Sequence[Path]) -> list[Path]:
    """Those that a repository tracks. Without git, none is known to be."""
    tracked = []
    for folder in dict.fromkeys(file.parent for file in files):
        names = [file.name for file in files if file.parent == folder]
        listed = ask_git(folder, "ls-files", "-z", "--", *names)
        tracked += [folder / os.fsdecode(name) for name in listed.split(b"\0") if name]
    return tracked


def _walk(root: Path, skipped: Collection[Path], unsearched: list[Path]) -> Iterator[Path]:
    for folder, inner, names in os.walk(root, onerror=lambda error: unsearched.append(Path(error.filename))):
        inner[:] = sorted(name for name in inner if name not in _SKIPPED and Path(folder, name) not in skipped)
        for file in (Path(folder, name) for name in sorted(names)):
            if file.suffix in _PACKED:
                unsearched.append(file)
            else:
                yield file


def _held_by(file: Path, needles: Collection[bytes]) -> set[bytes]:
    """In its name or its contents."""
    found, carried, overlap = set[bytes](), os.fsencode(file.name), max(map(len, needles))
    found.update(needle for needle in needles if needle in carried)
    if os.path.isfile(file):
        with gzip.open(file) if file.suffix in _GZIP else open(file, "rb") as stream:
            while chunk := stream.read(_CHUNK):
                carried = carried[-overlap:] + chunk
                found.update(needle for needle in needles if needle in carried)
    return found
