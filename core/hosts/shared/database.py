"""A host's SQLite file, opened read-only for one short query at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from trimtab.core.domain.errors import Unreadable


@contextmanager
def opened(file: Path, called: object, *tables: str) -> Iterator[sqlite3.Connection | None]:
    """None unless the file exists and has these tables. An error is raised under what the file is `called`."""
    try:
        if not file.is_file():
            yield None
            return
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=2)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.row_factory = sqlite3.Row
            found = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            yield database if found.issuperset(tables) else None
    except (sqlite3.Error, PermissionError) as error:
        raise Unreadable(called, str(error)) from error


def revision_of(file: Path) -> list[tuple[int, int]]:
    """An empty write-ahead log comes and goes as the file is read."""
    found = []
    for part in (file, file.with_name(f"{file.name}-wal")):
        with suppress(OSError):
            found += [(status.st_size, status.st_mtime_ns)] if (status := part.stat()).st_size else []
    return found
