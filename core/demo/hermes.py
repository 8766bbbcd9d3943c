"""Write the built-in demo home, dated relative to today."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from trimtab.core.demo.story import SOURCE, Demo, Story, copy_folder, rewound, write
from trimtab.core.domain.memory import Target
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.hosts.hermes import layout, usage
from trimtab.core.hosts.hermes.host import HermesHost
from trimtab.core.hosts.shared.entry_list import DELIMITER


def write_demo(folder: Path, now: datetime) -> Demo:
    """Fill an empty folder."""
    told = Story(now)
    story, today = told.parts, told.today
    copy_folder(SOURCE / "skills", folder / layout.SKILLS)
    copy_folder(SOURCE / "archive", folder / layout.SKILLS / layout.ARCHIVE)
    skills: dict[str, dict[str, Any]] = story["skills"]
    removed = tuple(told.entries("removed"))
    entries = {"memory": [*removed, *told.entries("memory")], "user": told.entries("user")}
    contents = {path: DELIMITER.join(entries[target]) for target, path in layout.MEMORY_FILES.items()}
    contents |= {f"{path}.lock": "" for path in layout.LOCKED} | {layout.JOBS_LOCK: ""}
    merged = today - timedelta(story["consolidated"].pop("days"))
    contents[f"{layout.REPORTS}/{merged:%Y%m%d-%H%M%S}/run.json"] = json.dumps(
        {"started_at": merged.isoformat(), "consolidated": [story["consolidated"]]}
    )
    records = {name: _record(row, today) for name, row in skills.items() if "created" in row}
    from_hub: dict[str, object] = {name: {} for name, row in skills.items() if row["origin"] == "hub"}
    curator = {"last_run_at": (today - timedelta(5)).isoformat(), "paused": False}
    jobs = [{"id": f"job{n}", "skills": [job["skill"]], **job} for n, job in enumerate(story["cron"])]
    contents |= {
        layout.CONFIG: f"skills:\n  disabled: {json.dumps(story['disabled'])}\n",
        layout.USAGE: usage.render_usage(records, None),
        layout.BUNDLED: "".join(f"{name}:0\n" for name, row in skills.items() if row["origin"] == "bundled"),
        layout.HUB: json.dumps({"version": 1, "installed": from_hub}),
        layout.CURATOR_STATE: json.dumps(curator, indent=2),
        layout.JOBS: json.dumps({"jobs": jobs}),
    }
    for path, text in contents.items():
        write(folder / path, text)
    _write_pending(folder, story["pending"], today)
    _write_transcripts(folder / layout.TRANSCRIPTS, story["conversations"], today)
    lately = [(folder / change["file"], change["was"], change["now"]) for change in story["lately"]]
    carry_on, memory = rewound(lately), folder / layout.MEMORY_FILES[Target.MEMORY]
    whole = memory.read_bytes().decode().split(DELIMITER)
    growth = [partial(write, memory, DELIMITER.join(whole[: len(whole) - fewer])) for fewer in (4, 3, 2, 1, 0)]
    return Demo(HermesHost(folder.resolve()), removed, carry_on, growth)


def write_profiles(folder: Path, now: datetime) -> None:
    """Add smaller profiles beside the demo home, each with some of its entries and skills."""
    told = Story(now)
    for name, profile in told.parts["profiles"].items():
        home = folder / "profiles" / name
        write(home / layout.CONFIG, "memory: {}\n")
        for target, path in layout.MEMORY_FILES.items():
            shared = told.entries(target)
            write(home / path, DELIMITER.join(e if isinstance(e, str) else shared[e] for e in profile[target]))
        for skill, edit in profile["skills"].items():
            copy_folder(SOURCE / "skills" / skill, home / layout.SKILLS / skill)
            file = home / layout.SKILLS / skill / SKILL_FILE
            write(file, file.read_bytes().decode() + edit)


def _write_pending(folder: Path, writes: list[dict[str, Any]], today: datetime) -> None:
    for staged in writes:
        record = staged | {"created_at": (today - timedelta(staged["days"])).timestamp()}
        write(folder / layout.PENDING[staged["tool"]] / f"{staged['id']}.json", json.dumps(record))


def _write_transcripts(file: Path, conversations: list[dict[str, Any]], today: datetime) -> None:
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE sessions (id, title, started_at)")
        columns = "session_id, role, content, tool_calls, tool_call_id, timestamp"
        database.execute(f"CREATE TABLE messages (id INTEGER PRIMARY KEY, {columns})")
        for n, conversation in enumerate(conversations, 1):
            session, at = (
                f"demo-{n}",
                (today - timedelta(conversation["days"], hours=-conversation.get("hour", 0))).timestamp(),
            )
            database.execute("INSERT INTO sessions VALUES (?, ?, ?)", (session, conversation["said"], at))
            for *row, seconds in _exchange(conversation):
                database.execute(
                    "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)", (session, *row, at := at + seconds)
                )


def _exchange(conversation: dict[str, Any]) -> Iterator[tuple[str, str | None, str | None, str | None, float]]:
    """Each message, with the seconds since the one before."""
    yield "user", conversation["said"], None, None, 0
    for n, (tool, given) in enumerate(call for turn in conversation["calls"] for call in turn.items()):
        seconds, code = given.pop("took", 0.1), given.pop("exit", 0)
        error = given.pop("error", None)
        call = {"id": f"call{n}", "function": {"name": tool, "arguments": json.dumps(given)}}
        yield "assistant", None, json.dumps([call]), None, 1.3
        yield (
            "tool",
            json.dumps({"success": False, "error": error} if error else {"exit_code": code}),
            None,
            f"call{n}",
            seconds,
        )
    yield "assistant", "Done.", None, None, 1.7


def _record(row: dict[str, Any], today: datetime) -> usage.Record:
    def ago(key: str) -> str | None:
        return (today - timedelta(row[key])).isoformat() if key in row else None

    return usage.new_record(today - timedelta(row["created"])) | {
        "created_by": "agent" if row["origin"] == "agent" else None,
        "use_count": row.get("uses", 0),
        "view_count": row.get("uses", 0),
        "patch_count": row.get("patches", 0),
        "last_used_at": ago("used"),
        "last_viewed_at": ago("used"),
        "last_patched_at": ago("patched"),
        "archived_at": ago("archived"),
        "state": row.get("state", "active"),
        "pinned": row.get("pinned", False),
    }
