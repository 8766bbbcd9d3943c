"""The demo as a Claude Code project whose index has outgrown its cap."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from trimtab.core.demo.shared_skills import Call, Stage
from trimtab.core.demo.story import Demo, write
from trimtab.core.hosts.claude_code.discovery import PROJECTS, Project
from trimtab.core.hosts.claude_code.host import ClaudeCodeHost

_SLUG = "-srv-tea-shop"
_TEAS = (
    "Assam",
    "Ceylon",
    "Darjeeling",
    "Genmaicha",
    "Gyokuro",
    "Hojicha",
    "Keemun",
    "Lapsang",
    "Longjing",
    "Matcha",
    "Nilgiri",
    "Oolong",
    "Puerh",
    "Rooibos",
    "Sencha",
)
_ASPECTS = (
    "supplier",
    "grades",
    "packaging",
    "pricing",
    "customs",
    "storage",
    "photos",
    "labels",
    "reviews",
    "samples",
    "returns",
    "bundles",
)
_LINKS = (
    "[Build](build.md) — how to build and test the shop",
    "[Old payment provider](gone.md) — the settings before the switch",
    "[Deploys](deploys.md) — the order of a deploy. The queue worker has to be stopped first, since it holds a lock on "
    "the orders table; the cache is cleared after the migration and never before it, or the old prices come back",
)


def write_demo(folder: Path, now: datetime) -> Demo:
    home, code = folder / ".claude", folder / "tea-shop"
    plugin, memory = home / "plugins/cache/toolbox", home / PROJECTS / _SLUG / "memory"

    def place(category: str, name: str, origin: str) -> Path:
        owner = code / ".claude" if category == "shop" else home
        return (plugin if origin in ("bundled", "hub") else owner) / "skills" / name

    stage = Stage(now, home, home / "skills", place)
    write(
        home / "settings.json",
        json.dumps({"enabledPlugins": {"toolbox@demo": True}, "skillOverrides": {"csv-plot": "off"}}),
    )
    write(
        home / "plugins/installed_plugins.json",
        json.dumps({"version": 2, "plugins": {"toolbox@demo": [{"installPath": str(plugin)}]}}),
    )
    teas = {f"{tea}-{aspect}.md".lower(): f"{tea} {aspect}" for tea in _TEAS for aspect in _ASPECTS}
    for name in (*teas, "build.md", "deploys.md", "stray.md"):
        write(memory / name, f"Notes on {name.removesuffix('.md').replace('-', ' ')}.\n")
    notes = "".join(f"- {entry}\n" for entry in (*stage.entries("removed"), *_LINKS, *stage.entries("memory")))
    catalogue = "".join(f"- [{title}]({name})\n" for name, title in teas.items())
    write(memory / "MEMORY.md", f"# Memory\n\n## Notes\n\n{notes}\n## Teas\n\n{catalogue}")
    write(home / PROJECTS / "-srv-garden-log/memory/MEMORY.md", "- The beds are numbered from the shed.\n")
    for name, at, said, calls in stage.conversations():
        write(
            home / PROJECTS / _SLUG / f"{name}.jsonl",
            "".join(json.dumps(event) + "\n" for event in _events(at, said, calls)),
        )
    lately = stage.lately(
        home / "trimtab/skills.json", lambda skill: ("toolbox:" if skill.is_relative_to(plugin) else "") + skill.name
    )
    return Demo(
        ClaudeCodeHost(Project(home, _SLUG, code, code.name), environ={}), tuple(stage.entries("removed")), lately
    )


def _events(at: datetime, said: str, calls: list[Call]) -> Iterator[dict[str, Any]]:
    def event(seconds: float, kind: str, content: object) -> dict[str, Any]:
        nonlocal at
        at += timedelta(seconds=seconds)
        return {"type": kind, "timestamp": at.isoformat(), "message": {"content": content}}

    yield event(0, "user", said)
    for n, (tool, given, seconds, failed) in enumerate(calls):
        name = {"terminal": "Bash", "skill_view": "Skill", "skill_manage": "Edit"}.get(tool, "Read")
        subject: dict[str, dict[str, Any]] = {
            "Skill": {"skill": given.get("name")},
            "Edit": {"file_path": f"~/.claude/skills/{given.get('name')}/SKILL.md"},
        }
        use = {"type": "tool_use", "id": f"t{n}", "name": name, "input": given | subject.get(name, {})}
        yield event(1.3, "assistant", [use])
        yield event(seconds, "user", [{"type": "tool_result", "tool_use_id": f"t{n}", "is_error": failed}])
    yield event(1.7, "assistant", "Done.")
