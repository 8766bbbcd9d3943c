"""versions.jsonl: each version of the watched files that has been seen, and whose doing it was."""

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


class Sighting(Struct, frozen=True, omit_defaults=True):
    """The files that differed from the sighting before. The first has them all.

    `changes` are those of Trimtab's that it accounts for. With none, what differed was somebody else's doing.
    """

    at: datetime
    files: dict[str, Version | None]
    changes: tuple[str, ...] = ()
    ages: dict[str, datetime] = {}  # in the first, once older ones have been folded into it


Known = dict[str, Version]
Files = dict[str, Version | None]


def advance(known: Known, sighting: Sighting) -> None:
    for path, version in sighting.files.items():
        if version:
            known[path] = version
        else:
            known.pop(path, None)


def same(a: Version | None, b: Version | None) -> bool:
    return a.blob == b.blob if a and b else a is b


class Versions:
    """To write, the caller holds Trimtab's lock."""

    def __init__(self, state: StateFolder) -> None:
        self._state, self._path = state, state.path / FILE
        self._read: tuple[bytes, list[Sighting]] = (b"", [])

    def read(self) -> list[Sighting]:
        """Oldest first. A line that a crash cut short does not count."""
        data = read_bytes(self._path, _MAX_BYTES) or b""
        data, (earlier, sightings) = data[: data.rfind(b"\n") + 1], self._read
        if data != earlier:
            earlier, sightings = (earlier, sightings) if data.startswith(earlier) else (b"", [])
            try:
                later = msgspec.json.Decoder(Sighting).decode_lines(data[len(earlier) :])
            except (msgspec.MsgspecError, UnicodeDecodeError) as error:
                raise Unreadable(self._path, f"damaged record: {error}. Move it away to start a new record") from error
            self._read = data, (sightings := [*sightings, *later])
        return sightings

    def is_current(self, files: Mapping[str, os.stat_result]) -> bool:
        known = self._known()
        same = known.keys() == files.keys() and all(known[path].stamp == _stamp(files[path]) for path in files)
        return same and bool(self.read())

    def note(
        self,
        files: Mapping[str, os.stat_result],
        changes: Sequence[Change],
        watched: Callable[[str], bool],
        now: datetime,
    ) -> None:
        known, earlier = self._known(), self.read()
        counted = {identity for sighting in earlier for identity in sighting.changes}
        ours = [c for c in changes if c.id not in counted and c.outcome in (Outcome.APPLIED, Outcome.UNDONE)]
        replay = _Replay(known, watched)
        new = [sighting for change in ours for sighting in replay.of(change)] if earlier else []
        arrivals, seen = replay.split(dict(self._differing(files, known)), now)
        new += arrivals
        if seen or not earlier:
            new.append(Sighting(now, seen, () if earlier else tuple(change.id for change in ours)))
        if new:
            self._state.append(FILE, b"".join(msgspec.json.encode(sighting) + b"\n" for sighting in new))

    def fold(self, count: int, ages: dict[str, datetime]) -> None:
        """Make one sighting of the first so many, and drop the blobs that only they needed."""
        sightings, known = self.read(), Known()
        for sighting in sightings[:count]:
            advance(known, sighting)
        changes = tuple(identity for sighting in sightings[:count] for identity in sighting.changes)
        first = Sighting(sightings[count - 1].at, dict(known), changes, ages)
        self._state.write(FILE, b"".join(msgspec.json.encode(one) + b"\n" for one in (first, *sightings[count:])))
        self._state.sweep()

    def _known(self) -> Known:
        known = Known()
        for sighting in self.read():
            advance(known, sighting)
        return known

    def _differing(self, files: Mapping[str, os.stat_result], known: Known) -> Iterator[tuple[str, Version | None]]:
        yield from ((path, None) for path in known if path not in files)
        for path, status in files.items():
            if path in known and known[path].stamp == _stamp(status):
                continue
            blob, link = digest(ascii(_stamp(status)[:2]).encode()), stat.S_ISLNK(status.st_mode)
            try:  # a file that is too large to keep, or unreadable, is known by its size and time
                if status.st_size <= MAX_TEXT_BYTES and (content := observe(self._state.disk.locate(path), link)):
                    blob = self._state.keep(content.data, durably=False)
            except Unreadable:
                blob = known[path].blob if path in known else blob
            yield path, Version(blob, stat.S_IMODE(status.st_mode), link, _stamp(status))


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


class _Replay:
    """Carries `known` through Trimtab's own changes."""

    def __init__(self, known: Known, watched: Callable[[str], bool]) -> None:
        self._known, self._watched = known, watched
        self._brought: dict[str, str] = {}  # the folders that were moved in, each with its change

    def of(self, change: Change) -> Iterator[Sighting]:
        """What a change found, if that had not been seen, and then what it left."""
        known, moves = self._known, [step for step in change.steps if isinstance(step, MoveFolder)]
        puts = [step for step in change.steps if isinstance(step, PutFile) and self._watched(step.path)]
        found = {step.path: _version(step.before) for step in puts}
        arrivals, unseen = self.split({p: one for p, one in found.items() if not same(one, known.get(p))}, change.at)
        for sighting in (*arrivals, *[Sighting(change.at, unseen)] * bool(unseen)):
            advance(known, sighting)
            yield sighting
        gone = tuple(f"{step.path}/" for step in moves)
        left = {step.path: _version(step.after) for step in puts} | {p: None for p in known if p.startswith(gone)}
        self._brought |= {step.to: change.id for step in moves}
        if left or any(self._watched(f"{step.to}/file") for step in moves):
            advance(known, sighting := Sighting(change.at, left, (change.id,)))
            yield sighting

    def split(self, files: Files, at: datetime) -> tuple[list[Sighting], Files]:
        """Those that came in with a folder, whose contents no step lists; and the rest."""
        by_change: dict[str, Files] = {}
        for path, version in files.items():
            above = map(str, PurePosixPath(path).parents) if self._brought and path not in self._known else ()
            by_change.setdefault(next(filter(None, map(self._brought.get, above)), ""), {})[path] = version
        rest = by_change.pop("", {})
        return [Sighting(at, arrived, (change,)) for change, arrived in by_change.items()], rest


def _version(state: FileState | None) -> Version | None:
    return Version(state.blob, state.mode, state.link) if state else None
