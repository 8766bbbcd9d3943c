"""pending/: the writes that Hermes holds while `write_approval` is on."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

import msgspec

from trimtab.core.domain.errors import Outdated, Unreadable
from trimtab.core.domain.intents import ClearRecord, Intent
from trimtab.core.domain.skills import SKILL_FILE, SUPPORT
from trimtab.core.domain.staged import EntryWrite, SkillWrite, Staged
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.tool_calls import writes_of
from trimtab.core.hosts.hermes.usage import moment
from trimtab.core.journal.draft import Draft
from trimtab.core.text.file_names import is_litter, is_printable
from trimtab.core.text.files import MAX_TEXT_BYTES, decode, digest, parse_json, read_bytes

_ORIGINS = {"background_review": "background review", "foreground": "conversation", "assistant_tool": "conversation"}
_MAX_BYTES = 16 * MAX_TEXT_BYTES


def read_pending(home: Path) -> list[Staged]:
    files = [(tool, file) for tool, folder in layout.PENDING.items() for file in (home / folder).glob("*.json")]
    files = [(tool, file) for tool, file in files if is_printable(file.name) and not is_litter(file.name)]
    found = (_read(tool, file, file.relative_to(home).as_posix()) for tool, file in files)
    return sorted(filter(None, found), key=lambda write: (write.created, write.path))


def clear_pending(intents: Sequence[Intent], draft: Draft) -> None:
    for record in (intent for intent in intents if isinstance(intent, ClearRecord)):
        if (found := draft.original(record.path)) is None or digest(found.data) != record.digest:
            raise Outdated(f"{record.path} is gone or has changed, so this write was handled elsewhere.")
        draft.put(record.path, None)


def _read(tool: str, file: Path, path: str) -> Staged | None:
    """None for a record that has just been handled elsewhere."""
    identity = file.stem.lower() if re.fullmatch(r"\w[\w-]{0,39}", file.stem, re.ASCII) else digest(path.encode())[:8]
    data, created = b"", datetime.now(UTC)
    try:
        created = datetime.fromtimestamp(file.lstat().st_mtime, UTC)
        data = read_bytes(file, _MAX_BYTES) or b""
        record = parse_json(decode(data, path), path)
        if not isinstance(record, dict):
            raise ValueError("it is not a JSON object")
        stamp = record.get("created_at")
        created = datetime.fromtimestamp(stamp, UTC) if isinstance(stamp, int | float) else moment(stamp) or created
        origin = str(record.get("origin") or "unknown")
        writes = writes_of(tool, record.get("payload"), origin == "background_review")
        msgspec.json.encode(writes)  # JSON can spell half a surrogate pair, which no file can hold
    except FileNotFoundError:
        return None
    except (Unreadable, ValueError, OverflowError, OSError) as error:
        return Staged(
            identity, path, digest(data), created, problem=error.cause if isinstance(error, Unreadable) else str(error)
        )
    barred = next(filter(None, map(_barred, writes)), None)
    return Staged(identity, path, digest(data), created, _ORIGINS.get(origin, origin), writes, barred=barred)


def _barred(write: EntryWrite | SkillWrite) -> str | None:
    if isinstance(write, EntryWrite):
        return None
    skill, file = PurePosixPath(write.skill), PurePosixPath(write.file)
    if any(path.is_absolute() or ".." in path.parts or not is_printable(str(path)) for path in (skill, file)):
        return f"{write.skill}: {write.file} is outside the skill's folder."
    if write.file != SKILL_FILE and (len(file.parts) < 2 or file.parts[0] not in SUPPORT):
        return f"{write.file} is not in one of the folders that Hermes writes to: {', '.join(sorted(SUPPORT))}."
    return None
