"""The versions of a memory file that git has, from before Trimtab first looked."""

import io
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.shared.address import real
from trimtab.core.memory.formats import Document
from trimtab.core.text.files import MAX_TEXT_BYTES, decode
from trimtab.core.text.git import ask_git
from trimtab.core.workspace import Workspace

MOST_COMMITS = 200  # of each file


class Committed(Struct, frozen=True):
    commit: str
    at: datetime
    document: Document


@lru_cache(maxsize=64)
def committed_versions(workspace: Workspace, path: str) -> list[Committed]:
    """Oldest first. They are read once for each open home and never stored, since old commits may hold secrets."""
    file, target = real(workspace.host.places.locate(path)), workspace.host.layout.memory_paths[path]
    listing = ("rev-list", "--timestamp", "--first-parent", f"--max-count={MOST_COMMITS}", "HEAD", "--", file.name)
    commits = [line.split() for line in ask_git(file.parent, *listing).decode().splitlines()][::-1]
    wanted = "".join(f"{commit}:./{file.name}\n" for _, commit in commits).encode()
    contents = _objects(ask_git(file.parent, "cat-file", "--batch", given=wanted)) if commits else ()
    found = []
    for (seconds, commit), data in zip(commits, contents, strict=False):
        with suppress(Unreadable, ValueError, OverflowError):  # not text, or a date that no calendar has
            if data is not None and len(data) <= MAX_TEXT_BYTES:
                document = workspace.host.document(target, decode(data, path))
                found.append(Committed(commit, datetime.fromtimestamp(int(seconds), UTC), document))
    return found


def _objects(output: bytes) -> Iterator[bytes | None]:
    """Each object that `git cat-file --batch` printed, or None where a commit does not have the file."""
    stream = io.BytesIO(output)
    while heading := stream.readline().split():
        yield stream.read(int(heading[-1]) + 1)[:-1] if heading[-1].isdigit() else None
