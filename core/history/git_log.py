"""The versions of a memory file that git has, from before Trimtab first looked."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.shared.address import real
from trimtab.core.memory.formats import Document
from trimtab.core.text.files import decode
from trimtab.core.text.git import ask_git
from trimtab.core.workspace import Workspace

_MOST_COMMITS = 200  # of each file
_LARGEST = 256 * 1024  # bytes of a version, since all of them are held at once


class Committed(Struct, frozen=True):
    commit: str
    at: datetime
    document: Document


@lru_cache(maxsize=64)
def committed_versions(workspace: Workspace, path: str) -> list[Committed]:
    """Oldest first. They are read once for each open home and never stored, since old commits may hold secrets."""
    file, target = real(workspace.host.places.locate(path)), workspace.host.layout.memory_paths[path]
    listing = ("rev-list", "--timestamp", "--first-parent", f"--max-count={_MOST_COMMITS}", "HEAD", "--", file.name)
    commits = [line.split() for line in ask_git(file.parent, *listing).decode().splitlines()][::-1]
    sizes = _ask_for(file, "--batch-check", [commit for _, commit in commits]).splitlines()
    commits = [row for row, size in zip(commits, sizes, strict=False) if _is_small(size)]
    contents = _objects(_ask_for(file, "--batch", [commit for _, commit in commits]))
    found = []
    for (seconds, commit), data in zip(commits, contents, strict=False):
        with suppress(Unreadable, ValueError, OverflowError):  # not text, or a date that no calendar has
            document = workspace.host.document(target, decode(data, path))
            found.append(Committed(commit, datetime.fromtimestamp(int(seconds), UTC), document))
    return found


def _ask_for(file: Path, mode: str, commits: Sequence[str]) -> bytes:
    wanted = "".join(f"{commit}:./{file.name}\n" for commit in commits)
    return ask_git(file.parent, "cat-file", mode, given=os.fsencode(wanted)) if commits else b""


def _is_small(heading: bytes) -> bool:
    """A heading is the object's name, kind and size, or else says that the commit does not have the file."""
    *_, kind, size = heading.split()
    return kind == b"blob" and int(size) <= _LARGEST


def _objects(output: bytes) -> Iterator[bytes]:
    stream = io.BytesIO(output)
    while heading := stream.readline().split():
        yield stream.read(int(heading[-1]) + 1)[:-1]
