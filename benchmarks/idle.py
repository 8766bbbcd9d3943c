"""The processor time that `trimtab watch` takes while the agent does nothing. Linux only."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.make_home import make_home

SIZES = ((100, 5_000), (5_000, 500_000))
SECONDS = 60


def write_transcripts(file, messages):
    rows = (
        (n // 100, ("user", "assistant")[n % 2], f"Message {n}. " * 20, time.time() - messages + n)
        for n in range(messages)
    )
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE sessions (id PRIMARY KEY, title, started_at)")
        database.execute(
            "CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, timestamp)"
        )
        database.execute("CREATE INDEX by_session ON messages (session_id, timestamp)")
        database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?, NULL, ?)", rows)


def used(pid):
    """Seconds of processor time, and megabytes of memory."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(fields[21]) * os.sysconf(
        "SC_PAGESIZE"
    ) / 1e6


if __name__ == "__main__":
    print("| Skills | Messages | Of a core | Memory |")
    for skills, messages in SIZES:
        with TemporaryDirectory() as home:
            make_home(Path(home), skills, 0, datetime.now(UTC))
            write_transcripts(Path(home, "state.db"), messages)
            command = [sys.executable, "-m", "trimtab.cli", "--home", home, "watch"]
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env={"HOME": home}) as process:
                next(line for line in process.stderr if "Audit" in line)
                time.sleep(15)
                before = used(process.pid)[0]
                time.sleep(SECONDS)
                after, memory = used(process.pid)
                process.terminate()
            print(f"| {skills:,} | {messages:,} | {(after - before) / SECONDS:.2%} | {memory:.0f} MB |", flush=True)
