"""Erase a secret from everything that Trimtab has stored."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from trimtab.core.domain.errors import Refused, TrimtabError, Unreadable
from trimtab.core.domain.intents import MoveEntry, RedactSecret
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile, Step
from trimtab.core.history.erasure import Erasure, masked, masked_record, secrets_in
from trimtab.core.history.events import AgentHistory
from trimtab.core.history.recorder import record_versions
from trimtab.core.history.removed_entries import RemovedEntry, removed_entries
from trimtab.core.memory.bank import words_only
from trimtab.core.memory.facts import Words
from trimtab.core.safety.secrets import ERASED, secret_id
from trimtab.core.text.files import MAX_TEXT_BYTES, read_bytes
from trimtab.core.workspace import Workspace

ELSEWHERE = "The agent's transcripts and backups may still have it, as may a home that shares the skill. Change it too."
_KEPT = ("config.yaml", "format", "lock", ".gitignore")


def secrets_of(workspace: Workspace, snapshot: Snapshot, wanted: str) -> list[Erasure]:
    """Those in a change, anybody's, or in a removed entry. An entry with no known secret counts whole."""
    identity, changes = wanted.strip().lower(), workspace.history().changes
    removed = removed_entries(changes, snapshot)
    entries = {removal.id: [removal.intent.entry.text] for removal in removed}
    events = {event.id: event for event in AgentHistory(workspace).events}
    if identity in events and events[identity].commit:
        raise Refused(
            f"{identity} comes from git's log, which Trimtab only reads. Change the secret where it was issued."
        )
    entries |= {key: [event.before or event.after, event.after] for key, event in events.items() if event.target}
    if identity in entries:
        texts = entries[identity]
        if ERASED in texts[0]:
            raise Refused(f"{identity} has been erased already.")
        described = (Erasure(about, about=True) for about in dict.fromkeys(_descriptions(texts[0], removed)))
        return [Erasure(value) for value in secrets_in("\n".join(texts))] or [*described, Erasure(texts[0], whole=True)]
    if change := next((change for change in changes if change.id == identity), None):
        values = list(_differing(workspace, change.steps))
        if redacted := {item.intent.secret for item in change.items if isinstance(item.intent, RedactSecret)}:
            if own := [
                Erasure(value, redacted=True) for value in dict.fromkeys(values) if secret_id(value) in redacted
            ]:
                return own
            raise Refused(f"The secrets of {identity} have been erased already.")
    elif identity in events:
        values = list(_differing(workspace, events[identity].steps))
    else:
        raise TrimtabError(f"There is no change {wanted!r}. See `trimtab history`.")
    if not values:
        raise Refused(
            f"No secret is left in {identity}. To erase an entry whole, give its id from `trimtab memory removed`."
        )
    return list(map(Erasure, dict.fromkeys(values)))


def number_of(erasures: Sequence[Erasure]) -> int:
    """An entry and its descriptions count as one, and so do the spellings of a value."""
    return len({secret_id(erasure.text) for erasure in erasures if not erasure.about})


def erase(workspace: Workspace, erasures: Sequence[Erasure]) -> int:
    """Each copy gives way to one with a mask, so that the rest of the history still reads. Returns how many did."""
    state = workspace.state
    for path in workspace.host.files.learned():
        try:
            data = read_bytes(workspace.host.places.locate(path), MAX_TEXT_BYTES) or b""
        except Unreadable:
            continue  # nor is a copy of it kept
        if any(erasure.is_in(data) for erasure in erasures):
            shown = workspace.host.places.spelled(path)
            raise Refused(f"It is still in {shown}, where Trimtab would see it again. Remove it there first.")
    record_versions(workspace)
    with workspace.writing():
        workspace.settle()
        renamed = {}
        for blob in sorted((state.path / "blobs").glob("*")):
            if (copy := masked(data := blob.read_bytes(), erasures)) != data:
                renamed[blob.name.encode()] = state.save_blob(copy).encode()
        for file in state.records():
            data = file.read_bytes()
            rewritten = re.sub(
                b"[0-9a-f]{64}", lambda name: renamed.get(name[0], name[0]), _masked_file(file, data, erasures)
            )
            if rewritten != data and file.name not in _KEPT:
                state.write(str(file.relative_to(state.path)), rewritten)
        state.drop_unused_blobs()
        workspace.cache.erase()
    return len(renamed)


def _descriptions(text: str, removed: Sequence[RemovedEntry]) -> Iterator[str]:
    """What each move of this entry said it was about. A group's description counts for the entry that it fits best."""
    for removal in removed:
        if isinstance(move := removal.intent, MoveEntry) and move.entry.text == text and move.about not in ("", ERASED):
            group = (item.intent.entry.text for item in removal.items if isinstance(item.intent, MoveEntry))
            if Words.of(text).share(move.about) >= max(Words.of(member).share(move.about) for member in group):
                yield from filter(None, (move.about, words_only(move.about)))


def _differing(workspace: Workspace, steps: Sequence[Step]) -> Iterator[str]:
    """The secrets that these steps put in or took out."""
    for step in (step for step in steps if isinstance(step, PutFile)):
        texts = []
        for state in (step.before, step.after):
            try:
                texts.append(workspace.state.blob(state.blob).decode(errors="replace") if state else "")
            except Unreadable:
                texts.append("")
        old, new = map(secrets_in, texts)
        yield from (
            value for value in (*old, *new) if texts[0].count(value) != texts[1].count(value) or value not in texts[0]
        )


def _masked_file(file: Path, data: bytes, erasures: Sequence[Erasure]) -> bytes:
    def record(source: bytes) -> bytes:
        try:
            fields = msgspec.json.decode(source)
        except (msgspec.MsgspecError, UnicodeDecodeError):
            return masked(source, erasures)  # a log, or a line that is damaged anyway
        changed = masked_record(fields, erasures)
        return source if changed == fields else msgspec.json.encode(changed)

    return b"\n".join(map(record, data.split(b"\n"))) if file.suffix == ".jsonl" else record(data)
