"""The conversations in state.db."""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from trimtab.core.domain.conversations import (
    Call,
    Conversation,
    Mark,
    Message,
    OpenConversation,
    SaveAttempt,
    UserRequest,
)
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.messages import message_of, time_of, tool_calls
from trimtab.core.hosts.hermes.open_conversations import open_conversations
from trimtab.core.hosts.hermes.save_attempts import save_attempts
from trimtab.core.hosts.hermes.tool_calls import writes_of
from trimtab.core.hosts.shared.database import opened, revision_of

_LATEST = 1000  # calls that loaded a skill
_BATCH = 2000  # messages that one query looks through, since without a write-ahead log a reader holds Hermes up
_LONGEST = 2000  # characters of a request
_GLANCE, _WHOLE = 4000, 400_000  # bytes of a message
_NOT_TYPED = ("[IMPORTANT:", "[SYSTEM:", "\0")  # a slash command, a cron job's preamble, or parts that are not text
_INVOKED = re.compile(r'\[IMPORTANT: The (?:user has invoked the )?"([^"]+)" skill')  # by the user, or by a channel
_REQUESTS = """
    SELECT m.tool_calls, (
        SELECT substr(content, 1, ?3) FROM messages u
        WHERE session_id = m.session_id AND role = 'user' AND id < m.id
            AND {u.display_kind} IS NOT 'hidden' AND NOT coalesce({u._compressed_summary}, 0) ORDER BY id DESC LIMIT 1)
    FROM messages m WHERE m.id BETWEEN ?1 AND ?2 AND m.role = 'assistant' AND m.tool_calls LIKE '%skill_view%'
    ORDER BY m.id DESC"""
_CALLS = """
    SELECT m.id, m.timestamp, m.tool_calls, s.id, s.title, s.started_at
    FROM messages m JOIN sessions s ON s.id = m.session_id
    WHERE m.id BETWEEN ? AND ? AND m.role = 'assistant' AND m.timestamp BETWEEN ? AND ?
        AND (m.tool_calls LIKE '%"memory"%' OR m.tool_calls LIKE '%"skill_manage"%')
    ORDER BY m.id DESC"""
_USES = """
    SELECT timestamp, tool_calls, iif(role = 'user', substr(content, 1, 300), '') FROM messages
    WHERE id BETWEEN ? AND ? AND (
        role = 'assistant' AND tool_calls LIKE '%skill_view%'
        OR role = 'user' AND content LIKE '[IMPORTANT: The %')"""
_NEXT_BATCH = "SELECT min(id) FROM (SELECT id FROM messages WHERE id > ? AND id <= ? ORDER BY id DESC LIMIT ?)"
_ORIGINAL = """SELECT 1 FROM messages c
        WHERE {c.compacted} AND {c.active} = 0 AND c.session_id = m.session_id AND c.id < m.id AND c.role = m.role
            AND c.tool_calls IS m.tool_calls AND {c.tool_call_id} IS {m.tool_call_id}
            AND (c.role = 'tool' OR c.content IS m.content)"""
# A compacted row is still history, and its copy is not. An inactive one that was not compacted, the user took back.
# A copy keeps its time, or else is one of a block whose times are a microsecond apart.
_MESSAGES = """
    SELECT m.id, m.session_id, m.role, m.timestamp, m.tool_calls, substr(CAST(m.content AS BLOB), 1, ?) AS content,
        {m.tool_call_id} AS tool_call_id, {m.observed} AS observed, {s.source} AS source, {s.ended_at} AS closed,
        {s.created_source} AS created_source, {m.display_kind} AS display_kind, {m._compressed_summary} AS is_summary
    FROM messages m LEFT JOIN sessions s ON s.id = m.session_id
    WHERE m.role IN ('user', 'assistant', 'tool') AND ({m.active} IS NOT 0 OR {m.compacted}) AND NOT CASE
        WHEN EXISTS (SELECT 1 FROM messages WHERE id IN (m.id - 1, m.id + 1) AND abs(timestamp - m.timestamp) < 5e-6)
        THEN EXISTS (ORIGINAL) ELSE EXISTS (ORIGINAL AND c.timestamp = m.timestamp) END""".replace(
    "ORIGINAL", _ORIGINAL
)


