"""Run a program as an operator would: a new process, with a scratch HOME, at a terminal if it needs one. Linux only."""

import fcntl
import os
import pty
import re
import select
import sqlite3
import struct
import subprocess
import sys
import termios
import time
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.make_home import make_home
from tests.homes import Home
from tests.real_hermes.hermes import PYTHON, Hermes

HERMES = PYTHON.with_name("hermes")
TRIMTAB = Path(sys.executable).with_name("trimtab")
_ESCAPE = re.compile(rb"\x1b\[[0-9;?<>=]*[ -/]*[@-~]")


@contextmanager
def generated(skills, messages=0):
    """A home that Trimtab has seen before, and the environment to run in."""
    with TemporaryDirectory() as user:
        make_home(home := Path(user, ".hermes"), skills, 0, datetime.now(UTC))
        Hermes(Home(home))  # its offline settings
        if messages:
            _write_transcripts(home / "state.db", messages)
        environment = {
            "HOME": user,
            "HERMES_HOME": str(home),
            "PATH": "/usr/bin:/bin",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
        }
        time.sleep(2)  # a file that was written a moment ago is not cached
        finished([TRIMTAB, "status"], environment)
        yield home, environment


def finished(command, environment):
    """Its seconds, and its peak memory in MB, with that of its children."""
    started = time.perf_counter()
    process = subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peak, ended = 0, os.pidfd_open(process.pid)
    while not select.select([ended], [], [], 0.02)[0]:  # `ru_maxrss` would count this process's memory too
        with suppress(OSError):  # it has just ended
            family = [process.pid, *_children(process.pid)]
            statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in family)
            peak = max(peak, sum(map(int, re.findall(r"VmHWM:\s+(\d+)", statuses))) / 1000)
    os.close(ended)
    process.wait()
    assert process.returncode == 0, command
    return time.perf_counter() - started, peak


def _children(pid):
    return [child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]


def used(pid):
    """Seconds of processor time so far, and MB of memory now."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(fields[21]) * os.sysconf(
        "SC_PAGESIZE"
    ) / 1e6


class Terminal:
    """120 by 40."""

    def __init__(self, command, environment):
        self._end, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, env=environment, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._end)

    def until(self, text, since):
        """The seconds from then until this pattern is painted."""
        painted = b""
        while not re.search(text, _ESCAPE.sub(b"", painted).decode(errors="ignore")):
            assert select.select([self._end], [], [], 120)[0], f"{text!r} was never painted"
            painted += os.read(self._end, 1 << 20)
        return time.perf_counter() - since

    def press(self, key, text):
        self.drain(0.15)
        since = time.perf_counter()
        os.write(self._end, key.encode())
        return self.until(text, since)

    def drain(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self._end], [], [], left)[0]:
                os.read(self._end, 1 << 20)

    def settle(self):
        """Until its background work is done."""
        while True:
            before = used(self.process.pid)[0]
            self.drain(1)
            if used(self.process.pid)[0] - before < 0.1 and not _children(self.process.pid):
                return


def _write_transcripts(file, messages):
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
