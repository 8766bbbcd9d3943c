"""The loop of a worker process: each line of stdin is a request, and gets a line of stdout.

It also runs in the host's interpreter, so it imports nothing but the standard library. The records are in `wire`.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

Record = dict[str, Any]
Complete = Callable[[Record], Any]  # gives a response in the style of OpenAI's client

_STATUSES = {401: "key", 402: "credit", 403: "forbidden", 404: "missing", 429: "rate"}
_STATUSES |= {502: "busy", 503: "busy", 529: "busy"}
_MESSAGE_FIELDS = ("reasoning_content", "reasoning_details", "thinking_blocks")
_CALL_FIELDS = ("extra_content", "provider_specific_fields")


def serve(connect: Callable[[], tuple[Complete, Record, str]]) -> None:
    """`connect` gives the call, the greeting, and a credential that no message may quote."""
    replies = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8", errors="replace")  # for lone surrogates
    os.dup2(2, 1)  # what a client prints must not mix with the replies

    def send(record: Record) -> None:
        line = json.dumps(record, ensure_ascii=False, default=lambda value: getattr(value, "__dict__", None))
        print(line, file=replies)

    try:
        complete, greeting, credential = connect()
    except Exception as error:  # noqa: BLE001  each client has errors of its own
        broken = isinstance(error, ImportError | AttributeError | TypeError)
        send({"error": str(error) or type(error).__name__, "broken": broken})
        return
    send(greeting)
    for line in sys.stdin.buffer:
        try:
            reply = _reply(complete(json.loads(line)))
        except Exception as error:  # noqa: BLE001
            reply = _failure(error, credential)
        send(reply)


def _reply(response: Any) -> Record:
    if not hasattr(response, "choices"):
        raise ValueError("Its reply is not a chat completion.")
    if not response.choices:
        return {}
    choice, usage = response.choices[0], getattr(response, "usage", None)
    message = choice.message
    extras = getattr(message, "provider_specific_fields", None) or {}
    refusal = getattr(message, "refusal", None) or extras.get("refusal")
    endings = {"content_filter": "refused", "length": "cut off"}
    calls = [
        {
            "id": str(call.id),
            "name": str(call.function.name),
            "arguments": str(call.function.arguments or "{}"),
            "replayed": _fields(call, _CALL_FIELDS),
        }
        for call in message.tool_calls or ()
    ]
    return {
        "text": str(refusal or message.content or ""),
        "calls": calls,
        "fault": "refused" if refusal else endings.get(choice.finish_reason),
        "tokens_in": getattr(usage, "prompt_tokens", 0) or 0,
        "tokens_out": getattr(usage, "completion_tokens", 0) or 0,
        "cost": getattr(response, "_hidden_params", {}).get("response_cost"),
        "replayed": {name: extras[name] for name in _MESSAGE_FIELDS if extras.get(name)}
        | _fields(message, _MESSAGE_FIELDS),
    }


def _fields(value: object, names: tuple[str, ...]) -> Record:
    return {name: field for name in names if (field := getattr(value, name, None)) is not None}


def _failure(error: Exception, credential: str) -> Record:
    """litellm rewrites the status and drops the headers, so they are taken from the error that came first."""
    causes = list(_causes(error))
    responses = (getattr(cause, "response", None) for cause in reversed(causes))
    response = next((response for response in responses if hasattr(response, "status_code")), None)
    status = getattr(response or error, "status_code", 0)
    status = status if isinstance(status, int) else 0
    message = str(error).partition("Traceback")[0].rpartition("Exception - ")[2]
    if isinstance(body := getattr(error, "body", None), dict):
        message = str(body.get("message") or message)
    return {
        "fault": _fault(" ".join(type(cause).__name__ for cause in causes), status, str(error).lower()),
        "text": message.replace(credential, "••••••••") if len(credential) > 5 else message,
        "status": status,
        "retry_after": _seconds(getattr(response, "headers", {}).get("retry-after", "")),
    }


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _fault(error_types: str, status: int, message: str) -> str:
    overflows = any(f"context{gap}{word}" in message for gap in " _" for word in ("length", "size", "window"))
    if "ContextWindowExceeded" in error_types or overflows or "prompt is too long" in message:
        return "too long"
    if "Timeout" in error_types:
        return "timeout"
    if "ContentPolicyViolation" in error_types:
        return "refused"
    if "insufficient_quota" in message or "exceeded your current quota" in message:
        return "credit"
    if status in _STATUSES:
        return _STATUSES[status]
    unreachable = any(words in message for words in ("connection error", "connection refused", "errno"))
    return "unreachable" if unreachable else "other"


def _seconds(retry_after: str) -> float | None:
    """The header holds a number of seconds, or a date."""
    with suppress(ValueError):
        return min(max(0.0, float(retry_after)), 1e9)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
