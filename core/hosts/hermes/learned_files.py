"""The files that hold what the agent has learned."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.walk import is_scanned
from trimtab.core.skills.package import GENERATED, MAX_DEPTH


def learned_files(home: Path) -> dict[str, os.stat_result]:
    """Raises OSError for a folder that cannot be listed, so that its files are not taken to be gone."""
    found = dict(_walk(str(home / layout.SKILLS), layout.SKILLS)) if (home / layout.SKILLS).is_dir() else {}
    for path in layout.MEMORY_FILES.values():
        with suppress(FileNotFoundError):
            found[path] = (home / path).stat()
    return {
        path: status for path, status in found.items() if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
    }


def is_learned(path: str) -> bool:
    root, *parts = path.split("/")
    if root != layout.SKILLS or len(parts) < 2:
        return path in layout.MEMORY_FILES.values()
    return not parts[0].startswith(".") and all(map(_counts, parts))


def _counts(name: str) -> bool:
    """Temporary files come and go in the middle of a write."""
    temporary = name.startswith(".") and ".tmp" in name
    return name.isprintable() and is_scanned(name) and name not in GENERATED and not temporary


def _walk(folder: str, path: str) -> Iterator[tuple[str, os.stat_result]]:
    top = path == layout.SKILLS
    with suppress(FileNotFoundError):
        for entry in list(os.scandir(folder)):
            if not _counts(entry.name) or (top and entry.name.startswith(".")):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path, f"{path}/{entry.name}") if path.count("/") <= MAX_DEPTH else ()
            elif not top:
                with suppress(FileNotFoundError):
                    yield f"{path}/{entry.name}", entry.stat(follow_symlinks=False)
