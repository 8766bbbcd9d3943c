"""Proposals that wait for a decision, one file each."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from trimtab.core.domain.errors import TrimtabError, Unreadable
from trimtab.core.domain.intents import Intent
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.text.files import digest, read_bytes
from trimtab.core.workspace import Workspace

_ID = re.compile("[0-9a-f]{8}")


def new_proposal(workspace: Workspace, source: str, items: Sequence[Item]) -> Proposal:
    """The id comes from the content, so proposing the same thing twice gives one proposal."""
    try:
        content = msgspec.json.encode([(item.n, item.intent, item.selected) for item in items])
    except UnicodeEncodeError as error:
        raise TrimtabError("That text, or a name in it, is not valid UTF-8.") from error
    return Proposal(free_id(content, workspace.history().spent_ids), source, workspace.clock(), tuple(items))


def free_id(content: bytes, taken: Collection[str]) -> str:
    ids = (digest(b"%d%s" % (attempt, content))[:8] for attempt in count())
    return next(candidate for candidate in ids if candidate not in taken)


def numbered(workspace: Workspace, source: str, asked: Iterable[tuple[Intent, str, str]]) -> Proposal:
    """A proposal of these intents, each with its kind and reason."""
    return new_proposal(workspace, source, [Item(n, *fields) for n, fields in enumerate(asked, 1)])


def save(workspace: Workspace, proposal: Proposal) -> None:
    with workspace.writing():
        if proposal.trial or proposal.id not in waiting_ids(workspace):
            workspace.state.write(
                f"proposals/{proposal.id}.json", msgspec.json.format(workspace.state.encode(proposal))
            )


def save_in_place_of_idle(workspace: Workspace, proposal: Proposal) -> None:
    """For a proposal with nothing selected. Only the latest of those from one source is worth keeping."""
    for other in set(waiting_ids(workspace)) - {proposal.id}:
        with suppress(Unreadable):  # the inbox reports it
            if (earlier := load(workspace, other)).source == proposal.source and not earlier.acting:
                reject(workspace, other)
    save(workspace, proposal)


def waiting_ids(workspace: Workspace) -> list[str]:
    """A crash can leave the file of a proposal that was applied, so those are passed over."""
    files = folder.glob("*.json") if os.path.isdir(folder := workspace.state.path / "proposals") else ()
    ids = {path.stem for path in files if _ID.fullmatch(path.stem)}
    return sorted(ids - workspace.history().spent_ids) if ids else []


def load(workspace: Workspace, proposal_id: str) -> Proposal:
    path = _waiting_path(workspace, proposal_id)
    return workspace.state.decode(read_bytes(path) or b"", Proposal, path)


def reject(workspace: Workspace, proposal_id: str) -> None:
    path = _waiting_path(workspace, proposal_id)
    with workspace.writing():
        discard(workspace, path.stem)


def discard(workspace: Workspace, proposal_id: str) -> None:
    """The caller holds Trimtab's lock."""
    _path(workspace, proposal_id).unlink(missing_ok=True)


def _waiting_path(workspace: Workspace, wanted: str) -> Path:
    proposal_id = wanted.strip().lower()
    if proposal_id in waiting_ids(workspace):
        return _path(workspace, proposal_id)
    if proposal_id in workspace.history().spent_ids:
        raise TrimtabError(f"{proposal_id} has been applied already. See `trimtab history`.")
    raise TrimtabError(f"There is no proposal {wanted!r}. See `trimtab inbox`.")


def _path(workspace: Workspace, proposal_id: str) -> Path:
    return workspace.state.path / "proposals" / f"{proposal_id}.json"
