"""The journal file: one line when a change begins, one when it ends."""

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

    def begin(self, change: Change) -> None:
        self._append(_Line(begin=change))

    def end(self, change: Change, outcome: Outcome) -> Change:
        self._append(_Line(end=_End(change.id, outcome)))
        return replace(change, outcome=outcome)

    def read(self) -> History:
        changes: dict[str, Change] = {}
        problems: list[Problem] = []
        # What follows the last newline is empty, or a line that a crash cut short.
        lines = (read_bytes(self._path, _MAX_BYTES) or b"").split(b"\n")[:-1]
        for number, data in enumerate(lines, 1):
            try:
                line = self._state.decode(data, _Line, self._path) if data.strip() else _Line()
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
