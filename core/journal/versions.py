"""versions.jsonl: each version of the watched files that has been seen, and who made it."""

import os
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import PurePosixPath

import msgspec
from msgspec import Struct

from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.steps import FileState, MoveFolder, PutFile
from trimtab.core.journal.draft import observe
from trimtab.core.journal.state import StateFolder
from trimtab.core.text.cache import is_settled
from trimtab.core.text.files import MAX_TEXT_BYTES, MEGABYTE, digest, read_bytes

FILE = "versions.jsonl"
_MAX_BYTES = 1024 * MEGABYTE


class Version(Struct, frozen=True, array_like=True):
    """`stamp` is the file's size, mtime and ctime in nanoseconds. While those hold, the file is not read again."""

    blob: str
    mode: int
    link: bool = False
    stamp: tuple[int, ...] = ()

    @property
    def state(self) -> FileState:
        return FileState(self.blob, self.mode, self.link)

    @property
    def written(self) -> datetime | None:
        return datetime.fromtimestamp(self.stamp[1] / 1e9, UTC) if self.stamp and 0 < self.stamp[1] < 1e20 else None


class Observation(Struct, frozen=True, omit_defaults=True):
    """The files that changed since the previous observation. The first observation lists every file.

    `changes` holds the ids of Trimtab's changes that explain it. If it is empty, somebody else made the change.
    """

    at: datetime
    files: dict[str, Version | None]
    changes: tuple[str, ...] = ()
    ages: dict[str, datetime] = {}  # set only in the first, once older ones have been compacted into it


KnownFiles = dict[str, Version]
_ChangedFiles = dict[str, Version | None]


def apply_observation(known: KnownFiles, observation: Observation) -> None:
    for path, version in observation.files.items():
        if version:
            known[path] = version
        else:
            known.pop(path, None)


def same_content(first: Version | None, second: Version | None) -> bool:
    return first.blob == second.blob if first and second else first is second


class Versions:
    """To write, the caller holds Trimtab's lock."""

    def __init__(self, state: StateFolder) -> None:
        self._state, self._path = state, state.path / FILE
        self._cache: tuple[bytes, list[Observation]] = (b"", [])

    def read(self) -> list[Observation]:
        """Return the observations, oldest first. A line that a crash cut short does not count."""
        data = read_bytes(self._path, _MAX_BYTES) or b""
        data, (earlier, observations) = data[: data.rfind(b"\n") + 1], self._cache
        if data != earlier:
            earlier, observations = (earlier, observations) if data.startswith(earlier) else (b"", [])
            try:
                later = msgspec.json.Decoder(Observation).decode_lines(data[len(earlier) :])
            except (msgspec.MsgspecError, UnicodeDecodeError) as error:
                raise Unreadable(self._path, f"damaged record: {error}. Move it away to start a new record") from error
            self._cache = data, (observations := [*observations, *later])
        return observations

    def is_current(self, files: Mapping[str, os.stat_result], out_of_sight: Callable[[str], bool]) -> bool:
        known = known_after(self.read())
        unchanged = all(path in known and known[path].stamp == _stamp(files[path]) for path in files)
        return unchanged and all(map(out_of_sight, known.keys() - files.keys())) and bool(self.read())

    def record(
        self,
        files: Mapping[str, os.stat_result],
        changes: Sequence[Change],
        watched: Callable[[str], bool],
        out_of_sight: Callable[[str], bool],
        now: datetime,
    ) -> None:
        """A file that is `out_of_sight` keeps its last version."""
        earlier = self.read()
        known = known_after(earlier)
        counted = {identity for observation in earlier for identity in observation.changes}
        applied = (change for change in changes if change.outcome in (Outcome.APPLIED, Outcome.UNDONE))
        ours = [change for change in applied if change.id not in counted]
        replay = _Replay(known, watched)
        new = [observation for change in ours for observation in replay.observations_of(change)] if earlier else []
        changed = self._changed(files, known).items()
        moved_in, seen = replay.split_moved_in(
            {path: new for path, new in changed if new or not out_of_sight(path)}, now
        )
        new += moved_in
        if seen or not earlier:
            new.append(Observation(now, seen, () if earlier else tuple(change.id for change in ours)))
        if new:
            self._state.append(FILE, msgspec.json.Encoder().encode_lines(new))

    def rewrite(self, observations: Sequence[Observation]) -> None:
        self._state.write(FILE, msgspec.json.Encoder().encode_lines(observations))

    def _changed(self, files: Mapping[str, os.stat_result], known: KnownFiles) -> _ChangedFiles:
        """A copy of each is on the disk when this returns, since a file whose stamp is recorded is not read again."""
        changed: _ChangedFiles = {path: None for path in known if path not in files}
        saved = []
        for path, status in files.items():
            if path in known and known[path].stamp == _stamp(status):
                continue
            blob, link = digest(ascii(_stamp(status)[:2]).encode()), stat.S_ISLNK(status.st_mode)
            try:  # a file that is too large to keep, or unreadable, is known by its size and time
                if status.st_size <= MAX_TEXT_BYTES and (content := observe(self._state.disk.locate(path), link)):
                    blob = self._state.save_blob(content.data, durably=False)
                    saved.append(blob)
            except Unreadable:
                blob = known[path].blob if path in known else blob
            changed[path] = Version(blob, stat.S_IMODE(status.st_mode), link, _trusted_stamp(status))
        self._state.sync_blobs(saved)
        return changed


