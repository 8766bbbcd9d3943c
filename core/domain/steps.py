"""The file steps that carry a change out.

Paths are relative to the home. These records are stored, so their names are part of the state format.
"""

from msgspec import Struct


class FileState(Struct, frozen=True):
    """A file's bytes, by their blob. For a symlink the bytes are its target."""

    blob: str
    mode: int
    link: bool = False


class PutFile(Struct, frozen=True, tag="put"):
    """Create, replace or delete one file. None means that there is no file."""

    path: str
    before: FileState | None
    after: FileState | None

    @property
    def link(self) -> bool:
        return any(state.link for state in (self.before, self.after) if state)

    def inverse(self) -> "PutFile":
        return PutFile(self.path, self.after, self.before)


class MoveFolder(Struct, frozen=True, tag="move"):
    path: str
    to: str
    holds: str = ""  # the name of what is in it, by which an undo knows it again

    def inverse(self) -> "MoveFolder":
        return MoveFolder(self.to, self.path, self.holds)


class MakeFolder(Struct, frozen=True, tag="mkdir"):
    path: str
    mode: int = 0o755

    def inverse(self) -> "DropFolder":
        return DropFolder(self.path, self.mode)


class DropFolder(Struct, frozen=True, tag="rmdir"):
    """Remove a folder if it is empty."""

    path: str
    mode: int = 0o755

    def inverse(self) -> MakeFolder:
        return MakeFolder(self.path, self.mode)


Step = PutFile | MoveFolder | MakeFolder | DropFolder
