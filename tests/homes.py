"""Build a home on disk, and run Trimtab on it."""

import io
import json
import os
import sqlite3
import stat
import time
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from trimtab.cli.main import main
from trimtab.core.changes.apply import apply
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.workspace import open_workspace

D = "\n§\n"


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def idle(days, **fields):
    """The usage record of a skill that the agent made, and last used this long ago."""
    used = {"created_at": days_ago(days + 100), "last_used_at": days_ago(days), "use_count": 2}
    return {"created_by": "agent", "state": "active", **used, **fields}


def note(text):
    return Entry(Target.MEMORY, text)


@dataclass
class Run:
    code: int
    out: str
    err: str


class Home:
    def __init__(self, path: Path):
        self.path = path
        for folder in ("memories", "skills"):
            (path / folder).mkdir(parents=True, exist_ok=True)

    def write(self, path, content):
        file = self.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.path / path).read_bytes().decode()

    def memory(self, *entries, file="MEMORY.md"):
        return self.write(f"memories/{file}", D.join(entries))

    def entries(self, file="MEMORY.md"):
        return self.read(f"memories/{file}").split(D)

    def limit(self, chars):
        self.write("config.yaml", f"memory:\n  memory_char_limit: {chars}\n")

    def skill(self, path, body="Do the thing.\n", description="Does a thing.", name=None, header="", root="skills"):
        text = f"---\nname: {name or Path(path).name}\ndescription: {description}\n{header}---\n{body}"
        return self.write(f"{root}/{path}/SKILL.md", text).parent

    def usage(self, records=None):
        if records is not None:
            self.write("skills/.usage.json", json.dumps(records, indent=2, sort_keys=True))
        return json.loads(self.read("skills/.usage.json"))

    def jobs(self, *jobs):
        if jobs:
            self.write(
                "cron/jobs.json", json.dumps({"jobs": [{"id": f"j{n}", **job} for n, job in enumerate(jobs)]}, indent=2)
            )
        return json.loads(self.read("cron/jobs.json"))["jobs"]

    def stage(self, name, /, days=0, origin="foreground", **payload):
        """A write that Hermes holds for approval."""
        folder = "skills" if "name" in payload or "name" in payload.get("operations", [{}])[0] else "memory"
        record = {"id": name, "origin": origin, "created_at": time.time() - days * 86400, "payload": payload}
        return self.write(f"pending/{folder}/{name}.json", json.dumps(record))

    def inbox(self):
        return {one["id"]: one["status"] for one in self.json("inbox")}

    def findings(self, command, *arguments):
        result = self.run(command, *arguments, "--json")
        found = json.loads(result.out)["findings"]
        assert result.code == any(one["severity"] == "high" and not one["dismissed"] for one in found)
        return found

    def later(self, days):
        """The home as it is opened so many days from now, or ago."""
        workspace = self.open()
        workspace.clock = lambda: datetime.now(UTC) + timedelta(days)
        return workspace

    def conversation(self, name, said, days=0, **calls):
        at = time.time() - days * 86400
        listed = json.dumps(
            [{"function": {"name": tool, "arguments": json.dumps(given)}} for tool, given in calls.items()]
        )
        with closing(sqlite3.connect(self.path / "state.db")) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS sessions (id, title, started_at)")
            database.execute(
                "CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, timestamp)"
            )
            database.execute("INSERT INTO sessions VALUES (?, ?, ?)", (name, said, at))
            database.executemany(
                "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?)",
                [(name, "user", said, None, at), (name, "assistant", None, listed, at)],
            )

    def refuses(self, *arguments):
        """The command exits 1 and changes nothing. Returns its message."""
        before, result = self.tree(), self.run(*arguments)
        assert result.code == 1, result.out + result.err
        assert self.tree() == before
        return result.err

    def undo(self):
        return self.json("undo", self.json("history", "--by", "trimtab")[0]["id"], "--yes")

    def tree(self):
        """Every one of the agent's files and folders, with its bytes and mode. Locks hold nothing."""
        found = {}
        for folder, folders, files in os.walk(self.path):
            if Path(folder) == self.path and "trimtab" in folders:
                folders.remove("trimtab")
            for path in (Path(folder, name) for name in folders + files if not name.endswith(".lock")):
                status = path.lstat()
                data = path.read_bytes() if stat.S_ISREG(status.st_mode) else None
                found[str(path.relative_to(self.path))] = (
                    status.st_mode,
                    os.readlink(path) if path.is_symlink() else data,
                )
        return found

    def open(self, **options):
        return open_workspace(self.path, **options)

    def propose(self, *intents):
        items = [Item(n, intent, "test", "A reason.") for n, intent in enumerate(intents, 1)]
        return new_proposal(self.open(), "trim", items)

    def apply(self, *intents):
        return apply(self.open(), self.propose(*intents))

    def run(self, *arguments):
        return run("--home", str(self.path), *arguments)

    def json(self, *arguments):
        result = self.run(*arguments, "--json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    def skills(self):
        return {skill["path"]: skill for skill in self.json("skills", "list")}

    def verdicts(self):
        return [item["verdict"] for item in self.json("memory", "trim")["items"]]


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main(arguments)
    return Run(stop.value.code, out.getvalue(), err.getvalue())
