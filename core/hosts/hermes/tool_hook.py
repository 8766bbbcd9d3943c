"""Hermes's shell hooks. The agent waits for them, so this reads as little as it can."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from trimtab.core.domain.conversations import Moment, Result, Signal
from trimtab.core.domain.hook import GuardsTerminal, TerminalCall
from trimtab.core.domain.memory import Target
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.staged import Act, EntryWrite, SkillWrite
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.tool_calls import result_of, use_of, write_of
from trimtab.core.text.files import MAX_DATA_BYTES, parse_json, plain, read_text, text_or_nothing

_NEW_TEXT = ("content", "new_text", "new_string", "file_content")
_MAX_DEPTH = 16
_MOMENTS = {
    "pre_tool_call": Moment.CALLED,
    "post_tool_call": Moment.RETURNED,
    "on_session_end": Moment.TURN_ENDED,
    "on_session_finalize": Moment.CLOSED,
}


class HermesHook(GuardsTerminal):
    options: Sequence[str] = ()
    advice = ""

    def __init__(self, home: Path) -> None:
        self.home, self.state = home, home / layout.STATE

    def writes(self, payload: bytes) -> Iterator[EntryWrite | SkillWrite]:
        call = json.loads(payload)
        if call.get("hook_event_name", "pre_tool_call") != "pre_tool_call" or call["tool_name"] not in layout.PENDING:
            return
        tool, given = call["tool_name"], call["tool_input"]
        listed = given.get("operations")
        # Whichever of these a version of Hermes would heed, and whatever else they hold, each is checked.
        operations = [step for step in listed if isinstance(step, dict)] if isinstance(listed, list) else []
        for fields in (given, *({"name": given.get("name")} | operation for operation in operations)):
            try:
                yield write_of(tool, fields)
            except ValueError:
                text = "\n".join(value for key in _NEW_TEXT if isinstance(value := fields.get(key), str))
                if tool == "memory":
                    yield EntryWrite(Act.ADD, Target.MEMORY, text)
                else:
                    yield SkillWrite(Act.ADD, str(fields.get("name") or ""), SKILL_FILE, text)

    def signal(self, payload: bytes) -> Signal | None:
        call = json.loads(payload)
        moment, extra = _MOMENTS.get(call.get("hook_event_name")), call.get("extra") or {}
        if moment is None or not call.get("session_id"):
            return None
        tool, spent = call.get("tool_name"), extra.get("duration_ms")
        results = {"blocked": Result.BLOCKED, "error": Result.FAILED}
        result = results.get(extra.get("status", "")) or result_of(str(extra.get("result")))
        use = use_of(extra.get("tool_call_id") or "", str(tool), call.get("tool_input") or {}) if tool else None
        result = Result.STOPPED if extra.get("interrupted") else result
        return Signal.of_now(moment, call["session_id"], extra.get("turn_id"), use, result, spent)

    def is_pinned(self, skill: str) -> bool:
        """The tool goes by a skill's folder, and its pin by the name in its frontmatter."""
        if not self._pinned:
            return False
        if self._pinned & {skill, skill.rpartition("/")[2]}:
            return True
        return any(self._pinned & {_name_of(folder), self._relative(folder)} for folder in self._folders(skill))

    def text_of(self, skill: str, file: str) -> str:
        folder = next(self._folders(skill), None)
        inside = folder and (folder / file).resolve().is_relative_to(folder.resolve())
        return (read_text(folder / file) or "") if folder and inside else ""

    def terminal_call(self, payload: bytes) -> TerminalCall | None:
        call = json.loads(payload)
        if call.get("hook_event_name", "pre_tool_call") != "pre_tool_call" or call["tool_name"] != layout.TERMINAL:
            return None
        given, variables = call["tool_input"], {"HERMES_HOME": str(self.home), **os.environ}
        start = os.path.join(call.get("cwd") or "/", os.path.expanduser(variables.get("TERMINAL_CWD", "")))
        conversation, folder = str(call.get("session_id") or ""), str(given.get("workdir") or "")
        return TerminalCall(conversation, given["command"], start, folder, variables, bool(given.get("background")))

    def own_skill(self, file: Path) -> str | None:
        """A skill that the agent makes in a conversation gets no marker, so all but bundled and hub skills count."""
        inside = (folder for folder in (file, *file.parents) if any(root in folder.parents for root in self._roots))
        if (folder := next((folder for folder in inside if os.path.isfile(folder / SKILL_FILE)), None)) is None:
            return None
        from trimtab.core.hosts.hermes.sidecars import is_installed  # the agent waits, and most calls do not need it

        name = _name_of(folder)
        return None if is_installed(self.home, name, self._relative(folder)) else name

    def is_sandboxed(self) -> bool:
        """The terminal tool goes by this variable, which the hook inherits. Where it is unset, the config decides."""
        from trimtab.core.hosts.hermes.config_reader import Reader

        backend = os.environ.get("TERMINAL_ENV") or Reader(self.home, []).find("terminal", "backend")[0]
        return (backend or "local") != "local"

    def answer(self, refusal: str | None) -> str:
        return json.dumps({"decision": "block", "reason": refusal} if refusal else {})

    def setup(self, command: str) -> str:
        entry = f"    - command: {json.dumps(command, ensure_ascii=False)}\n      timeout: 10"
        guard, *others = (f"  {event}:\n{entry}" for event in _MOMENTS)
        return (
            f"# Add this to {self.home / layout.CONFIG}, then restart Hermes.\n"
            "# It asks for your consent once. With no terminal, start it once with --accept-hooks.\n"
            f'hooks:\n{guard}\n      matcher: "{"|".join((*layout.PENDING, layout.TERMINAL))}"'
            f"  # only policies.sandbox_scripts needs {layout.TERMINAL}\n"
            "  # The rest only feed the Activity screen, and can be left out.\n" + "\n".join(others)
        )

    @cached_property
    def _pinned(self) -> set[str | None]:
        source = read_text(self.home / layout.USAGE, MAX_DATA_BYTES) or "{}"
        records = parse_json(source, layout.USAGE)
        return {key for key, record in records.items() if isinstance(record, dict) and record.get("pinned")}

    @cached_property
    def _roots(self) -> list[Path]:
        """The folders of the agent's own skills. The config is slow to parse, and seldom names a second one."""
        roots = [(self.home / layout.SKILLS).resolve()]
        if "create_dir" in text_or_nothing(self.home / layout.CONFIG):
            from trimtab.core.hosts.hermes.config import read_config

            roots += filter(None, [read_config(self.home, []).skills.create_dir])
        return roots

    def _relative(self, folder: Path) -> str:
        return next(folder.relative_to(root).as_posix() for root in self._roots if root in folder.parents)

    def _folders(self, skill: str) -> Iterator[Path]:
        name, level = skill.rpartition("/")[2], list(map(str, self._roots))
        for _ in range(_MAX_DEPTH):
            below = []
            for folder in level:
                with suppress(OSError):
                    visible = (entry for entry in os.scandir(folder) if entry.name[0] != ".")
                    below += [entry.path for entry in visible if entry.is_dir(follow_symlinks=False)]
            named = (Path(folder) for folder in below if folder.endswith(f"/{name}"))
            yield from (folder for folder in named if os.path.isfile(folder / SKILL_FILE))
            level = [folder for folder in below if not os.path.exists(f"{folder}/{SKILL_FILE}")]


def _name_of(folder: Path) -> str:
    line = re.search(r"^name:(.*)", plain(read_text(folder / SKILL_FILE) or ""), re.MULTILINE)
    return (line[1].strip(" \t'\"") if line else "") or folder.name
