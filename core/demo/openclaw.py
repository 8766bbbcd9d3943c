"""The demo as an OpenClaw agent whose dreaming has overfilled its memory."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from trimtab.core.demo.shared_skills import Call, Stage
from trimtab.core.demo.story import Demo, write
from trimtab.core.hosts.base.records import record_key
from trimtab.core.hosts.openclaw.agents import agents_in
from trimtab.core.hosts.openclaw.config import read_config
from trimtab.core.hosts.openclaw.host import OpenClawHost

_CONFIG = """// Two agents share this gateway.
{
  agents: {
    defaults: { bootstrapMaxChars: 2400 },
    entries: { main: { default: true }, family: {} },
  },
  skills: { entries: { "subtitle-sync": { enabled: false } } },
}
"""
_PROMOTED = (
    "Checked the parcel tracking page twice; it was still loading.",
    "Heartbeat ran at 04:00 and found nothing to do.",
    "The user said thanks after the labels had printed.",
)


def write_demo(folder: Path, now: datetime) -> Demo:
    home = folder / ".openclaw"
    workspace, bundled = home / "workspace", folder / "openclaw/skills"
    places = {"bundled": bundled, "hub": workspace / "skills"}
    own = workspace / "skills"
    stage = Stage(now, home, own, lambda category, name, origin: places.get(origin, own / category) / name)
    for name in (name for name, row in stage.parts["skills"].items() if row["origin"] == "hub"):
        write(stage.folders[name] / ".clawhub/origin.json", json.dumps({"version": 1, "slug": name}))
    write(home / "openclaw.json", _CONFIG)
    write(workspace / "MEMORY.md", _memory(stage))
    observed = f"<!-- observed: {stage.ago(60):%Y-%m-%d} | status: %s -->\n\n- %s\n"
    facts = [
        observed % ("superseded", "Wants a summary by email every evening."),
        *(observed % ("active", entry) for entry in stage.entries("user")),
    ]
    write(workspace / "USER.md", "# About the user\n\n" + "\n".join(facts))
    write(home / "workspace-family/MEMORY.md", "# Memory\n\n- The bins go out on Tuesday evening.\n")
    for name, at, said, calls in stage.conversations():
        events = (json.dumps(event) + "\n" for event in _events(stage, at, said, calls))
        write(home / f"agents/main/sessions/{name}.jsonl", "".join(events))
    environ = {"OPENCLAW_BUNDLED_SKILLS_DIR": str(bundled)}
    host = OpenClawHost(agents_in(home, read_config(home, environ), environ)[0], environ=environ)
    lately = stage.lately(home / "trimtab/skills.json", lambda skill: record_key(home, skill))
    return Demo(host, tuple(stage.entries("removed")), lately)


def _memory(stage: Stage) -> str:
    bullets = [f"- {entry}\n" for entry in (*stage.entries("removed"), *stage.entries("memory"))]
    day = f"{stage.ago(4):%Y-%m-%d}"
    promoted = (
        f"<!-- openclaw-memory-promotion:demo{n} -->\n"
        f"- {text} [score=0.81 recalls=0 source=memory/{day}.md:{n}-{n}] <!-- importance: 8 -->\n"
        for n, text in enumerate(_PROMOTED, 1)
    )
    return (
        f"# Memory\n\n## Notes\n\n{''.join(bullets)}\n## Promoted From Short-Term Memory ({day})\n\n{''.join(promoted)}"
    )


def _events(stage: Stage, at: datetime, said: str, calls: list[Call]) -> Iterator[dict[str, Any]]:
    def event(seconds: float, **message: object) -> dict[str, Any]:
        nonlocal at
        return {"type": "message", "timestamp": (at := at + timedelta(seconds=seconds)).isoformat(), "message": message}

    yield event(0, role="user", content=said)
    for n, (tool, given, seconds, failed) in enumerate(calls):
        name = {"terminal": "exec", "skill_manage": "edit"}.get(tool, "read")
        if skill := stage.folders.get(given.get("name", "")):
            path = "/".join((*skill.parts[-3:], "SKILL.md"))
            given = {"path": path, "oldText": given.get("old_string"), "newText": ""}
        yield event(
            1.3, role="assistant", content=[{"type": "toolCall", "id": f"c{n}", "name": name, "arguments": given}]
        )
        yield event(seconds, role="toolResult", toolCallId=f"c{n}", content="", isError=failed)
    yield event(1.7, role="assistant", content="Done.")
