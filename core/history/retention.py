"""Let old versions and routine changes go, by age and by size. What Trimtab removed is never among them."""

import re
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from trimtab.core.domain.change import Change
from trimtab.core.domain.steps import PutFile
from trimtab.core.history.events import AgentHistory
from trimtab.core.history.old_versions import count_older, folded, from_the_largest, replaced, thinned
from trimtab.core.history.routine_changes import routine_changes
from trimtab.core.journal.versions import FILE as VERSIONS
from trimtab.core.journal.versions import known_after
from trimtab.core.state_record import Notebook
from trimtab.core.text.files import MEGABYTE
from trimtab.core.workspace import Workspace

FILE = "retention.json"
_INTERVAL = timedelta(days=1)
_JOURNAL = ""  # among the paths of the files that hold copies


class _LastPruning(Struct, frozen=True):
    at: Annotated[datetime, Meta(tz=True)] | None = None


def is_due(workspace: Workspace) -> bool:
    last = Notebook(workspace, FILE, _LastPruning).read().at
    return last is None or not timedelta() <= workspace.clock() - last < _INTERVAL


def prune(workspace: Workspace) -> None:
    """The caller holds Trimtab's lock, and has just recorded the versions.

    Age is judged once a day, by the earlier of this reading of the clock and the last. So one wrong one drops nothing.
    """
    settings, unreadable = workspace.read_settings()
    due, now, notebook = is_due(workspace), workspace.clock(), Notebook(workspace, FILE, _LastPruning)
    if not unreadable:  # the settings may ask for more to be kept than the defaults do
        if due and (last := notebook.read().at):
            _Pruning(workspace).by_age(min(last, now) - timedelta(days=settings.retention_days), now)
        _Pruning(workspace).by_size(settings.retention_megabytes * MEGABYTE)
    if due:
        notebook.write(_LastPruning(now))


class _Pruning:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._memory = workspace, workspace.host.layout.memory_paths
        self._history, self._observations = workspace.log.read(), workspace.versions.read()

    def by_age(self, limit: datetime, now: datetime) -> None:
        changes = self._history.changes
        self._fold(count_older([observation.at for observation in self._observations], limit, now))
        self._observations = thinned(self._observations, self._memory)
        old = {change.id for change in changes[: count_older([change.at for change in changes], limit, now)]}
        self._save({change.id for change in self._spare_changes() if change.id in old})

    def by_size(self, room: int) -> None:
        """Only copies that could go count. Those of memory go last, and by folding, which keeps each entry's age."""
        sizes = self._workspace.state.blob_sizes()
        if sum(sizes.values()) <= room:
            return
        spare, versions = self._spare_changes(), list(replaced(self._observations))
        ids = {change.id for change in spare}
        kept = {version.blob for version in known_after(self._observations).values()}
        kept.update(_blobs(change for change in self._history.changes if change.id not in ids))
        uses = [*((_JOURNAL, blob) for blob in _blobs(spare)), *((_series(path), blob) for _, path, blob in versions)]
        holders: dict[str, str] = {}  # in the order of each blob's last use
        for holder, blob in uses:
            if blob in sizes and blob not in kept:
                holders.pop(blob, None)
                holders[blob] = holder
        of_memory = {blob for _, path, blob in versions if path in self._memory}
        memory = {blob: "memory" for blob in holders if blob in of_memory}
        others = {blob: holder for blob, holder in holders.items() if blob not in of_memory}
        excess = sum(sizes[blob] for blob in holders) - room
        if excess <= 0:
            return
        going = set(from_the_largest(others, sizes, excess))
        excess -= sum(sizes[blob] for blob in going)
        oldest = set(from_the_largest(memory, sizes, excess))
        self._fold(max((n + 1 for n, _, blob in versions if blob in oldest), default=0))
        self._save({change.id for change in spare if not going.isdisjoint(_blobs([change]))}, going)

    def _fold(self, count: int) -> None:
        if count > 1:
            ages = AgentHistory(self._workspace, self._observations[:count]).first_seen()
            self._observations = folded(self._observations, count, ages)

    def _spare_changes(self) -> list[Change]:
        """A dropped change's id can be given out again, so no later observation or leftover proposal may have it.

        A damaged line may be an undo, so while there is one, no change is spare.
        """
        named = {identity for observation in self._observations[1:] for identity in observation.changes}
        named.update(file.stem for file in (self._workspace.state.path / "proposals").glob("*.json"))
        routine = [] if self._history.problems else routine_changes(self._history.changes)
        return [change for change in routine if change.id not in named]

    def _save(self, dropped: Collection[str], copies: Collection[str] = ()) -> None:
        """In an order that a crash may stop anywhere: a change that no observation names would be recorded again."""
        workspace, (first, *rest) = self._workspace, self._observations
        frees_copies = dropped or copies or self._observations != workspace.versions.read()
        if dropped:
            workspace.log.drop(dropped)
        remaining = {change.id for change in self._history.changes if change.id not in dropped}
        first = replace(first, changes=tuple(identity for identity in first.changes if identity in remaining))
        if [first, *rest] != workspace.versions.read():
            workspace.versions.rewrite([first, *rest])
        if frees_copies:
            workspace.state.drop_unused_blobs(despite={VERSIONS: copies})


def _series(path: str) -> str:
    """Files that differ only in a number or a hash, as logs and caches do, count as one."""
    folder, _, name = path.rpartition("/")
    return f"{folder}/{re.sub('[0-9a-f]{8,}|[0-9]+', '#', name)}"


def _blobs(changes: Iterable[Change]) -> list[str]:
    steps = (step for change in changes for step in change.steps if isinstance(step, PutFile))
    return [side.blob for step in steps for side in (step.before, step.after) if side]
