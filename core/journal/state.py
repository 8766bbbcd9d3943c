"""Trimtab's own folder in a home: its format version, blobs and stored records."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from trimtab.core.domain.errors import Refused, TrimtabError, Unreadable
from trimtab.core.journal.disk import Disk, flush_to_disk, holding
from trimtab.core.text.files import digest, read_bytes, read_text

FORMAT = 2  # format 1 is read as it is. A release that knows only that one would apply half of a group
_HASH_FIELDS = ("digest", "blob")
_BLOB_REFERENCE = "$blob"
_ERASED = "••••••••"  # stands for a string whose blob is gone. The gate keeps masks out of files

T = TypeVar("T")


class StateFolder:
    """The folder is made by the first write, never by a read. `sensitive` says which strings may live only in blobs."""

    def __init__(self, disk: Disk, name: str, sensitive: Callable[[str], bool], read_only: bool) -> None:
        self.disk = disk
        self.path = disk.locate(name)
        self._shared_folder = disk.locate(name.partition("/")[0])  # several homes may keep their folders in one
        self.read_only = read_only
        self._sensitive = sensitive

    def check_home(self) -> None:
        """A home that has been renamed or unmounted must not be read as empty, or be made again."""
        if not os.path.isdir(home := self.disk.home):
            raise TrimtabError(f"The home {home} is gone. Trimtab goes on when it is back.")

    def check_format(self) -> None:
        marker = self.path / "format"
        found = (read_text(marker) or str(FORMAT)).strip()
        if not found.isdecimal():
            raise Unreadable(marker, "should hold a format number")
        if int(found) > FORMAT:
            raise TrimtabError(
                f"{self.path} is in format {found}, from a newer Trimtab; this one reads format {FORMAT}. "
                "Upgrade Trimtab to open this home."
            )

    @contextmanager
    def writing(self, timeout: float) -> Iterator[None]:
        """Hold our lock. Every write to the home happens inside this."""
        if self.read_only:
            raise Refused("Trimtab was started with --read-only, so it writes nothing.")
        self.check_home()
        self.disk.check_owner()
        try:
            self.disk.make_folder(self.path, 0o700)
            with holding(self.disk, [self.path / "lock"], timeout):
                self.check_format()
                if not (self._shared_folder / ".gitignore").exists():
                    self.disk.write(self._shared_folder / ".gitignore", b"*\n", 0o600)
                if read_text(self.path / "format") != f"{FORMAT}\n":
                    self.disk.sync_folders(self.path.parents)
                    self.disk.write(self.path / "format", f"{FORMAT}\n".encode(), 0o600)
                yield
        except OSError as error:
            raise TrimtabError(f"Cannot write {error.filename or self.path}: {error.strerror}.") from error

    def write(self, name: str, data: bytes, durably: bool = True) -> None:
        path = self.path / name
        self.disk.make_folder(path.parent, 0o700)
        self.disk.write(path, data, 0o600, durably=durably)

    def append(self, name: str, lines: bytes) -> None:
        """Append after the last whole line, replacing any line that a crash cut short."""
        path = self.path / name
        if not path.exists():
            self.write(name, b"", durably=False)
        self.disk.sync_folders([self.path])
        with open(os.open(path, os.O_RDWR | os.O_NOFOLLOW), "r+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            if file.read() != b"\n":
                file.seek(0)
                file.seek(file.read().rfind(b"\n") + 1)
                file.truncate()
            file.write(lines)
            file.flush()
            flush_to_disk(file.fileno())

    def records(self) -> list[Path]:
        """List every file but the blobs."""
        return [file for pattern in ("*", "proposals/*") for file in self.path.glob(pattern) if file.is_file()]

    def blob_sizes(self) -> dict[str, int]:
        folder = self.path / "blobs"
        return {blob.name: blob.stat().st_size for blob in os.scandir(folder)} if folder.is_dir() else {}

    def drop_unused_blobs(self, despite: Mapping[str, Collection[str]] | None = None) -> None:
        """Drop those that no record names. `despite` gives, for a record, the names in it that do not count."""
        self.disk.sync_folders([self.path])  # or a power cut could bring back a record that names them
        named: set[str] = set()
        for file in self.records():
            names = set(map(bytes.decode, re.findall(b"[0-9a-f]{64}", file.read_bytes())))
            named |= names.difference((despite or {}).get(file.name, ()))
        for blob in (self.path / "blobs").glob("*"):
            if blob.name not in named:
                blob.unlink()
        self.disk.sync_folders([self.path / "blobs"])

    def save_blob(self, data: bytes, durably: bool = True) -> str:
        """Store a blob and return its name. Unless `durably`, pass that to `sync_blobs` before a record names it."""
        name = digest(data)
        if read_bytes(self.path / "blobs" / name) != data:
            self.write(f"blobs/{name}", data, durably)
        elif durably:
            self.sync_blobs([name])
        return name

    def sync_blobs(self, names: Iterable[str]) -> None:
        self.disk.sync_files([self.path / "blobs" / name for name in dict.fromkeys(names)])

    def blob(self, name: str) -> bytes:
        path = self.path / "blobs" / name
        data = read_bytes(path) if re.fullmatch("[0-9a-f]{64}", name) else None
        if data is None or digest(data) != name:
            raise Unreadable(path, "this saved copy is no longer kept, or is damaged")
        return data

    def encode(self, record: object) -> bytes:
        """Encode a record as JSON, with each sensitive string replaced by a reference to a blob."""

        def move_to_blobs(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: inner if key in _HASH_FIELDS else move_to_blobs(inner) for key, inner in value.items()}
            if isinstance(value, list | tuple):
                return [move_to_blobs(inner) for inner in value]
            if isinstance(value, str) and self._sensitive(value):
                return {_BLOB_REFERENCE: self.save_blob(value.encode())}
            return value

        return msgspec.json.encode(move_to_blobs(msgspec.to_builtins(record, builtin_types=(datetime,))))

    def decode(self, data: bytes, kind: type[T], path: Path) -> T:
        def read_from_blobs(value: Any) -> Any:
            if isinstance(value, list):
                return [read_from_blobs(inner) for inner in value]
            if not isinstance(value, dict):
                return value
            if _BLOB_REFERENCE in value:
                try:
                    return self.blob(str(value[_BLOB_REFERENCE])).decode()
                except Unreadable:
                    return _ERASED
            return {key: read_from_blobs(inner) for key, inner in value.items()}

        try:
            if _BLOB_REFERENCE.encode() not in data:
                return msgspec.json.decode(data, type=kind)
            return msgspec.convert(read_from_blobs(msgspec.json.decode(data)), kind)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            raise Unreadable(path, f"damaged record: {error}") from error
