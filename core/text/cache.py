"""Work that is slow to do again, kept outside the home. Any of it can be deleted at any time."""

import os
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

from trimtab.core.text.files import digest

T = TypeVar("T")
Revision = tuple[int, ...]

WORTH_KEEPING = 200  # skills or files: fewer are as quick to read again
_COARSEST_TICK = 2 * 10**9  # of a file system's clock, in nanoseconds


def revision_of(status: os.stat_result) -> Revision:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_settled(revision: Revision) -> bool:
    """A file that was written a moment ago can be written again and keep its revision."""
    return bool(revision) and revision[-1] < time.time_ns() - _COARSEST_TICK


class Cache:
    """What another release left counts as nothing, and so does what cannot be read."""

    def __init__(self, home: Path, read_only: bool = False) -> None:
        self.folder = platformdirs.user_cache_path("trimtab") / digest(os.fsencode(home))[:16]
        self._read_only = read_only

    def load(self, name: str, kind: type[T]) -> T | None:
        with suppress(OSError, ValueError):
            stamp, _, data = (self.folder / name).read_bytes().partition(b"\n")
            if stamp == _stamp(data):
                return msgspec.msgpack.decode(data, type=kind)
        return None

    def store(self, name: str, value: object) -> None:
        if not self._read_only:
            with suppress(OSError, ValueError):
                data = msgspec.msgpack.encode(value)
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                self.folder.chmod(0o700)
                (self.folder / name).write_bytes(_stamp(data) + b"\n" + data)

    def erase(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)


def _stamp(data: bytes) -> bytes:
    """Fits no file that was cut short, or that two processes wrote at once."""
    return digest(_release() + data).encode()


@cache
def _release() -> bytes:
    """Changes with any of the code whose results are kept."""
    core = Path(__file__).parents[1]
    parts = ("text", "skills", "safety", "safety/threats", "hosts/shared", "actions")
    files = (file for part in parts for file in (core / part).glob("*.py"))
    return ascii(sorted((file.name, *revision_of(file.stat())[1:3]) for file in files)).encode()
