"""A request as one plain text, for a program or a chat window."""

import json
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import BadAnswer
from trimtab.core.llm.schemas import parsed
from trimtab.core.llm.wire import Invocation, Reply, Request
from trimtab.core.safety.display import UNSAFE

_HEADINGS = {"system": "# Instructions", "user": "# Data", "assistant": "# Your earlier step", "tool": "# Its result"}
_TOOLS = """# Tools

To call some of these tools, answer with only this JSON object: {"calls": [{"name": "…", "arguments": {…}}]}
You will be asked again, with their results."""


class _Call(Struct, frozen=True):
    name: str
    arguments: dict[str, Any] = {}


class _Calls(Struct, frozen=True):
    calls: list[_Call]


def prompt_for(request: Request) -> str:
    """Control characters are escaped as in JSON, since the prompt may be printed to a terminal."""
    parts = [f"{_HEADINGS[message['role']]}\n\n{_body(message)}" for message in request.messages]
    if request.tools:
        parts.insert(1, f"{_TOOLS}\n\n{json.dumps([tool['function'] for tool in request.tools], ensure_ascii=False)}")
    return UNSAFE.sub(lambda match: json.dumps(match[0])[1:-1], "\n\n".join(parts)) + "\n"


def reply_from(text: str, request: Request) -> Reply:
    """Turn plain text into a reply, with the tool calls that it asks for if the request offered tools."""
    try:
        wanted = parsed(text, _Calls).calls if request.tools else None
    except BadAnswer:
        wanted = None
    if wanted is None:
        return Reply(text)
    calls = (Invocation(f"call{n}", call.name, json.dumps(call.arguments)) for n, call in enumerate(wanted))
    return Reply("" if wanted else "Done", tuple(calls))


def _body(message: dict[str, Any]) -> str:
    functions = [call["function"] for call in message.get("tool_calls", ())]
    calls = [{"name": function["name"], "arguments": json.loads(function["arguments"])} for function in functions]
    return json.dumps({"calls": calls}, ensure_ascii=False) if calls else str(message["content"])
