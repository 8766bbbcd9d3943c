"""`flock` locks, shared with the agent."""

import resource
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from trimtab.core.domain.errors import Refused
from trimtab.core.journal.disk import Disk

_MANY_LOCKS = 100  # each lock is an open file, and a large pass can need more than a process starts with
_POLL_SECONDS = 0.002  # a busy agent frees its lock only for an instant


@contextmanager
def holding(disk: Disk, paths: Sequence[Path], timeout: float) -> Iterator[None]:
    """Hold these locks, taken in the order given. The lock files stay, as the agent expects."""
    from filelock import FileLock, Timeout  # brings asyncio along, which reading never needs

    if len(paths) > _MANY_LOCKS:
        hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with ExitStack() as held:
        for path in paths:
            disk.make_folder(path.parent)
            disk.touch(path)
            lock = FileLock(path, timeout, preserve_lock_file=True, fallback_to_soft=False)
            try:
                held.enter_context(lock.acquire(poll_interval=_POLL_SECONDS))
            except Timeout as error:
                raise Refused(
                    f"Another process has held the lock {path} for {timeout:g} s. Nothing was changed. Try again."
                ) from error
        yield
