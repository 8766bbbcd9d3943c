"""Atomic, durable writes that leave everything usable by the home's owner.

Nothing appears under its real name until it has its mode and owner: an agent that meets a file it may not
open can take it for empty and overwrite it.
"""

import fcntl
import os
import resource
import shutil
import stat
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.places import Places
from trimtab.core.text.files import digest

_MANY_LOCKS = 100  # each lock is an open file, and a large pass can need more than a process starts with
_OTHER_OPEN_FILES = 256
_POLL_SECONDS = 0.002  # a busy agent frees its lock only for an instant


class Disk:
    """The write operations on one home."""

    def __init__(self, places: Places) -> None:
        self.home, self._mounts = places.home, places.mounts.values()
        self.locate = places.locate
        self._agent: os.stat_result | None = None  # looked up again for each change

    def check_owner(self) -> None:
        """Refuse unless new files can be given to the agent's user."""
        self._agent = self._agents_user()
        owner = self._agent.st_uid
        if os.geteuid() not in (0, owner):
            raise Refused(
                f"{self.home} belongs to user {owner}, who could not use files written by user {os.geteuid()}. "
                "Run Trimtab as that user or as root, or look around with --read-only."
            )

    def write(
        self, path: Path, data: bytes, mode: int, last_check: Callable[[], None] | None = None, durably: bool = True
    ) -> None:
        """Replace or create a file, through any symlink. An existing file keeps its permissions and owner."""
        path = Path(os.path.realpath(path))
        existing = path.stat() if path.exists() else None
        staged = staging_path(path)
        staged.unlink(missing_ok=True)
        try:
            with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(data)
                file.flush()
                self._set_owner(staged, existing)
                if existing:
                    _copy_permissions(path, staged)
                else:
                    os.fchmod(file.fileno(), mode)
                if durably:
                    flush_to_disk(file.fileno())
            if last_check:
                last_check()
            os.replace(staged, path)
        finally:
            staged.unlink(missing_ok=True)
        if durably:
            _sync(path.parent)

    def sync_files(self, paths: Collection[Path]) -> None:
        """For files that were not written durably. Emptying the drive's cache is slow, and is left to their folders."""
        for path in paths:
            with open(path, "rb", buffering=0) as file:
                os.fsync(file.fileno())
        self.sync_folders(path.parent for path in paths)

    def sync_folders(self, folders: Iterable[Path]) -> None:
        """A killed process may have left a new name, or a removal, that is visible but not yet on the disk."""
        for folder in dict.fromkeys(folders):
            if os.path.isdir(folder) and os.access(folder, os.R_OK | os.W_OK):
                _sync(folder)

    def touch(self, path: Path) -> None:
        """Make sure that a file exists, without ever replacing one that somebody may have locked."""
        if os.path.lexists(path):
            return
        owner, mode = self._owner(path), 0o600
        with suppress(FileNotFoundError):  # whoever may write a file must be able to open its lock
            guarded = path.with_name(path.name.removesuffix(".lock")).lstat()
            if guarded.st_uid and stat.S_ISREG(guarded.st_mode):
                may_write = guarded.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
                may_read = may_write << 1
                owner, mode = guarded, mode | may_write | may_read
        if os.geteuid() == owner.st_uid:
            path.touch(mode)
            return
        staged = path.with_name(f".trimtab-{os.getpid()}.tmp")
        self.write(staged, b"", mode)
        if os.geteuid() == 0:
            self._set_owner(staged, owner)
        with suppress(FileExistsError):
            os.link(staged, path)
        staged.unlink()

    def link(self, path: Path, target: str) -> None:
        os.symlink(target, path)
        self._set_owner(path)
        _sync(path.parent)

    def delete(self, path: Path) -> None:
        path.unlink()
        _sync(path.parent)

    def make_folder(self, path: Path, mode: int = 0o755) -> None:
        if path.is_dir():
            return
        self.make_folder(path.parent, mode)
        if os.geteuid() == self._owner(path).st_uid:
            path.mkdir(mode, exist_ok=True)
            self._set_owner(path)
            _sync(path.parent)
            return
        staged = staging_path(path)
        staged.mkdir(mode, exist_ok=True)
        try:
            self._set_owner(staged)
            self.move(staged, path)
        except OSError:
            with suppress(FileNotFoundError):
                staged.rmdir()
            if not path.is_dir():  # otherwise another process made it first
                raise

    def drop_folder(self, path: Path) -> None:
        path.rmdir()
        _sync(path.parent)

    def move(self, source: Path, destination: Path) -> None:
        os.rename(source, destination)
        _sync(destination.parent)
        _sync(source.parent)

    def _owner(self, path: Path) -> os.stat_result:
        """A new file takes the owner of its folder. In the home, root's folders count as the agent's."""
        folder = path.parent.stat()
        is_in_home = path.is_relative_to(self.home) or not self._mounts
        return (self._agent or self._agents_user()) if is_in_home and (not folder.st_uid or os.geteuid()) else folder

    def _agents_user(self) -> os.stat_result:
        """Whoever owns most of the home's top level. Root owns a volume's top folder, so it counts only if alone."""
        found = [top := self.home.stat()]
        for entry in self.home.iterdir():
            with suppress(FileNotFoundError):  # the agent is running
                found.append(entry.lstat())
        owned = Counter(status.st_uid for status in found)
        return max((status for status in found if status.st_uid), key=lambda status: owned[status.st_uid], default=top)

    def _set_owner(self, path: Path, like: os.stat_result | None = None) -> None:
        wanted, found = like or self._owner(path), path.lstat()
        if found.st_uid != wanted.st_uid:
            os.chown(path, wanted.st_uid, wanted.st_gid, follow_symlinks=False)
        elif found.st_gid != wanted.st_gid:
            with suppress(PermissionError):  # the owner need not be a member of their file's group
                os.chown(path, -1, wanted.st_gid, follow_symlinks=False)


