"""The files of a home whose versions are recorded, and the paths that are watched."""

import os
import stat
from collections.abc import Sequence, Set
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.places import Places
from trimtab.core.hosts.base.roots import Root
from trimtab.core.hosts.shared.scan import ARCHIVE, Scanner
from trimtab.core.skills.package import GENERATED, list_files


class OwnFiles(Struct, frozen=True):
    places: Places
    roots: Sequence[Root]
    memory: Sequence[str]

    def learned(self) -> dict[str, os.stat_result]:
        """Raises OSError for a folder that cannot be listed, so that its files are not taken to be gone."""
        found: dict[str, os.stat_result] = {}
        for scan in (Scanner(root.walk).scan(root.folder) for root in self.roots):
            for error in scan.unlisted:
                raise error
            for skill in (one for one in scan.skills if not one.linked and one.path != "."):
                folder = self.places.stored(f"{skill.root}/{skill.path}")
                found |= {f"{folder}/{name}": status for name, status in list_files(Path(skill.root, skill.path))}
        for path in self.memory:
            with suppress(FileNotFoundError):
                found[path] = self.places.locate(path).stat()
        kinds = (stat.S_IFREG, stat.S_IFLNK)
        return {path: one for path, one in found.items() if stat.S_IFMT(one.st_mode) in kinds and _is_lasting(path)}

    def is_learned(self, path: str) -> bool:
        above = (self.places.home / self.places.spelled(path)).parents[1:]
        return path in self.memory or (_is_lasting(path) and any(root.folder in above for root in self.roots))


class Watch:
    """Of the folders above the `paths`, only in the `whole` ones does every file matter.

    The others are busy with databases, logs and the user's own work.
    """

    def __init__(self, paths: Sequence[Path], whole: Set[Path]) -> None:
        self._ways = {above for path in paths for above in (path, *path.parents)}
        self._busy = {way for way in self._ways if whole.isdisjoint((way, *way.parents))}
        self.folders = {str(next(filter(os.path.isdir, path.parents))) for path in paths}

    def concerns(self, path: Path) -> bool:
        return path in self._ways or not (path.parent in self._busy or path.name.endswith((".lock", ".tmp")))


def _is_lasting(path: str) -> bool:
    """Temporary files come and go in the middle of a write."""
    parts = path.split("/")
    return path.isprintable() and ARCHIVE not in parts and GENERATED.isdisjoint(parts) and ".tmp" not in parts[-1]
