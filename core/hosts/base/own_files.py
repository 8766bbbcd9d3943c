"""The files of a home whose versions are recorded, and the paths that are watched."""

import os
import stat
from collections.abc import Callable, Collection, Sequence, Set
from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.places import Places
from trimtab.core.hosts.shared.roots import Root
from trimtab.core.hosts.shared.scan import ARCHIVE, Scanner
from trimtab.core.skills.package import GENERATED, list_files
from trimtab.core.text.file_names import is_printable


class OwnFiles:
    """`roots` gives the operator's own folders of skills. Each reading of the home sets `watch` anew."""

    def __init__(self, places: Places, roots: Callable[[], list[Root]], memory: Collection[str], records: str) -> None:
        self._places, self._roots, self._memory, self._records = places, roots, memory, records
        self.watch = Watch([], set())

    def learned(self) -> dict[str, os.stat_result]:
        """Raises OSError for a folder that cannot be listed, so that its files are not taken to be gone."""
        files: dict[str, os.stat_result] = {}
        for scan in (Scanner().scan(root.folder, root.walk) for root in self._roots()):
            for error in scan.unlisted:
                raise error
            for skill in (found for found in scan.skills if not found.linked and found.path != "."):
                folder = self._places.stored(skill.key)
                files |= {f"{folder}/{name}": status for name, status in list_files(Path(skill.key))}
        for path in self._memory:
            with suppress(FileNotFoundError):
                files[path] = self._places.locate(path).stat()
        kinds = (stat.S_IFREG, stat.S_IFLNK)
        return {
            path: status for path, status in files.items() if stat.S_IFMT(status.st_mode) in kinds and _is_lasting(path)
        }

    def is_learned(self, path: str) -> bool:
        above = (self._places.home / self._places.spelled(path)).parents[1:]
        in_a_skill = path != self._records and _is_lasting(path) and any(root.folder in above for root in self._roots())
        return in_a_skill or path in self._memory

    def is_out_of_sight(self, path: str) -> bool:
        return False

    def is_usage_record(self, path: str) -> bool:
        return self.is_bookkeeping(path)

    def is_bookkeeping(self, path: str) -> bool:
        return path == self._records

    def affects_snapshot(self, path: Path) -> bool:
        return self.watch.concerns(path)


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
    return is_printable(path) and ARCHIVE not in parts and GENERATED.isdisjoint(parts) and ".tmp" not in parts[-1]
