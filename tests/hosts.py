"""A home of each kind, built by hand in a user's folder, with the same few verbs."""

import json
import re
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import zstandard

from tests.homes import Home


def iso(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat()


class AnyHome(Home):
    """`notes` is its memory file, and `root` its folder of skills, both relative to the home."""

    notes, root = None, "skills"

    def __init__(self, user, name):
        self.user, self.path = user, user / name
        self.path.mkdir(parents=True, exist_ok=True)

    def memory(self, *entries):
        bullets = "".join("- {}\n".format(entry.replace("\n", "\n  ")) for entry in entries)
        return self.write(self.notes, f"# Memory\n\n<!-- kept by hand -->\n\n## Notes\n\n{bullets}")

    def agent_adds(self, entry):
        self.write(self.notes, f"{self.read(self.notes)}- {entry}\n")

    def entries(self):
        return self.json("memory", "show")[0]["texts"]

    def skill(self, path, *arguments, root=None, **fields):
        return super().skill(path, *arguments, root=root or self.root, **fields)

    def tree(self):
        """All that the user has, apart from Trimtab's own folders."""
        everything = Home.tree(type("User", (), {"path": self.user}))
        return {
            path: one
            for path, one in everything.items()
            if not re.search(r"(^|/)(trimtab|\.local|\.cache)(/|$)|-wal$|-shm$", path)
        }


class Hermes(AnyHome):
    name, notes = "hermes", "memories/MEMORY.md"

    def __init__(self, user):
        super().__init__(user, ".hermes")
        (self.path / "memories").mkdir()

    def memory(self, *entries):
        return self.write(self.notes, "\n§\n".join(entries))

    def agent_adds(self, entry):
        self.write(self.notes, f"{self.read(self.notes)}\n§\n{entry}")


class OpenClaw(AnyHome):
    name, notes, root = "openclaw", "workspace/MEMORY.md", "workspace/skills"

    def __init__(self, user, folder=".openclaw"):
        super().__init__(user, folder)
        (self.path / "workspace").mkdir()
        self.config("{ /* nothing set */ }")

    def config(self, settings):
        self.write("openclaw.json", settings if isinstance(settings, str) else json.dumps(settings))

    def sql(self, file, *statements):
        (self.path / file).parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path / file)) as database, database:
            for statement, *values in statements:
                database.execute(statement, values)

    def agent_wrote(self, file="MEMORY.md", origin="agent", workspace=None):
        """The row that OpenClaw's file tools leave."""
        names = (workspace or str(self.path / "workspace"), file)
        key = ":".join(sha256(name.encode()).hexdigest() for name in names)
        value = {
            "version": 1,
            "fileHash": sha256(self.read(f"workspace/{file}").encode()).hexdigest(),
            "originClass": origin,
        }
        self.sql(
            "state/openclaw.sqlite",
            [
                "CREATE TABLE IF NOT EXISTS plugin_state_entries (plugin_id, namespace, entry_key PRIMARY KEY, value_json)"
            ],
            [
                "REPLACE INTO plugin_state_entries VALUES ('core:memory-artifact-provenance', 'workspace-files', ?, ?)",
                key,
                json.dumps(value),
            ],
        )

    def counted(self, folder, uses, days):
        self.sql(
            "state/openclaw.sqlite",
            ["CREATE TABLE IF NOT EXISTS skill_usage (skill_file PRIMARY KEY, last_used_at_ms, use_count)"],
            [
                "REPLACE INTO skill_usage VALUES (?, ?, ?)",
                f"{folder}/SKILL.md",
                int((time.time() - days * 86400) * 1000),
                uses,
            ],
        )

    def talked(self, session, said, days=0, reads=(), stored="jsonl", agent="main", key="agent:main:main", **more):
        calls = [
            {"type": "toolCall", "id": f"c{n}", "name": "read", "arguments": {"path": path}}
            for n, path in enumerate(reads)
        ]
        messages = [{"role": "user", "content": said, **more}, {"role": "assistant", "content": calls or "Done."}]
        events = [
            json.dumps({"type": "message", "id": f"{session}{n}", "timestamp": iso(days), "message": one})
            for n, one in enumerate(messages)
        ]
        if stored == "jsonl":
            return self.write(f"agents/{agent}/sessions/{session}.jsonl", "\n".join(events) + "\n")
        cells = [(None, zstandard.compress(one.encode())) if stored == "zstd" else (one, None) for one in events]
        return self.sql(
            f"agents/{agent}/agent/openclaw-agent.sqlite",
            ["CREATE TABLE IF NOT EXISTS transcript_events (session_id, seq, event_json, event_zstd, created_at)"],
            ["CREATE TABLE IF NOT EXISTS session_windows (session_id, session_key)"],
            ["INSERT INTO session_windows VALUES (?, ?)", session, key],
            *(
                [
                    "INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)",
                    session,
                    n,
                    *cell,
                    int((time.time() - days * 86400) * 1000),
                ]
                for n, cell in enumerate(cells)
            ),
        )


class Hermione(OpenClaw):
    memory, agent_adds = Hermes.memory, Hermes.agent_adds

    def __init__(self, user):
        super().__init__(user)
        self.config({"plugins": {"entries": {"hermione": {"enabled": True}}}})


class FarWorkspace(OpenClaw):
    notes, root = "../clawd/MEMORY.md", "../clawd/skills"

    def __init__(self, user):
        super().__init__(user)
        (user / "clawd").mkdir()
        self.config({"agents": {"defaults": {"workspace": "~/clawd"}}})


class ClaudeCode(AnyHome):
    name = "claude-code"

    def __init__(self, user):
        super().__init__(user, ".claude")
        self.code, self.stored = self.project("shop")
        self.notes = f"{self.stored}/memory/MEMORY.md"

    def project(self, name):
        (code := self.user / name).mkdir()
        stored = "projects/" + re.sub("[^A-Za-z0-9]", "-", str(code))
        (self.path / stored).mkdir(parents=True)
        return code, stored

    def topic(self, name, text="A note.\n"):
        return self.write(f"{self.stored}/memory/{name}", text)

    def talked(self, session, *rows, days=0, stored=None):
        """Each row is what the user typed, a tool's call as a dict, or a note of Claude Code's in a tuple."""
        events = [
            {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": f"t{n}", **row}]}}
            if isinstance(row, dict)
            else {
                "type": "user",
                "isMeta": isinstance(row, tuple),
                "message": {"content": row[0] if isinstance(row, tuple) else row},
            }
            for n, row in enumerate(rows)
        ]
        lines = (
            json.dumps(one | {"uuid": f"{session}{n}", "timestamp": iso(days), "cwd": str(self.code)})
            for n, one in enumerate(events)
        )
        return self.write(f"{stored or self.stored}/{session}.jsonl", "\n".join(lines) + "\n")


class ProjectSkills(ClaudeCode):
    root = "../shop/.claude/skills"


class Folder(AnyHome):
    name = "folder"

    def __init__(self, user):
        super().__init__(user, "repository")
        self.write("README.md", "Our skills.\n")
        self.skill("first", description="Is always here.")
