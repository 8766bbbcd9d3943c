"""The events of a transcript: who said what, and which skills were read."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from trimtab.core.domain.conversations import Message, Result, Role
from trimtab.core.hosts.base.file_tools import call_of
from trimtab.core.hosts.base.logs import Event, EventLog, blocks, texts
from trimtab.core.hosts.base.records import record_key
from trimtab.core.hosts.base.skill_usage import Use
from trimtab.core.hosts.base.transcripts import LoggedMessage
from trimtab.core.hosts.openclaw.discovery import expanded
from trimtab.core.text.files import encodable, mapping

NEEDLES = (b"SKILL.md", b'"cwd"')
_ROLES = {"user": Role.USER, "assistant": Role.AGENT, "toolResult": Role.TOOL}
_READ = re.compile(r"[^\s\"'`=<>|;&]{1,400}(?=/SKILL\.md)")
_STAMP = re.compile(r"\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\] *")
_CONTEXT = r"(?:⟦openclaw:ctx⟧|\(untrusted[^)\n]*\):)"
_METADATA = re.compile(rf"(?:[^\n]*{_CONTEXT}\n```json\n.*?\n```\s*)*", re.DOTALL)
_INJECTED = re.compile(
    rf"^.*(?:{_CONTEXT}|<<<[A-Z_]+|<file\b|<active_memory|<relevant-memories)|^\[(?![^\]\n]*\]\()|^System: ",
    re.MULTILINE,
)


def hear(event: Event, log: EventLog) -> Iterator[LoggedMessage]:
    message = mapping(event.get("message"))
    if event.get("type") != "message" or (role := _ROLES.get(str(message.get("role")))) is None:
        return
    parts = blocks(message.get("content"))
    content, calls = "\n".join(texts(parts)), [part for part in parts if part.get("type") == "toolCall"]
    relayed = message.get("provenance") and mapping(message["provenance"]).get("kind") != "external_user"
    owner = mapping(message.get("__openclaw")).get("senderIsOwner") is not False and not relayed
    own = content if role is Role.AGENT else _typed(content) if role is Role.USER and owner and log.attended else ""
    made = [call_of(call.get("id"), call.get("name"), mapping(call.get("arguments"))) for call in calls]
    answers = encodable(str(message.get("toolCallId") or ""))
    result = Result.FAILED if message.get("isError") else Result.OK
    uses, written = tuple(use for use, _ in made), tuple(write for _, writes in made for write in writes)
    fetched = content.replace(own, "", 1)
    said = Message(0, log.id, role, event["at"], own.strip(), fetched, uses, answers, result, log.attended)
    loaded = tuple(folder.rpartition("/")[2] for call in calls for folder in _skills_read(call))
    yield LoggedMessage(said, loaded, written)


def uses(home: Path, workspaces: dict[str, Path], events: Iterable[Event], log: EventLog) -> Iterator[Use]:
    """OpenClaw has no skill tool: a use is a read of SKILL.md. A skill goes by its folder."""
    base = workspaces[log.place]
    for event in events:
        if event.get("type") == "session" and isinstance(event.get("cwd"), str):
            base = expanded(event["cwd"])
        for call in blocks(mapping(event.get("message")).get("content")):
            for folder in _skills_read(call) if call.get("type") == "toolCall" else ():
                key = record_key(home, os.path.normpath(base / expanded(folder)))
                yield Use(key, event["at"], f"{event.get('id')} {call.get('id')}")


def _skills_read(call: Event) -> list[str]:
    given = mapping(call.get("arguments"))
    if call.get("name") == "read":
        folder, _, file = str(given.get("path") or given.get("file_path")).rpartition("/")
        return [folder] if file == "SKILL.md" and folder else []
    return _READ.findall(command) if "SKILL.md" in (command := str(given.get("command"))[:4000]) else []


def _typed(content: str) -> str:
    """The gateway puts its notes, other people's messages and attachments around the user's own words."""
    text = _STAMP.sub("", content, count=1) if _STAMP.match(content) else content
    text = text[match.end() :] if (match := _METADATA.match(text)) else text
    text = text[match.end() :] if (match := _STAMP.match(text)) else text
    return _INJECTED.split(text, maxsplit=1)[0]
