"""An agent's transcripts: in SQLite, some events compressed, or in the JSONL files of older releases."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.base.logs import EventLog, LogRow, file_log, files_in
from trimtab.core.hosts.openclaw.agents import Agent
from trimtab.core.hosts.shared.database import opened, revision_of
from trimtab.core.text.files import MAX_DATA_BYTES, mapping, parse_json, read_bytes, read_text

DATABASE = "openclaw-agent.sqlite"
_UNATTENDED = re.compile(r"(?:^|:)(?:cron|subagent|hook|heartbeat|acp|dreaming)\b")
_SESSIONS = """SELECT e.session_id, e.seq, e.created_at, last.events, last.first FROM transcript_events e JOIN (
    SELECT session_id, max(seq) AS seq, count(*) AS events, min(seq) AS first FROM transcript_events GROUP BY session_id
) last USING (session_id, seq)"""


def logs_of(agent: Agent, retired: bool = False) -> list[EventLog]:
    """With `retired`, also those of conversations that were reset, deleted or put into cold storage."""
    if agent.state is None:
        return []
    logs, folder = _stored(agent.folder / DATABASE), agent.state / "agents" / agent.id / "sessions"
    known, keys = {log.id for log in logs}, _session_keys(folder / "sessions.json")
    for entry in (*files_in(folder), *(files_in(folder / "cold") if retired else ())):
        name, marker, ending = entry.name.partition(".jsonl")
        wanted = (
            marker and "." not in name and not ending.endswith(".lock") and (retired or not (ending or name in known))
        )
        if wanted and (log := file_log(Path(entry.path), not _UNATTENDED.search(keys.get(name, "")))):
            logs.append(replace(log, rows=partial(_cold_rows, Path(entry.path))) if ending.endswith(".zst") else log)
    return logs


def revision(agent: Agent) -> object:
    files = files_in(agent.state / "agents" / agent.id / "sessions") if agent.state else []
    logs = (file_log(Path(entry.path)) for entry in files if entry.name.endswith(".jsonl"))
    return revision_of(agent.folder / DATABASE), [log.revision for log in logs if log]


def _stored(file: Path) -> list[EventLog]:
    with opened(file, file, "transcript_events", "session_windows") as database:
        keys = dict(database.execute("SELECT session_id, session_key FROM session_windows")) if database else {}
    with opened(file, file, "transcript_events") as database:
        sessions = database.execute(_SESSIONS).fetchall() if database else []
    logs = []
    for name, last, at, events, first in sessions:
        attended, rows = not _UNATTENDED.search(str(keys.get(name))), partial(_rows, file, name)
        revision, origin = (last, at), (first, last - events)
        logs.append(EventLog(str(name), f"{file}#{name}", _seconds(at), revision, origin, rows, attended))
    return logs


def _rows(file: Path, session: str, position: int) -> Iterator[LogRow]:
    """Older schemas have no compressed events."""
    with opened(file, file, "transcript_events") as database:
        query = "SELECT * FROM transcript_events WHERE session_id = ? AND seq >= ? ORDER BY seq"
        for row in map(dict, database.execute(query, (session, position)) if database else ()):
            text, packed = row["event_json"], row.get("event_zstd")
            data = _unpacked(packed, file) if text is None and packed else text or b""
            yield LogRow(
                data if isinstance(data, bytes) else str(data).encode(), _seconds(row["created_at"]), row["seq"] + 1
            )


def _cold_rows(file: Path, position: int) -> Iterator[LogRow]:
    yield from (LogRow(line, 0, 0) for line in _unpacked(read_bytes(file) or b"", file).splitlines())


def _unpacked(data: bytes, file: Path) -> bytes:
    import zstandard  # most commands meet no compressed event

    try:
        return (
            zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data), read_across_frames=True).read(MAX_DATA_BYTES)
        )
    except (zstandard.ZstdError, TypeError) as error:
        raise Unreadable(file, f"a compressed event is damaged: {error}") from error


def _session_keys(file: Path) -> dict[str, str]:
    with suppress(Unreadable):  # it only tells which were scheduled
        sessions = mapping(parse_json(read_text(file, MAX_DATA_BYTES) or "{}", file))
        return {str(mapping(session).get("sessionId")): key for key, session in sessions.items()}
    return {}


def _seconds(milliseconds: object) -> float:
    return milliseconds / 1000 if isinstance(milliseconds, int | float) else 0
