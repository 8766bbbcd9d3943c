"""Work that is slow to do again, kept outside the home. Any of it can be deleted at any time."""

import os
import shutil
import time
import zlib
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
    """Whether the revision can be trusted. A file written a moment ago can be written again and keep its revision."""
    return bool(revision) and revision[-1] < time.time_ns() - _COARSEST_TICK


class Cache:
    """One home's cached values. A value that is damaged, or that another release stored, counts as missing."""

    def __init__(self, home: Path, read_only: bool = False) -> None:
        self.folder = platformdirs.user_cache_path("trimtab") / digest(os.fsencode(home))[:16]
        self._read_only = read_only

    def load(self, name: str, kind: type[T]) -> T | None:
        with suppress(OSError, ValueError), open(self.folder / name, "rb", buffering=0) as file:
            stamp, data = file.readline(16), file.read()
            if stamp == _stamp(data):
                return msgspec.msgpack.decode(data, type=kind)
        return None

    def store(self, name: str, value: object) -> None:
        if not self._read_only:
            with suppress(OSError, ValueError):
                data = msgspec.msgpack.encode(value)
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                self.folder.chmod(0o700)
                with open(self.folder / name, "wb") as file:
                    file.writelines((_stamp(data), data))

    def erase(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)


def _stamp(data: bytes) -> bytes:
    """A checksum that fails if the file was cut short, written by two processes at once, or left by other code."""
    return b"%08x\n" % zlib.crc32(data, zlib.crc32(_release()))


@cache
def _release() -> bytes:
    """The sizes and times of the code whose results are cached."""
    core = Path(__file__).parents[1]
    folders = ("text", "skills", "merges", "audit", "safety", "safety/threats", "hosts/shared")
    files = (file for folder in folders for file in os.scandir(core / folder) if file.name.endswith(".py"))
    return ascii(sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)).encode()
