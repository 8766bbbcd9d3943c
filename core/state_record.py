"""A small record in Trimtab's folder, such as where a job has got to."""

from collections.abc import Callable
from typing import Generic, TypeVar

import msgspec

from trimtab.core.domain.errors import Unreadable
from trimtab.core.text.files import read_bytes
from trimtab.core.workspace import Workspace

T = TypeVar("T")


class Notebook(Generic[T]):
    """One that is missing or damaged reads as new, so it may hold only what can be worked out or asked again."""

    def __init__(self, workspace: Workspace, name: str, kind: type[T]) -> None:
        self._workspace, self._name, self._kind = workspace, name, kind

    def read(self) -> T:
        path = self._workspace.state.path / self._name
        try:
            data = read_bytes(path)
            return self._workspace.state.decode(data, self._kind, path) if data else self._kind()
        except Unreadable:
            return self._kind()

    def write(self, record: T) -> None:
        """The caller holds Trimtab's lock."""
        self._workspace.state.write(self._name, msgspec.json.format(msgspec.json.encode(record)))

    def update(self, change: Callable[[T], T]) -> None:
        with self._workspace.writing():
            self.write(change(self.read()))