def known_after(observations: Sequence[Observation]) -> KnownFiles:
    known = KnownFiles()
    for observation in observations:
        apply_observation(known, observation)
    return known


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _trusted_stamp(status: os.stat_result) -> tuple[int, ...]:
    """Where times are in whole seconds, a new file can change and keep its stamp. It gets one that will not match."""
    stamp = _stamp(status)
    return stamp if status.st_ctime_ns % 10**9 or is_settled(stamp) else (*stamp[:2], 0)


class _Replay:
    """Updates `known` with Trimtab's own changes, so that they are not taken for the agent's."""

    def __init__(self, known: KnownFiles, watched: Callable[[str], bool]) -> None:
        self._known, self._watched = known, watched
        self._moved_in: dict[str, str] = {}  # maps each folder that was moved in to the id of its change

    def observations_of(self, change: Change) -> Iterator[Observation]:
        """Yield the files that a change found, if they had not been recorded, and then the files that it left."""
        known, moves = self._known, [step for step in change.steps if isinstance(step, MoveFolder)]
        puts = [step for step in change.steps if isinstance(step, PutFile) and self._watched(step.path)]
        found = {step.path: _version(step.before) for step in puts}
        unrecorded = {path: version for path, version in found.items() if not same_content(version, known.get(path))}
        moved_in, rest = self.split_moved_in(unrecorded, change.at)
        for observation in [*moved_in, Observation(change.at, rest)] if rest else moved_in:
            apply_observation(known, observation)
            yield observation
        gone = tuple(f"{step.path}/" for step in moves)
        left = {step.path: _version(step.after) for step in puts}
        left |= {path: None for path in known if path.startswith(gone)} if gone else {}
        self._moved_in |= {step.to: change.id for step in moves}
        if left or any(self._watched(f"{step.to}/file") for step in moves):
            apply_observation(known, observation := Observation(change.at, left, (change.id,)))
            yield observation

    def split_moved_in(self, files: _ChangedFiles, at: datetime) -> tuple[list[Observation], _ChangedFiles]:
        """Separate the files that came in with a moved folder, which no step lists, from the rest."""
        by_change: dict[str, _ChangedFiles] = {}
        for path, version in files.items():
            above = map(str, PurePosixPath(path).parents) if self._moved_in and path not in self._known else ()
            by_change.setdefault(next(filter(None, map(self._moved_in.get, above)), ""), {})[path] = version
        rest = by_change.pop("", {})
        return [Observation(at, arrived, (change,)) for change, arrived in by_change.items()], rest


def _version(state: FileState | None) -> Version | None:
    return Version(state.blob, state.mode, state.link) if state else None
