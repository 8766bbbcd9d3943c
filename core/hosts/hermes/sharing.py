"""The skills that another profile reaches too, whose use there this home's records know nothing of."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config import read_config
from trimtab.core.hosts.hermes.jobs import parse_jobs
from trimtab.core.hosts.hermes.scan import is_scanned
from trimtab.core.skills.package import MAX_DEPTH
from trimtab.core.text.files import MAX_DATA_BYTES, read_text


def profile_name(home: Path) -> str:
    return home.name if home.parent.name == "profiles" else "default"


class Sharing:
    """Another profile reaches its own skills folder, its external folders, and wherever its links and jobs lead."""

    def __init__(self, home: Path) -> None:
        root = home.parents[1] if home.parent.name == "profiles" else home
        self._reached: dict[str, str] = {}
        self._entered: dict[str, str] = {}  # the folders that hold something reached
        for other in (root, *sorted(root.glob("profiles/*/"))):
            if other.resolve() == home:
                continue
            folders = (other / layout.SKILLS, *read_config(other, []).external_dirs)
            links = [*_link_targets(str(other / layout.SKILLS)), *_job_paths(other)]
            self._reached |= dict.fromkeys([*map(os.path.realpath, folders), *links], profile_name(other))
            self._entered |= {str(above): profile_name(other) for link in links for above in Path(link).parents}

    def profile_sharing(self, real_folder: str) -> str | None:
        if not self._reached:
            return None
        around = (self._reached.get(str(above)) for above in (real_folder, *Path(real_folder).parents))
        return next(filter(None, around), self._entered.get(real_folder))


def _link_targets(folder: str, depth: int = 0) -> Iterator[str]:
    with suppress(OSError):  # what that profile cannot read, it cannot use
        for entry in list(os.scandir(folder)):
            if entry.is_symlink():
                yield os.path.realpath(entry.path)
            elif entry.is_dir() and is_scanned(entry.name) and depth < MAX_DEPTH:
                yield from _link_targets(entry.path, depth + 1)


def _job_paths(home: Path) -> Iterator[str]:
    with suppress(Unreadable):
        for job in parse_jobs(read_text(home / layout.JOBS, MAX_DATA_BYTES) or "[]", home):
            for path in re.findall(r"(?<![\w.}/])(?:~|\$HOME)?/[\w./-]*", job.words):
                if "/skills/" in path.rstrip("/"):
                    yield os.path.realpath(os.path.expanduser(path.replace("$HOME", "~")))
