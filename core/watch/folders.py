"""Follow a home as it changes on disk."""

import os
from collections.abc import AsyncGenerator, Iterable
from contextlib import suppress
from pathlib import Path

from watchfiles import awatch

from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hook.scripts import TERMINALS
from trimtab.core.journal.signal_log import SIGNALS
from trimtab.core.journal.versions import FILE as VERSIONS
from trimtab.core.workspace import Workspace

_BOOKKEEPING = (VERSIONS, SIGNALS, TERMINALS, "discord.json", "review.json", "watch.json")  # no survey reads these
_QUIET_MS = 50  # also how often the watcher wakes while nothing happens
_LONGEST_BURST_MS = 250
_FIRST_LOOK_MS = 300


def watched_folders(workspace: Workspace, snapshot: Snapshot) -> frozenset[str]:
    """Each is watched without its subfolders: a home can hold a whole checkout and its virtual environment."""
    own = (workspace.host.home, workspace.state.path, workspace.state.path / "proposals")
    return snapshot.folders | {str(folder) for folder in own if os.path.isdir(folder)}


def identities(folders: Iterable[str | Path]) -> frozenset[tuple[str, int]]:
    """A watch follows a folder, not its name, so one that has been replaced must be watched afresh."""
    found = set()
    for folder in folders:
        with suppress(OSError):
            found.add((str(folder), os.stat(folder).st_ino))
    return frozenset(found)


async def changes(workspace: Workspace, folders: frozenset[str]) -> AsyncGenerator[frozenset[str] | None, None]:
    """Yields the paths of each burst of changes. First it yields None, since anything may have changed until then."""
    first, own = True, tuple(f"/{workspace.state.path.name}/{name}" for name in _BOOKKEEPING)
    async for burst in awatch(
        *filter(os.path.isdir, folders),
        watch_filter=lambda _, path: not path.endswith(own) and workspace.host.files.affects_snapshot(Path(path)),
        recursive=False,
        step=_QUIET_MS,
        debounce=_LONGEST_BURST_MS,
        rust_timeout=_FIRST_LOOK_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        if burst or first:
            yield None if first else frozenset(path for _, path in burst)
            first = False
