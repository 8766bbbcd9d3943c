"""`flock` locks, shared with the agent."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from trimtab.core.domain.errors import Refused
from trimtab.core.journal.disk import Disk

_POLL_SECONDS = 0.002  # a busy agent frees its lock only for an instant


@contextmanager
def holding(disk: Disk, paths: Iterable[Path], timeout: float) -> Iterator[None]:
    """Hold these locks, taken in the order given. The lock files stay, as the agent expects."""
    from filelock import FileLock, Timeout  # brings asyncio along, which reading never needs

    with ExitStack() as held:
        for path in paths:
            disk.touch(path)
            lock = FileLock(path, timeout, preserve_lock_file=True, fallback_to_soft=False)
            try:
                held.enter_context(lock.acquire(poll_interval=_POLL_SECONDS))
            except Timeout as error:
                raise Refused(
                    f"Another process has held the lock {path} for {timeout:g} s. Nothing was changed. Try again."
                ) from error
        yield
