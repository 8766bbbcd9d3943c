"""pending/: the writes that Hermes holds while `write_approval` is on."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path, PurePosixPath

import msgspec

from trimtab.core.domain.errors import Outdated, Unreadable
from trimtab.core.domain.intents import ClearRecord, Intent
from trimtab.core.domain.skills import SKILL_FILE, SUPPORT
from trimtab.core.domain.staged import EntryWrite, SkillWrite, Staged
from trimtab.core.domain.steps import MoveFolder
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.tool_calls import writes_of
from trimtab.core.hosts.hermes.usage import moment
from trimtab.core.journal.draft import Draft
from trimtab.core.text.file_names import is_litter, is_printable
from trimtab.core.text.files import MAX_TEXT_BYTES, decode, digest, encodable, parse_json, read_bytes

_ORIGINS = {"background_review": "background review", "foreground": "conversation", "assistant_tool": "conversation"}
_MAX_BYTES = 16 * MAX_TEXT_BYTES


def read_pending(home: Path) -> list[Staged]:
    files = [(tool, file) for tool, folder in layout.PENDING.items() for file in (home / folder).glob("*.json")]
    files = [(tool, file) for tool, file in files if is_printable(file.name) and not is_litter(file.name)]
    found = (_read(tool, file, file.relative_to(home).as_posix()) for tool, file in files)
    return sorted(filter(None, found), key=lambda write: (write.created, write.path))


def clear_pending(home: Path, intents: Sequence[Intent], draft: Draft) -> None:
    for record in (intent for intent in intents if isinstance(intent, ClearRecord)):
        if not draft.exists(record.path) or _digest_of(home / record.path) != record.digest:
            raise Outdated(f"{record.path} is gone or has changed, so this write was handled elsewhere.")
        if record.digest:
            draft.put(record.path, None, link=True)
        else:  # no copy of it can be kept for an undo, so it gets a name that Hermes passes over
            names = (f"{record.path}.rejected{n or ''}" for n in count())
            draft.folder(MoveFolder(record.path, next(name for name in names if not draft.exists(name))))


def _digest_of(file: Path) -> str:
    """Empty if its bytes cannot be had."""
    with suppress(Unreadable):
        if (data := read_bytes(file, _MAX_BYTES)) is not None:
            return digest(data)
    return ""


def _read(tool: str, file: Path, path: str) -> Staged | None:
    """None for a record that has just been handled elsewhere."""
    identity = file.stem.lower() if re.fullmatch(r"\w[\w-]{0,39}", file.stem, re.ASCII) else digest(path.encode())[:8]
    content, created = "", datetime.now(UTC)
    try:
        created = datetime.fromtimestamp(file.lstat().st_mtime, UTC)
        if (data := read_bytes(file, _MAX_BYTES)) is None:
            file.lstat()  # it may have gone just now
            raise ValueError("it is a link to a file that does not exist")
        content = digest(data)
        record = parse_json(decode(data, path), path)
        if not isinstance(record, dict):
            raise ValueError("it is not a JSON object")
        created, named = _time_of(record.get("created_at")) or created, record.get("origin")
        origin = encodable(named) if named and isinstance(named, str) else "unknown"
        writes = writes_of(tool, record.get("payload"), origin == "background_review")
        msgspec.json.encode(writes)  # JSON can spell half a surrogate pair, which no file can hold
    except FileNotFoundError:
        return None
    except UnicodeEncodeError:
        return Staged(identity, path, content, created, problem="its text has a character that no file can hold")
    except (Unreadable, ValueError, OverflowError, OSError) as error:
        return Staged(
            identity, path, content, created, problem=error.cause if isinstance(error, Unreadable) else str(error)
        )
    barred = next(filter(None, map(_barred, writes)), None)
    return Staged(identity, path, content, created, _ORIGINS.get(origin, origin), writes, barred=barred)


def _time_of(stamp: object) -> datetime | None:
    if isinstance(stamp, int | float):
        return datetime.fromtimestamp(stamp, UTC) if 0 < stamp < 1e11 else None
    return moment(stamp)


def _barred(write: EntryWrite | SkillWrite) -> str | None:
    if isinstance(write, EntryWrite):
        return None
    skill, file = PurePosixPath(write.skill), PurePosixPath(write.file)
    if any(path.is_absolute() or ".." in path.parts or not is_printable(str(path)) for path in (skill, file)):
        return f"{write.skill}: {write.file} is outside the skill's folder."
    if write.file != SKILL_FILE and (len(file.parts) < 2 or file.parts[0] not in SUPPORT):
        return f"{write.file} is not in one of the folders that Hermes writes to: {', '.join(sorted(SUPPORT))}."
    return None
