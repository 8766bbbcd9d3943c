"""Approved changes that wait for a conversation to end, one file each beside the proposals."""

import os
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from trimtab.core.domain.proposal import Proposal
from trimtab.core.text.files import read_bytes
from trimtab.core.workspace import Workspace

_ENDING = ".deferred.json"


class Deferred(Struct, frozen=True):
    """It is stored, so part of the state format."""

    proposal: Proposal
    approver: str
    at: datetime
    versions: dict[str, str]  # the digest of each skill that it changes, as it was shown, by the skill's stored path
    lapsed: str = ""  # why it could not be applied in its turn. It then needs a new approval


def deferred_ids(workspace: Workspace) -> list[str]:
    """A crash can leave the file of a change that was applied, so those are passed over."""
    files = folder.glob(f"*{_ENDING}") if os.path.isdir(folder := workspace.state.path / "proposals") else ()
    ids = {path.name.removesuffix(_ENDING) for path in files}
    return sorted(ids - workspace.history().spent_ids) if ids else []


def load_deferred(workspace: Workspace, identity: str) -> Deferred | None:
    """Raises Unreadable."""
    data = read_bytes(path := _path(workspace, identity))
    return None if data is None else workspace.state.decode(data, Deferred, path)


def save_deferred(workspace: Workspace, deferred: Deferred) -> None:
    """The caller holds Trimtab's lock, as for the next."""
    name = f"proposals/{deferred.proposal.id}{_ENDING}"
    workspace.state.write(name, msgspec.json.format(workspace.state.encode(deferred)))


def discard_deferred(workspace: Workspace, identity: str) -> None:
    _path(workspace, identity).unlink(missing_ok=True)


def _path(workspace: Workspace, identity: str) -> Path:
    return workspace.state.path / "proposals" / f"{identity}{_ENDING}"
