"""The journal file: one line when a change begins, one when it ends."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.journal.state import StateFolder
from trimtab.core.text.files import MEGABYTE, read_bytes

_MAX_BYTES = 1024 * MEGABYTE


class _End(Struct, frozen=True):
    id: str
    outcome: Outcome


class _Line(Struct, frozen=True, omit_defaults=True):
    begin: Change | None = None
    end: _End | None = None


class History(Struct, frozen=True):
    """Changes, oldest first, and the lines that could not be read."""

    changes: tuple[Change, ...]
    problems: tuple[Problem, ...]

    @property
    def unfinished(self) -> list[Change]:
        return [change for change in self.changes if change.outcome is Outcome.UNFINISHED]

    @property
    def spent_ids(self) -> set[str]:
        """The ids that cannot be used again. Only a change that was rolled back may be retried under its id."""
        return {change.id for change in self.changes if change.outcome is not Outcome.ROLLED_BACK}


class Log:
    def __init__(self, state: StateFolder) -> None:
        self._state = state
        self._path = state.path / "journal.jsonl"
        self._cache = b"", History((), ())

    def begin(self, change: Change) -> None:
        self._append(_Line(begin=change))

    def end(self, change: Change, outcome: Outcome) -> Change:
        self._append(_Line(end=_End(change.id, outcome)))
        return replace(change, outcome=outcome)

    def read(self) -> History:
        data, (earlier, history) = self._data(), self._cache
        if data != earlier:
            self._cache = data, (history := self._parsed(data))
        return history

    def drop(self, ids: Collection[str]) -> None:
        """Rewrite the file without these changes. Every other line keeps its bytes."""

        def stays(data: bytes) -> bool:
            line = self._line(data)
            return all(part.id not in ids for part in (line.begin, line.end) if part)

        self._state.write(self._path.name, b"".join(data + b"\n" for data in filter(stays, _lines(self._data()))))

    def _data(self) -> bytes:
        return read_bytes(self._path, _MAX_BYTES) or b""

    def _line(self, data: bytes) -> _Line:
        return self._state.decode(data, _Line, self._path) if data.strip() else _Line()

    def _parsed(self, journal: bytes) -> History:
        changes: dict[str, Change] = {}
        problems: list[Problem] = []
        for number, data in enumerate(_lines(journal), 1):
            try:
                line = self._line(data)
            except Unreadable as error:
                problems.append(Problem(str(self._path), f"line {number}: {error.cause}"))
                continue
            if line.begin:
                changes.pop(line.begin.id, None)
                changes[line.begin.id] = line.begin
            if line.end and line.end.id in changes:
                changes[line.end.id] = replace(changes[line.end.id], outcome=line.end.outcome)
        for change in reversed(list(changes.values())):
            if changes[change.id].outcome is Outcome.APPLIED and change.undoes in changes:
                changes[change.undoes] = replace(changes[change.undoes], outcome=Outcome.UNDONE)
        return History(tuple(changes.values()), tuple(problems))

    def _append(self, line: _Line) -> None:
        self._state.append(self._path.name, self._state.encode(line) + b"\n")


def _lines(journal: bytes) -> list[bytes]:
    """What follows the last newline is empty, or a line that a crash cut short."""
    return journal.split(b"\n")[:-1]
