"""Claude Code's own count of each skill's uses. It can stall, so it is evidence of use and never of disuse."""

from functools import lru_cache
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.base.logs import time_of
from trimtab.core.hosts.base.records import Used
from trimtab.core.hosts.claude_code.settings import read_object
from trimtab.core.text.files import mapping

_FILE = ".claude.json"


def read_counter(home: Path, problems: list[Problem]) -> dict[str, Used]:
    file = home.with_name(_FILE) if home.name == ".claude" and not (home / _FILE).exists() else home / _FILE
    try:
        return _read(file, (status := file.stat()).st_size, status.st_mtime_ns) if file.exists() else {}
    except Unreadable as error:
        problems.append(Problem(error.path, error.cause))
        return {}


@lru_cache(maxsize=2)
def _read(file: Path, *revision: int) -> dict[str, Used]:
    """The file can run to megabytes."""
    rows = ((name, mapping(row)) for name, row in mapping(read_object(file).get("skillUsage")).items())
    counted = ((name, row.get("usageCount"), time_of(row.get("lastUsedAt"))) for name, row in rows)
    return {name: Used(count, last) for name, count, last in counted if isinstance(count, int) and last}