class StateDb:
    def __init__(self, home: Path) -> None:
        self._file = home / layout.TRANSCRIPTS
        self._requests: tuple[object, list[UserRequest]] = (None, [])
        self._attempts: tuple[object, list[SaveAttempt]] = (None, [])
        self._uses: tuple[int, dict[str, datetime]] = (0, {})
        self._open: tuple[object, list[OpenConversation]] = (None, [])

    def revision(self) -> object:
        return revision_of(self._file)

    def conversations(self) -> list[Conversation]:
        return [
            _conversation(*row)
            for row in self._rows("SELECT id, title, started_at FROM sessions ORDER BY started_at DESC")
        ]

    def requests(self) -> list[UserRequest]:
        if self._requests[0] != (revision := self.revision()):
            found = (
                UserRequest(text.strip(), skill)
                for calls, text in islice(self._scan(_REQUESTS, _LONGEST), _LATEST)
                for skill in _viewed(calls)
                if isinstance(text, str) and text.strip() and not text.startswith(_NOT_TYPED)
            )
            self._requests = revision, list(dict.fromkeys(found))
        return self._requests[1]

    def calls(self, since: datetime, until: datetime) -> list[Call]:
        found = []
        for message, at, calls, *session in self._scan(_CALLS, since.timestamp(), until.timestamp()):
            for _, tool, arguments in tool_calls(calls):
                with suppress(ValueError):  # the tool refused it too
                    if tool in layout.PENDING:
                        found.append(Call(_conversation(*session), message, time_of(at), writes_of(tool, arguments)))
        return found

    def save_attempts(self) -> list[SaveAttempt]:
        if self._attempts[0] != (revision := self.revision()):
            with self._opened() as database:
                self._attempts = revision, list(save_attempts(database)) if database else []
        return self._attempts[1]

    def latest(self, limit: int) -> list[Message]:
        return self._messages("ORDER BY m.id DESC LIMIT ?", _GLANCE, limit)[::-1]

    def after(self, message: int, limit: int) -> list[Message]:
        return self._messages("AND m.id > ? ORDER BY m.id LIMIT ?", _WHOLE, message, limit)

    def leading_to(self, message: Message, limit: int) -> list[Message]:
        clause = "AND m.session_id = ? AND m.id < ? ORDER BY m.id DESC LIMIT ?"
        return self._messages(clause, _WHOLE, message.conversation, message.id, limit)[::-1]

    def find(self, mark: Mark) -> int:
        if mark.at is None:
            return 0
        if any(
            time_of(at) == mark.at for (at,) in self._rows("SELECT timestamp FROM messages WHERE id = ?", mark.message)
        ):
            return mark.message
        later = "SELECT coalesce((SELECT min(id) - 1 FROM messages WHERE timestamp > ?), max(id), 0) FROM messages"
        return next((min(found, mark.message) for (found,) in self._rows(later, mark.at.timestamp() + 1e-6)), 0)

    def open_since(self, since: datetime) -> list[OpenConversation]:
        if self._open[0] != (asked := (self.revision(), since)):
            with self._opened() as database:
                self._open = asked, list(open_conversations(database, since)) if database else []
        return self._open[1]

    def last_uses(self) -> Mapping[str, datetime]:
        """Each message is read once."""
        newest = self._newest()
        read, uses = (self._uses[0], dict(self._uses[1])) if self._uses[0] <= newest else (0, {})
        for at, calls, said in self._scan(_USES, after=read):
            for skill in (*_viewed(calls), *_INVOKED.findall(said)):
                uses[skill] = max(time_of(at), uses.get(skill, time_of(at)))
        self._uses = newest, uses
        return uses

    def _messages(self, clause: str, *values: object) -> list[Message]:
        return [message_of(dict(row)) for row in self._rows(f"{_MESSAGES} {clause}", *values)]

    def _newest(self) -> int:
        return next((found or 0 for (found,) in self._rows("SELECT max(id) FROM messages")), 0)

    def _scan(self, query: str, *values: object, after: int = 0) -> Iterator[Any]:
        """Run a query on one batch of messages at a time, the newest first. It takes the batch's first and last id."""
        last = self._newest()
        while first := next((found for (found,) in self._rows(_NEXT_BATCH, after, last, _BATCH)), None):
            yield from self._rows(query, first, last, *values)
            last = first - 1

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._opened() as database:
            return database.execute(_with_known_columns(query, database), values).fetchall() if database else []

    def _opened(self) -> AbstractContextManager[sqlite3.Connection | None]:
        return opened(self._file, layout.TRANSCRIPTS, "sessions", "messages")


def _with_known_columns(query: str, database: sqlite3.Connection) -> str:
    """Some releases lack the columns in braces, which are then NULL."""
    if "{" not in query:
        return query
    tables = {"m": "messages", "c": "messages", "u": "messages", "s": "sessions"}
    columns = {alias: database.execute(f"PRAGMA table_info({table})") for alias, table in tables.items()}
    known = {f"{alias}.{column['name']}" for alias in columns for column in columns[alias]}
    return re.sub(r"\{(.+?)\}", lambda match: match[1] if match[1] in known else "NULL", query)


def _viewed(calls: str) -> list[str]:
    return [str(given["name"]) for _, tool, given in tool_calls(calls) if tool == "skill_view" and given.get("name")]


def _conversation(identity: object, title: object, started: object) -> Conversation:
    return Conversation(str(identity), str(title or ""), time_of(started))
