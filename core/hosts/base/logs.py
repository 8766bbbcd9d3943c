"""A conversation that is stored as a row of JSON events, in a file or a database."""

import json
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.text.file_names import is_litter
from trimtab.core.text.files import MAX_DATA_BYTES, encodable, mapping

Event = dict[str, Any]


class LogRow(Struct, frozen=True):
    data: bytes
    stored: float  # when, for an event that does not say
    position: int  # where to read on from


class EventLog(Struct, frozen=True):
    """`revision` differs whenever the log does. While `origin` stays the same, the log has only been added to."""

    id: str
    place: str
    updated: float
    revision: object
    origin: object
    rows: Callable[[int], Iterator[LogRow]]  # from a position. Raises Unreadable
    attended: bool = True


def file_log(file: Path, attended: bool = True) -> EventLog | None:
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unreadable(file, error.strerror or str(error)) from error
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable(file, "not a regular file")
    name, updated = encodable(file.name.partition(".jsonl")[0]), max(status.st_mtime, status.st_ctime)
    revision, rows = (status.st_size, status.st_mtime_ns), partial(_lines, file, status.st_mtime)
    return EventLog(name, str(file), updated, revision, status.st_ino, rows, attended)


def files_in(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return [entry for entry in os.scandir(folder) if not is_litter(entry.name)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise Unreadable(folder, error.strerror or str(error)) from error


def event_of(row: LogRow) -> Event:
    """Empty for a line that is not an event. Its `at` is its time."""
    with suppress(ValueError, RecursionError):
        if isinstance(event := json.loads(row.data.decode("utf-8-sig", "replace")), dict):
            return event | {"at": time_of(event.get("timestamp")) or time_of(row.stored * 1000)}
    return {}


def time_of(value: object) -> datetime | None:
    """From ISO 8601, or from milliseconds."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, int | float):
            value = datetime.fromtimestamp(value / 1000, UTC)
        at = datetime.fromisoformat(str(value))
        return (at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)) if 1971 < at.year < 3000 else None
    return None


def blocks(content: object) -> list[Event]:
    """A message's content, which may be a bare string."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return list(map(mapping, content)) if isinstance(content, list) else []


def texts(parts: Iterable[Event]) -> list[str]:
    return [
        encodable(text) for part in parts if part.get("type") == "text" and isinstance(text := part.get("text"), str)
    ]


def _lines(file: Path, stored: float, position: int) -> Iterator[LogRow]:
    """A last line that is still being written is left for the next time."""
    try:
        with file.open("rb") as stream:
            stream.seek(position)
            while line := stream.readline(MAX_DATA_BYTES):
                row = LogRow(line, stored, position := position + len(line))
                if line.endswith(b"\n") or event_of(row):
                    yield row
    except FileNotFoundError:
        return
    except OSError as error:
        raise Unreadable(file, error.strerror or str(error)) from error
