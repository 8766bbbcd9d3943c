"""Claude Code's tool hooks. The agent waits for them, so this reads as little as it can.

An answer never allows a call, which would skip the user's own permission rules. It refuses, or says nothing.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from trimtab.core.domain.conversations import Moment, Result, Signal
from trimtab.core.domain.staged import Act, EntryWrite, SkillWrite
from trimtab.core.hosts.base.file_tools import call_of, edits_in
from trimtab.core.hosts.base.records import FILE, parse_records
from trimtab.core.hosts.claude_code.discovery import NAME, PROJECTS, STATE, Project, fixed_slug, main_root, short_slug
from trimtab.core.hosts.claude_code.settings import memory_folder, read_options
from trimtab.core.hosts.shared.address import real
from trimtab.core.text.files import MAX_DATA_BYTES, read_text

_WRITERS = "Write|Edit|MultiEdit"
_MOMENTS = {
    "PreToolUse": Moment.CALLED,
    "PostToolUse": Moment.RETURNED,
    "PostToolUseFailure": Moment.RETURNED,
    "Stop": Moment.TURN_ENDED,
    "SessionEnd": Moment.CLOSED,
}


class ClaudeCodeHook:
    options: Sequence[str] = ("--host", NAME)

    def __init__(self, home: Path, payload: bytes) -> None:
        self.home, root = home, None
        with suppress(ValueError, TypeError, KeyError):
            root = main_root(real(json.loads(payload)["cwd"]))
        self._project = Project(home, fixed_slug(home) or (short_slug(root) if root else ""), root, "")
        self.state = home / self._project.state_folder

    def writes(self, payload: bytes) -> Iterator[EntryWrite | SkillWrite]:
        """A memory file is checked as a skill's is, by what the call adds to it."""
        call = json.loads(payload)
        if call.get("hook_event_name") != "PreToolUse" or not re.fullmatch(_WRITERS, call["tool_name"]):
            return
        given = call["tool_input"]
        file = Path(os.path.normpath(Path(call.get("cwd") or "/", os.path.expanduser(given["file_path"]))))
        if (folder := self._guarded(file) or self._guarded(file := real(file))) is None:
            return
        name = str(file.relative_to(folder))
        if isinstance(text := given.get("content"), str):
            yield SkillWrite(Act.REPLACE, str(folder), name, text)
        yield from (
            SkillWrite(Act.PATCH if old else Act.ADD, str(folder), name, new, old) for old, new in edits_in(given)
        )

    def signal(self, payload: bytes) -> Signal | None:
        call = json.loads(payload)
        event, tool, spent = call.get("hook_event_name"), call.get("tool_name"), call.get("duration_ms")
        if (
            event not in _MOMENTS or not call.get("session_id") or "cursor_version" in call
        ):  # Cursor runs these hooks too
            return None
        use = call_of(call.get("tool_use_id"), tool, call.get("tool_input") or {})[0] if tool else None
        result = Result.FAILED if event == "PostToolUseFailure" else Result.OK
        return Signal.of_now(_MOMENTS[event], call["session_id"], call.get("prompt_id"), use, result, spent)

    def is_pinned(self, skill: str) -> bool:
        return real(skill) in self._pinned and os.path.exists(f"{skill}/SKILL.md")

    def text_of(self, skill: str, file: str) -> str:
        return read_text(Path(skill, file)) or ""

    def answer(self, refusal: str | None) -> str:
        denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": refusal}
        return json.dumps({"hookSpecificOutput": denial} if refusal else {})

    def setup(self, command: str) -> str:
        hooks = [{"type": "command", "command": command, "timeout": 10}]
        events = {"PreToolUse": [{"matcher": _WRITERS, "hooks": hooks}], "SessionEnd": [{"hooks": hooks}]}
        return json.dumps({"hooks": events}, indent=2, ensure_ascii=False)

    @property
    def advice(self) -> str:
        return f"Merge this into {self.home / 'settings.json'}, then start a new session."

    def _guarded(self, file: Path) -> Path | None:
        """The skill's folder or the memory folder that the file is in. Any other file is none of Trimtab's business."""
        for folder in file.parents:
            root = folder.parent
            if root.name == "skills" and (root.parent.name == ".claude" or real(root.parent) == self.home):
                return folder
            if folder.name == "memory" and real(root.parent) == self.home / PROJECTS:
                return folder
        elsewhere = (memory_folder(self._project, read_options(self._project)), *self._pinned)
        return next((folder for folder in file.parents if folder in elsewhere), None)

    @cached_property
    def _pinned(self) -> set[Path]:
        records = parse_records(read_text(file := self.home / STATE / FILE, MAX_DATA_BYTES), str(file))
        return {real(self.home / key) for key, record in records.skills.items() if record.pinned}
