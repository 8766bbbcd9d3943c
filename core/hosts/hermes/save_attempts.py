"""The agent's recent calls of its memory tool, and which of them Hermes refused for lack of room."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from trimtab.core.domain.conversations import Result, SaveAttempt
from trimtab.core.domain.staged import EntryWrite
from trimtab.core.hosts.hermes.messages import time_of, tool_calls
from trimtab.core.hosts.hermes.tool_calls import result_of, writes_of
from trimtab.core.text.files import encodable

_LATEST = 5000  # messages
_CALLS = """
    SELECT id, session_id, timestamp, tool_calls FROM messages
    WHERE id > (SELECT max(id) FROM messages) - ? AND role = 'assistant' AND tool_calls LIKE '%"memory"%' ORDER BY id"""
_ANSWER = """
    SELECT substr(content, 1, 300) FROM messages
    WHERE id BETWEEN ?1 AND ?1 + 500 AND session_id = ?2 AND role = 'tool' AND tool_call_id = ?3 ORDER BY id LIMIT 1"""
_FULL = re.compile(r'"error": "[^"]{0,80}\d/[\d,]+ chars')  # each refusal for room gives the size over the cap
_GIVEN_UP = '"error": "Memory consolidation failed'  # after a few failures in one turn, of whatever kind


def save_attempts(database: sqlite3.Connection) -> Iterator[SaveAttempt]:
    """Oldest first. A call that failed for another reason, such as Hermes's own scanner, is left out."""
    was_full: dict[object, bool] = {}  # by conversation, at its latest call
    for message, conversation, at, calls in database.execute(_CALLS, (_LATEST,)).fetchall():
        for identity, arguments in ((call[0], call[2]) for call in tool_calls(calls) if call[1] == "memory"):
            row = database.execute(_ANSWER, (message, conversation, encodable(str(identity)))).fetchone()
            answer = str(row[0]) if row else ""
            failed = result_of(answer) is Result.FAILED
            is_full = was_full.get(conversation, False) if _GIVEN_UP in answer else bool(_FULL.search(answer))
            was_full[conversation] = is_full = failed and is_full
            if is_full or (row and not failed):
                with suppress(ValueError):  # the tool refused it too
                    writes = (write for write in writes_of("memory", arguments) if isinstance(write, EntryWrite))
                    yield SaveAttempt(time_of(at), tuple(w for w in writes if w.text == encodable(w.text)), is_full)
