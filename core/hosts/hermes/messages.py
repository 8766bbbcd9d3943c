"""A row of `messages`, and which of its words are the speaker's own."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from trimtab.core.domain.conversations import Message, Role
from trimtab.core.hosts.hermes.tool_calls import result_of, use_of
from trimtab.core.text.files import encodable, mapping

_UNATTENDED = frozenset({"cron", "subagent", "webhook", "tool", "curator", "kanban", "email", "homeassistant"})
_PARTS = "\0json:"
_ATTACHED = re.compile(r"\n\n--- (?:Attached Context|Context Warnings) ---|<memory-context>")
_NOTE = re.compile(
    r"\[(?:Replying to|System note:|Note:|Triggering message id|The user (?:sent|attached) an image)"
)  # closed by `]`
_UNCLOSED = re.compile(r"\[(?:Content of |IMPORTANT:)")
_SUMMARY = re.compile(r"\[(?:CONTEXT |PRIOR CONTEXT|END OF PRIOR CONTEXT)")
_BRACKETED = re.compile(r"\[(?![^\]\n]*\]\()")  # but not a Markdown link
_SENDER = re.compile(r"\[(?!The user|Continuing|ASYNC|Observed|Recent|Thread)[^\]\n:]{1,64}\] ")  # in a shared thread
_NEW = "\n\n[New message]\n"


def message_of(row: dict[str, Any]) -> Message:
    role = {"user": Role.USER, "assistant": Role.AGENT}.get(row["role"], Role.TOOL)
    content, attended = _text(row["content"] or b""), _UNATTENDED.isdisjoint((row["source"], row["created_source"]))
    is_scaffolding = row["display_kind"] == "hidden" or row["is_summary"] or _SUMMARY.search(content)
    own = "" if role is Role.TOOL or row["observed"] or is_scaffolding else content
    if role is Role.USER:
        own = _typed(own) if attended else ""
    return Message(
        row["id"],
        str(row["session_id"]),
        role,
        time_of(row["timestamp"]),
        own.strip(),
        content.replace(own, "", 1),
        tuple(use_of(*call) for call in tool_calls(row["tool_calls"])),
        str(row["tool_call_id"] or ""),
        result_of(content if role is Role.TOOL else ""),
        attended,
        bool(row["closed"]),
    )


def tool_calls(listed: str) -> Iterator[tuple[object, str, dict[str, Any]]]:
    """Each call's id, tool and arguments. These are a model's, so they need not be JSON."""
    with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
        for call in json.loads(listed):
            arguments = {}
            with suppress(ValueError, TypeError, KeyError):
                arguments = json.loads(call["function"]["arguments"])
            yield call.get("id", ""), encodable(str(call["function"]["name"])), mapping(arguments)


def time_of(seconds: object) -> datetime:
    return datetime.fromtimestamp(seconds if isinstance(seconds, int | float) and 0 < seconds < 1e11 else 0, UTC)


def _text(stored: bytes) -> str:
    content = stored.decode(errors="replace")
    if not content.startswith(_PARTS):
        return content
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        parts = json.loads(content.removeprefix(_PARTS))
        return encodable("\n".join(part["text"] for part in parts if part.get("text")))
    return ""


def _typed(content: str) -> str:
    """Hermes puts files, pages, other people's messages and its own notes into the user's turn.

    Those can imitate their own ends, so each is taken to reach as far as it could. With no end, it is all of the turn.
    """
    text = _ATTACHED.split(content, maxsplit=1)[0]
    if not _BRACKETED.match(text):
        return text
    if _UNCLOSED.search(text):
        return ""
    if _NEW not in text and (sender := _SENDER.match(text)):
        return _typed(text[sender.end() :]) if not _SENDER.match(text, sender.end()) else ""
    end = _NEW if _NEW in text else "]\n\n" if _NOTE.match(text) else None
    return _typed(text.rpartition(end)[2]) if end and end in text else ""
