"""The one call of litellm. It is slow to load and large, so this runs as a process of its own.

Each line of stdin is a request, and gets a line of stdout.
"""

import os
import sys
from typing import Any

import msgspec

from trimtab.core.llm.wire import Fault, Invocation, Reply, Request
from trimtab.core.text.files import encodable

_STATUSES = {401: Fault.KEY, 403: Fault.KEY, 404: Fault.MISSING, 429: Fault.RATE}


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # litellm prints
    import litellm

    litellm.suppress_debug_info = True
    replies.write(msgspec.json.encode(Reply()) + b"\n")
    for line in sys.stdin.buffer:
        try:
            reply = _complete(litellm, msgspec.json.decode(line, type=Request))
        except Exception as error:  # noqa: BLE001  each provider's client has errors of its own
            reply = Reply(fault=_fault(litellm, error), text=_cause(error))
        replies.write(msgspec.json.encode(reply) + b"\n")


def _complete(litellm: Any, request: Request) -> Reply:
    endpoint = request.endpoint
    options: dict[str, Any] = {"tools": request.tools} if request.tools else {}
    if request.schema and (endpoint.local or litellm.supports_response_schema(endpoint.model)):
        options["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": request.schema},
        }
    if endpoint.extra_body:
        options["extra_body"] = endpoint.extra_body
    response = litellm.completion(
        model=endpoint.model,
        messages=request.messages,
        api_base=endpoint.base_url or None,
        api_key=endpoint.key or ("none" if endpoint.base_url else None),
        max_tokens=request.max_tokens,
        timeout=request.timeout,
        max_retries=0,
        drop_params=True,
        **options,
    )
    if not response.choices:
        return Reply()
    choice, usage = response.choices[0], getattr(response, "usage", None)
    extras = getattr(choice.message, "provider_specific_fields", None) or {}
    refusal = getattr(choice.message, "refusal", None) or extras.get("refusal")
    refused = refusal or choice.finish_reason == "content_filter"
    return Reply(
        str(refusal or choice.message.content or ""),
        tuple(
            Invocation(str(call.id), str(call.function.name), str(call.function.arguments or "{}"))
            for call in choice.message.tool_calls or ()
        ),
        Fault.REFUSED if refused else Fault.CUT_OFF if choice.finish_reason == "length" else None,
        getattr(usage, "prompt_tokens", 0) or 0,
        getattr(usage, "completion_tokens", 0) or 0,
        response._hidden_params.get("response_cost"),
    )


def _fault(litellm: Any, error: Exception) -> Fault:
    said = str(error).lower()
    if isinstance(error, litellm.ContextWindowExceededError) or any(
        f"context{gap}{word}" in said for gap in " _" for word in ("length", "size", "window")
    ):
        return Fault.TOO_LONG
    if isinstance(error, litellm.Timeout):
        return Fault.TIMEOUT
    if isinstance(error, litellm.ContentPolicyViolationError):
        return Fault.REFUSED
    if any(words in said for words in ("connection error", "connection refused", "errno")):
        return Fault.UNREACHABLE
    return _STATUSES.get(getattr(error, "status_code", 0), Fault.OTHER)


def _cause(error: Exception) -> str:
    """The server's own words, without the names of the classes that they passed through."""
    return encodable(str(error).partition("Traceback")[0].rpartition("Exception - ")[2])


if __name__ == "__main__":
    serve()
