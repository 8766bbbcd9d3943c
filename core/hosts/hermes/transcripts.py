"""state.db, opened read-only for one short query at a time."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from trimtab.core.domain.conversations import Call, Conversation, Request
from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.tool_calls import writes_of

_LATEST = 1000  # calls that loaded a skill
_LONGEST = 2000  # characters of a request
_NOT_TYPED = ("[IMPORTANT:", "[SYSTEM:", "\0")  # a slash command, a cron job's preamble, or parts that are not text
_REQUESTS = f"""
    SELECT m.tool_calls, (
        SELECT substr(content, 1, {_LONGEST}) FROM messages
        WHERE session_id = m.session_id AND role = 'user' AND id < m.id ORDER BY id DESC LIMIT 1)
    FROM messages m WHERE m.role = 'assistant' AND m.tool_calls LIKE '%skill_view%'
    ORDER BY m.id DESC LIMIT {_LATEST}"""
_CALLS = """
    SELECT m.id, m.timestamp, m.tool_calls, s.id, s.title, s.started_at
    FROM messages m JOIN sessions s ON s.id = m.session_id
    WHERE m.role = 'assistant' AND m.timestamp BETWEEN ? AND ?
        AND (m.tool_calls LIKE '%"memory"%' OR m.tool_calls LIKE '%"skill_manage"%')
    ORDER BY m.id DESC"""


class StateDb:
    def __init__(self, home: Path) -> None:
        self._file = home / layout.TRANSCRIPTS
        self._requests: tuple[object, list[Request]] = (None, [])

    def conversations(self) -> list[Conversation]:
        return [
            _conversation(*row)
            for row in self._rows("SELECT id, title, started_at FROM sessions ORDER BY started_at DESC")
        ]

    def requests(self) -> list[Request]:
        files = (self._file, self._file.with_name(f"{self._file.name}-wal"))
        revision = [(status.st_size, status.st_mtime_ns) for status in (file.stat() for file in files if file.exists())]
        if self._requests[0] != revision:
            found = (
                Request(text.strip(), str(arguments["name"]))
                for calls, text in self._rows(_REQUESTS)
                for tool, arguments in _tool_calls(calls)
                if tool == "skill_view" and arguments.get("name") and isinstance(text, str)
                if text.strip() and not text.startswith(_NOT_TYPED)
            )
            self._requests = revision, list(dict.fromkeys(found))
        return self._requests[1]

    def calls(self, since: datetime, until: datetime) -> list[Call]:
        found = []
        for message, at, calls, *session in self._rows(_CALLS, since.timestamp(), until.timestamp()):
            for tool, arguments in _tool_calls(calls):
                with suppress(ValueError):  # the tool refused it too
                    if tool in layout.PENDING:
                        found.append(Call(_conversation(*session), message, _time(at), writes_of(tool, arguments)))
        return found

    def _rows(self, query: str, *values: float) -> list[Any]:
        if not self._file.is_file():
            return []
        try:
            with closing(sqlite3.connect(f"{self._file.as_uri()}?mode=ro", uri=True, timeout=2)) as database:
                database.text_factory = lambda data: data.decode(errors="replace")
                tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
                return database.execute(query, values).fetchall() if tables >= {"sessions", "messages"} else []
        except sqlite3.Error as error:
            raise Unreadable(layout.TRANSCRIPTS, str(error)) from error


def _tool_calls(listed: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The arguments are a model's, so they need not be JSON."""
    with suppress(ValueError, TypeError, RecursionError):
        for call in json.loads(listed):
            with suppress(ValueError, TypeError, KeyError):
                if isinstance(arguments := json.loads(call["function"]["arguments"]), dict):
                    yield str(call["function"]["name"]), arguments


def _conversation(identity: object, title: object, started: object) -> Conversation:
    return Conversation(str(identity), str(title or ""), _time(started))


def _time(seconds: object) -> datetime:
    return datetime.fromtimestamp(seconds if isinstance(seconds, int | float) and 0 < seconds < 1e11 else 0, UTC)