def staging_path(path: Path) -> Path:
    """Name the temporary file for `path`. The name is predictable, so that recovery can clear what a crash left."""
    return path.with_name(f".trimtab-{digest(os.fsencode(path.name))[:12]}.tmp")


def _copy_permissions(source: Path, target: Path) -> None:
    """With any ACL and extended attributes, in place of an ACL that the target got from its folder."""
    if not hasattr(os, "removexattr"):  # on macOS, `copystat` would copy a locked flag, and the copy could never go
        shutil.copymode(source, target)
        return
    with suppress(OSError):  # it has none
        os.removexattr(target, "system.posix_acl_access")
    shutil.copystat(source, target)
    os.utime(target)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        flush_to_disk(descriptor)
    finally:
        os.close(descriptor)


def flush_to_disk(descriptor: int) -> None:
    os.fsync(descriptor)
    if to_the_disk := getattr(fcntl, "F_FULLFSYNC", None):  # on macOS, fsync stops at the drive's cache
        with suppress(OSError):  # network disks have no such call
            fcntl.fcntl(descriptor, to_the_disk)


def _allow_open_files(number: int) -> None:
    """No more is asked for than is needed: macOS refuses its own hard limit, which is infinite."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < number:
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (number if hard == resource.RLIM_INFINITY else min(number, hard), hard)
        )


def _identity(path: Path) -> tuple[int, int]:
    status = path.lstat()
    return status.st_dev, status.st_ino


@contextmanager
def holding(disk: Disk, paths: Sequence[Path], timeout: float) -> Iterator[None]:
    """Hold these locks, taken in the order given. The lock files stay, as the agent expects."""
    from filelock import FileLock, Timeout  # brings asyncio along, which reading never needs

    if len(paths) > _MANY_LOCKS:
        _allow_open_files(len(paths) + _OTHER_OPEN_FILES)
    taken = set()
    with ExitStack() as held:
        for path in paths:
            disk.make_folder(path.parent)
            disk.touch(path)
            if (file := _identity(path)) in taken:  # on a disk that ignores case, two names can be one lock
                continue
            taken.add(file)
            lock = FileLock(path, timeout, preserve_lock_file=True, fallback_to_soft=False)
            try:
                held.enter_context(lock.acquire(poll_interval=_POLL_SECONDS))
            except Timeout as error:
                raise Refused(
                    f"Another process has held the lock {path} for {timeout:g} s. Nothing was changed. Try again."
                ) from error
        yield
