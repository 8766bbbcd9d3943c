"""Carry out one file step, or tell whether it has been."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from trimtab.core.domain.errors import Outdated, Refused, Unreadable
from trimtab.core.domain.steps import DropFolder, FileState, MakeFolder, MoveFolder, PutFile, Step
from trimtab.core.journal.disk import Disk, staging_path
from trimtab.core.journal.draft import observe
from trimtab.core.text.files import digest


class StepStatus(Enum):
    PENDING = auto()
    DONE = auto()
    DIVERGED = auto()  # somebody else has written here


def step_status(disk: Disk, step: Step) -> StepStatus:
    try:
        path = disk.locate(step.path)
    except Refused:
        return StepStatus.DIVERGED  # the folder that it was in is no longer the home's
    match step:
        case PutFile():
            try:
                found = observe(path, step.link)
            except Unreadable:
                return StepStatus.DIVERGED
            blob = digest(found.data) if found else None
            pending, done = blob == _blob(step.before), blob == _blob(step.after)
        case MoveFolder():
            at_source, at_destination = os.path.lexists(path), os.path.lexists(disk.locate(step.to))
            pending, done = at_source and not at_destination, at_destination and not at_source
        case MakeFolder():
            pending, done = not path.is_dir(), path.is_dir()
        case DropFolder():
            done = not path.is_dir() or any(path.iterdir())  # it stays if somebody has put a file in it
            pending = not done
    return StepStatus.DONE if done else StepStatus.PENDING if pending else StepStatus.DIVERGED


def perform(disk: Disk, step: Step, blob: Callable[[str], bytes]) -> None:
    """Do the step, comparing at the last moment in case the file has no lock."""
    path = disk.locate(step.path)

    def check() -> None:
        if step_status(disk, step) is not StepStatus.PENDING:
            raise Outdated(f"{step.path} changed while the change was being written.")

    match step:
        case PutFile(after=None):
            check()
            disk.delete(path if step.link else Path(os.path.realpath(path)))
        case PutFile(after=FileState(link=True) as after):
            disk.link(path, os.fsdecode(blob(after.blob)))
        case PutFile(after=FileState() as after):
            disk.write(path, blob(after.blob), after.mode, check)
        case MoveFolder():
            check()
            disk.move(path, disk.locate(step.to))
        case MakeFolder():
            disk.make_folder(path, step.mode)
        case DropFolder() if step_status(disk, step) is StepStatus.PENDING:
            disk.drop_folder(path)


def clear_staging(disk: Disk, step: Step) -> None:
    with suppress(Refused):
        staged = staging_path(Path(os.path.realpath(disk.locate(step.path))))
        if staged.is_dir():
            staged.rmdir()
        elif staged.exists():
            staged.unlink()


def sync_folders_of(disk: Disk, steps: Sequence[Step]) -> None:
    """Make whatever the steps have done so far last."""
    paths = []
    for path in (*(step.path for step in steps), *(step.to for step in steps if isinstance(step, MoveFolder))):
        with suppress(Refused):
            paths += [found := disk.locate(path), Path(os.path.realpath(found))]
    disk.sync_folders(path.parent for path in paths)


def _blob(state: FileState | None) -> str | None:
    return state.blob if state else None
