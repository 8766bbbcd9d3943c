"""Write conversations into a home's state.db."""

import json
import sqlite3
import time
from contextlib import closing


class Transcript:
    """Each method returns the id of the last message that it wrote. `ago` is in seconds."""

    def __init__(self, home):
        self._file, self.session, self.ago, self._calls = home.path / "state.db", "s1", 0, 0
        self.sql("PRAGMA journal_mode=WAL")
        self.sql("CREATE TABLE sessions (id PRIMARY KEY, title, started_at, source, ended_at)")
        self.sql(
            "CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, role, content, tool_calls,"
            " tool_call_id, timestamp, observed DEFAULT 0, active DEFAULT 1, compacted DEFAULT 0)"
        )

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self._file)) as database, database:
            return database.execute(statement, values).lastrowid

    def say(self, role, content, calls=None, answers=None):
        at = time.time() - self.ago
        self.sql("INSERT OR IGNORE INTO sessions VALUES (?, '', ?, 'cli', NULL)", self.session, at)
        columns = "session_id, role, content, tool_calls, tool_call_id, timestamp"
        return self.sql(
            f"INSERT INTO messages ({columns}) VALUES (?, ?, ?, ?, ?, ?)",
            self.session,
            role,
            content,
            calls,
            answers,
            at,
        )

    def tool(self, tool, output="{}", /, **given):
        """With an output of None, it is still running."""
        self._calls += 1
        call = {"id": f"call{self._calls}", "function": {"name": tool, "arguments": json.dumps(given)}}
        asked = self.say("assistant", "", json.dumps([call]))
        return asked if output is None else self.say("tool", output, answers=call["id"])

    def turn(self, said, answer="OK."):
        """Returns the id of the user's message."""
        asked = self.say("user", said)
        self.say("assistant", answer)
        return asked

    def rewrite(self, session):
        """As Hermes does on a retry: the same rows and times, under new ids."""
        columns = "session_id, role, content, tool_calls, tool_call_id, timestamp"
        last = self.sql(
            f"INSERT INTO messages ({columns}) SELECT {columns} FROM messages WHERE session_id = ?", session
        )
        self.sql(
            "DELETE FROM messages WHERE session_id = ?1 AND id <= ?2 - (SELECT count(*) / 2 FROM messages WHERE session_id = ?1)",
            session,
            last,
        )

    def chatter(self, turns):
        for n in range(turns):
            self.turn(f"What is {n} and {n}?")
