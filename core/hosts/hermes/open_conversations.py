"""The conversations in state.db that have no end mark, and the skills that each has loaded."""

import re
import sqlite3
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from trimtab.core.domain.conversations import OpenConversation
from trimtab.core.hosts.hermes.messages import time_of, tool_calls

_RECENT = """
    SELECT *, (SELECT max(timestamp) FROM messages WHERE session_id = sessions.id) AS last_message
    FROM sessions WHERE last_message > ?"""
_LOADS = """
    SELECT tool_calls, iif(role = 'user', content, '') FROM messages WHERE session_id = ? AND (
        role = 'assistant' AND tool_calls LIKE '%skill_view%' OR role = 'user' AND content LIKE '%[IMPORTANT: The %')"""
_ONE = re.compile(r'\[IMPORTANT: The (?:user has invoked the )?"([^"\n]+)" skill(?! bundle)')
_BUNDLE = re.compile(r"^Skills loaded: (.+)", re.MULTILINE)


def open_conversations(database: sqlite3.Connection, since: datetime) -> Iterator[OpenConversation]:
    """Versions of Hermes differ in the columns of `sessions`, so a row is read as a mapping."""
    for session in map(dict, database.execute(_RECENT, (since.timestamp(),)).fetchall()):
        if time_of(session.get("ended_at")) < (last := time_of(session["last_message"])):
            skills = frozenset(skill for part in _parts(database, session) for skill in _loaded(database, part))
            yield OpenConversation(str(session["id"]), str(session["title"] or ""), last, skills)


def _parts(database: sqlite3.Connection, session: dict[str, Any]) -> list[object]:
    """Compression may end a session and carry its conversation on in a new one."""
    parts = [session["id"]]
    while (parent := session.get("parent_session_id")) and parent not in parts:
        session = dict(database.execute("SELECT * FROM sessions WHERE id = ?", (parent,)).fetchone() or {})
        if session.get("end_reason") != "compression":
            break
        parts.append(parent)
    return parts


def _loaded(database: sqlite3.Connection, session: object) -> Iterator[str]:
    for calls, said in database.execute(_LOADS, (session,)).fetchall():
        yield from (str(given.get("name")) for _, tool, given in tool_calls(calls) if tool == "skill_view")
        yield from _ONE.findall(str(said))
        yield from (name for names in _BUNDLE.findall(str(said)) for name in names.split(", "))
