"""A change to files, worked out in memory before anything is written."""

import os
import stat
from pathlib import Path, PurePosixPath

from msgspec import Struct

from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.steps import DropFolder, FileState, MakeFolder, MoveFolder, PutFile, Step
from trimtab.core.journal.disk import Disk
from trimtab.core.text.files import decode, digest, read_bytes


class Content(Struct, frozen=True):
    data: bytes
    mode: int = 0o644
    link: bool = False


class Plan(Struct, frozen=True):
    """Steps in the order that they must run, and the bytes that they refer to."""

    steps: tuple[Step, ...]
    blobs: dict[str, bytes]
    carried: dict[str, bytes] = {}  # for a new file whose text only moves, that text as it was


def observe(path: Path, link: bool = False) -> Content | None:
    """Read what is at a path now. With `link`, a symlink is read itself rather than followed."""
    if link and path.is_symlink():
        return Content(os.fsencode(os.readlink(path)), 0o777, link=True)
    data = read_bytes(path)
    return None if data is None else Content(data, stat.S_IMODE(path.stat().st_mode))


class Draft:
    """An overlay on the home. Files are written in the order that they were first changed.

    Each path gets one step at most, which lets recovery tell from the disk alone how far a change got.
    """

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._move_targets: set[str] = set()
        self._carried: dict[str, bytes] = {}
        self._originals: dict[str, Content | None] = {}
        self._pending: dict[str, Content | MoveFolder | MakeFolder | DropFolder | None] = {}

    def original(self, path: str, link: bool = False) -> Content | None:
        """Return the file as it is on disk, whatever this draft does to it."""
        if path not in self._originals:
            self._originals[path] = observe(self._disk.locate(path), link)
        return self._originals[path]

    def content(self, path: str, link: bool = False) -> Content | None:
        pending = self._pending.get(path, self.original(path, link))
        return pending if isinstance(pending, Content) else None

    def text(self, path: str) -> str | None:
        content = self.content(path)
        return decode(content.data, path) if content else None

    def exists(self, path: str) -> bool:
        """Whether anything at all has this path, on disk or in the draft."""
        in_draft = path in self._move_targets or self._pending.get(path) is not None
        return in_draft or os.path.lexists(self._disk.locate(path))

    def touches(self, folder: str) -> bool:
        return any(path.startswith(f"{folder}/") for path in self._pending)

    def rewrites(self, path: str) -> bool:
        return isinstance(self._pending.get(path), Content)

    def expect(self, path: str, text: str) -> None:
        """Check that a file still has the text that its new content was worked out from."""
        found = self.original(path)
        if (found.data if found else b"") != text.encode():
            raise Outdated(f"{path} changed just now. Try again.")

    def put(self, path: str, content: Content | None, link: bool = False) -> None:
        self.original(path, link or bool(content and content.link))
        self._pending[path] = content

    def write(self, path: str, text: str, mode: int = 0o644) -> None:
        """`mode` applies only if the file is new."""
        self.put(path, Content(text.encode(), mode))

    def carry(self, path: str, earlier: bytes) -> None:
        """Say that a new file takes over text from elsewhere in the home, so that only the rest counts as added."""
        self._carried[path] = earlier

    def folder(self, step: MoveFolder | MakeFolder | DropFolder) -> None:
        if isinstance(step, DropFolder):
            self._pending.pop(step.path, None)  # the drop must come after every step that empties the folder
        self._pending[step.path] = step
        if isinstance(step, MoveFolder):
            self._move_targets.add(step.to)

    def plan(self) -> Plan:
        steps: list[Step] = []
        blobs: dict[str, bytes] = {}
        gone: set[str] = set()
        made: set[PurePosixPath] = set()

        def state(content: Content | None) -> FileState | None:
            if content is None:
                return None
            blobs[name := digest(content.data)] = content.data
            return FileState(name, content.mode, content.link)

        def make_folder(folder: PurePosixPath, mode: int = 0o755) -> None:
            if not folder.parts or folder in made or self._disk.locate(str(folder)).is_dir():
                return
            if os.path.lexists(self._disk.locate(str(folder))):
                raise Refused(f"{folder} is in the way: it should be a folder.")
            make_folder(folder.parent)
            made.add(folder)
            steps.append(MakeFolder(str(folder), mode))

        for path, pending in self._pending.items():
            if isinstance(pending, MakeFolder):
                make_folder(PurePosixPath(path), pending.mode)
            elif isinstance(pending, MoveFolder):
                make_folder(PurePosixPath(pending.to).parent)
                steps.append(pending)
                gone.add(path)
            elif isinstance(pending, DropFolder):
                if self._will_be_empty(path, gone):
                    steps.append(pending)
                    gone.add(path)
            elif (pending and pending.data) != ((found := self._originals[path]) and found.data):
                make_folder(PurePosixPath(path).parent)
                steps.append(PutFile(path, state(found), state(pending)))
                if pending is None:
                    gone.add(path)
        return Plan(tuple(steps), blobs, self._carried)

    def _will_be_empty(self, path: str, gone: set[str]) -> bool:
        folder = self._disk.locate(path)
        return folder.is_dir() and all(f"{path}/{name}" in gone for name in os.listdir(folder))
