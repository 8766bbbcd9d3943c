"""Claude Code's transcripts: where they are, who said what, and which skills were used."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from trimtab.core.domain.conversations import Message, Result, Role
from trimtab.core.hosts.base.file_tools import call_of
from trimtab.core.hosts.base.logs import Event, EventLog, blocks, file_log, files_in, texts
from trimtab.core.hosts.base.skill_usage import Finder, Use
from trimtab.core.hosts.base.transcripts import LoggedMessage
from trimtab.core.text.files import encodable, mapping

_LOADED = "Base directory for this skill:"
_TYPED = re.compile(r"<command-name>/?([^<\s]+)</command-name>")
_NOT_TYPED = re.compile(r"^\s*(?:<[a-z][\w-]*[ >]|\[Request interrupted|Caveat:)", re.MULTILINE)
_MAX_DEPTH = 6


def logs_in(folder: Path, subagents: int = 0) -> list[EventLog]:
    """`subagents` is how many levels of folders to read as well."""
    logs = []
    for entry in files_in(folder):
        if entry.name.endswith(".jsonl") and (log := file_log(Path(entry.path))):
            logs.append(log)
        elif subagents and entry.name not in ("memory", "tool-results") and os.path.isdir(entry):
            logs += logs_in(Path(entry.path), subagents - 1)
    return logs


def all_logs(projects: Path) -> list[EventLog]:
    return logs_in(projects, _MAX_DEPTH)


def hear(event: Event, log: EventLog) -> Iterator[LoggedMessage]:
    """What `claude -p` was given may be any program's output, so it is not taken for the user's words."""
    if event.get("type") not in ("user", "assistant") or event.get("isSidechain"):
        return
    parts, at = blocks(mapping(event.get("message")).get("content")), event["at"]
    said, attended = texts(parts), not str(event.get("entrypoint")).startswith("sdk")
    if event["type"] == "assistant":
        calls = [part for part in parts if part.get("type") == "tool_use"]
        made = [call_of(call.get("id"), call.get("name"), mapping(call.get("input"))) for call in calls]
        if said or made:
            uses, written = tuple(use for use, _ in made), tuple(write for _, writes in made for write in writes)
            message = Message(0, log.id, Role.AGENT, at, "\n".join(said).strip(), uses=uses, attended=attended)
            yield LoggedMessage(message, tuple(filter(None, map(_called, calls))), written)
        return
    results = [part for part in parts if part.get("type") == "tool_result"]
    for part in results:
        output, answers = "\n".join(texts(blocks(part.get("content")))), encodable(str(part.get("tool_use_id")))
        result = Result.FAILED if part.get("is_error") else Result.OK
        yield LoggedMessage(
            Message(0, log.id, Role.TOOL, at, "", output, answers=answers, result=result, attended=attended)
        )
    if said and (results or event.get("isMeta") or event.get("isCompactSummary")):
        yield LoggedMessage(Message(0, log.id, Role.TOOL, at, "", "\n".join(said), attended=attended))
    elif said:
        own = [_NOT_TYPED.split(text, maxsplit=1)[0] * attended for text in said]
        rest = "\n".join(text.removeprefix(typed) for text, typed in zip(said, own, strict=True))
        yield LoggedMessage(Message(0, log.id, Role.USER, at, "\n".join(own).strip(), rest.strip(), attended=attended))


def _uses(events: Iterable[Event], log: EventLog) -> Iterator[Use]:
    """A built-in command looks like a typed skill, but only a skill is followed by the note of its folder."""
    typed = None
    for event in events:
        parts = blocks(mapping(event.get("message")).get("content"))
        said = "\n".join(texts(parts)) if event.get("type") == "user" else ""
        for call in (part for part in parts if part.get("type") == "tool_use" and _called(part)):
            typed = None
            yield Use(_called(call), event["at"], f"{event.get('uuid')} {call.get('id')}")
        if typed and event.get("isMeta") and said.lstrip().startswith(_LOADED):
            yield Use(typed, event["at"], str(event.get("uuid")))
        if said:
            typed = match[1] if not event.get("isMeta") and (match := _TYPED.search(said)) else None


def _called(call: Event) -> str:
    given = mapping(call.get("input"))
    name = given.get("skill") or given.get("command") or ""
    return encodable(str(name)).strip().lstrip("/") if call.get("name") == "Skill" else ""


FINDER = Finder((b'"Skill"', b"command-name", _LOADED.encode()), _uses)
