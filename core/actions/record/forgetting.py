"""Erase a secret from everything that Trimtab has stored."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from trimtab.core.actions.record.events import Record
from trimtab.core.actions.record.looking import look
from trimtab.core.actions.removed import removed_entries
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.errors import Refused, TrimtabError, Unreadable
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile, Step
from trimtab.core.safety.secrets import ERASED, find_secrets, replace_secrets
from trimtab.core.text.files import MAX_TEXT_BYTES, read_bytes

_DISTINCT = 8  # a shorter value, such as a PIN, is erased only where it reads as a secret
ELSEWHERE = "The agent's own transcripts and backups may still have it, so change it too."
_KEPT = ("config.yaml", "format", "lock", ".gitignore")


def secrets_of(workspace: Workspace, snapshot: Snapshot, wanted: str) -> list[str]:
    """Those in a change, anybody's, or in a removed entry. An entry with no known secret counts whole."""
    identity, changes = wanted.strip().lower(), workspace.history().changes
    entries = {one.id: [one.intent.entry.text] for one in removed_entries(changes, snapshot)}
    events = {event.id: event for event in Record(workspace).events}
    entries |= {key: [event.before or event.after, event.after] for key, event in events.items() if event.target}
    if identity in entries:
        return _values(entries[identity]) or entries[identity][:1]
    if change := next((change for change in changes if change.id == identity), None):
        values = list(_differing(workspace, change.steps))
    elif identity in events:
        values = list(_differing(workspace, events[identity].steps))
    else:
        raise TrimtabError(f"There is no change {wanted!r}. See `trimtab history`.")
    if not values:
        raise Refused(
            f"No secret is left in {identity}. To erase an entry whole, give its id from `trimtab memory removed`."
        )
    return values


def forget(workspace: Workspace, values: Sequence[str]) -> int:
    """Each copy gives way to one with a mask, so that the rest of the history still reads. Returns how many did."""
    state = workspace.state
    for path in workspace.host.learned_files():
        try:
            data = read_bytes(workspace.host.home / path, MAX_TEXT_BYTES) or b""
        except Unreadable:
            continue  # nor is a copy of it kept
        if _scrubbed(data, values) != data:
            raise Refused(f"It is still in {path}, where Trimtab would see it again. Remove it there first.")
    look(workspace)
    with workspace.writing():
        workspace.settle()
        renamed = {}
        for blob in sorted((state.path / "blobs").glob("*")):
            if (masked := _scrubbed(data := blob.read_bytes(), values)) != data:
                renamed[blob.name.encode()] = state.keep(masked).encode()
        for file in state.records():
            data = file.read_bytes()
            rewritten = re.sub(
                b"[0-9a-f]{64}", lambda name: renamed.get(name[0], name[0]), _scrubbed(data, values, in_record=True)
            )
            if rewritten != data and file.name not in _KEPT:
                state.write(str(file.relative_to(state.path)), rewritten)
        state.sweep()
    return len(renamed)


def _differing(workspace: Workspace, steps: Sequence[Step]) -> Iterator[str]:
    """The secrets that these steps put in or took out."""
    for step in (step for step in steps if isinstance(step, PutFile)):
        texts = []
        for state in (step.before, step.after):
            try:
                texts.append(workspace.state.blob(state.blob).decode(errors="replace") if state else "")
            except Unreadable:
                texts.append("")
        old, new = (_values([text]) for text in texts)
        yield from (value for value in (*old, *new) if not all(value in text for text in texts))


def _values(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(text[secret.start : secret.end] for text in texts for secret in find_secrets(text)))


def _scrubbed(data: bytes, values: Sequence[str], in_record: bool = False) -> bytes:
    """A record holds no secret that is known as one, and spells its texts as JSON."""
    for value in values:
        spellings = {
            value,
            value.replace("\n", "\r\n"),
            json.dumps(value)[1:-1],
            msgspec.json.encode(value).decode()[1:-1],
        }
        for spelling in (one.encode() for one in spellings if one.encode() in data):
            if len(value) >= _DISTINCT:
                data = data.replace(spelling, ERASED.encode())
            elif not in_record:
                text = data.decode(errors="surrogateescape")
                data = replace_secrets(text, lambda found: ERASED if found in values else found).encode(
                    errors="surrogateescape"
                )
    return data
