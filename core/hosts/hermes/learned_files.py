"""Which files of a Hermes home hold what the agent has learned, and which hold its records."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.places import Places
from trimtab.core.domain.skills import SUPPORT
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.shared.scan import WalkRules
from trimtab.core.skills.package import GENERATED, MAX_DEPTH
from trimtab.core.text.file_names import is_litter, is_printable

_TOP_LEVEL = frozenset(
    {path.partition("/")[0] for path in layout.READ_FILES}
    | {".env", "pending", layout.BUNDLES, layout.STATE, layout.HOOK_CONSENT}
)
_SKIPPED = GENERATED | {".github", ".hub", ".archive", "site-packages", ".tox", ".nox"}


class HermesFiles:
    def __init__(self, places: Places, second_root: str | None) -> None:
        """`second_root` is the stored path of `skills.create_dir`."""
        self._home, self._places, self._second = places.home, places, second_root

    def learned(self) -> dict[str, os.stat_result]:
        """Raises OSError for a folder that cannot be listed, so that its files are not taken to be gone."""
        skills = self._home / layout.SKILLS
        found = dict(_walk(str(skills), layout.SKILLS)) if skills.is_dir() else {}
        if self._second and (folder := self._places.locate(self._second)).is_dir():
            inside = _walk(str(folder), layout.SKILLS)
            found |= {self._second + path.removeprefix(layout.SKILLS): status for path, status in inside}
        for path in layout.MEMORY_FILES.values():
            with suppress(FileNotFoundError):
                found[path] = (self._home / path).stat()
        kinds = (stat.S_IFREG, stat.S_IFLNK)
        return {path: status for path, status in found.items() if stat.S_IFMT(status.st_mode) in kinds}

    def is_learned(self, path: str) -> bool:
        if self._second and path.startswith(f"{self._second}/"):
            path = layout.SKILLS + path.removeprefix(self._second)
        return is_learned(path)

    def is_out_of_sight(self, path: str) -> bool:
        """A second folder of skills is known only while the config can be read and the folder is there."""
        roots = tuple(f"{root}/" for root in (layout.SKILLS, self._second) if root)
        return not path.startswith(roots) and path not in layout.MEMORY_FILES.values()

    def is_usage_record(self, path: str) -> bool:
        return path in (layout.USAGE, layout.CURATOR_STATE, layout.SUPPRESSED)

    def is_bookkeeping(self, path: str) -> bool:
        return self.is_usage_record(path) or path == layout.JOBS or path.rpartition("/")[0] in layout.PENDING.values()

    def affects_snapshot(self, path: Path) -> bool:
        """The top of a live home is busy with databases and logs."""
        return path.name in _TOP_LEVEL if path.parent == self._home else not path.name.endswith((".lock", ".tmp"))


def is_learned(path: str) -> bool:
    root, *parts = path.split("/")
    if root != layout.SKILLS or len(parts) < 2:
        return path in layout.MEMORY_FILES.values()
    return not parts[0].startswith(".") and all(map(_counts, parts))


def _counts(name: str) -> bool:
    """Temporary files come and go in the middle of a write."""
    temporary = name.startswith(".") and ".tmp" in name
    return is_printable(name) and is_scanned(name) and not (temporary or is_litter(name))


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


def is_scanned(folder_name: str) -> bool:
    return folder_name not in _SKIPPED


WALK = WalkRules(is_scanned, SUPPORT, category_file="DESCRIPTION.md")
