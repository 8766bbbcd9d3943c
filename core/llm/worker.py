"""The one call of litellm. It is slow to load and large, so this runs as a process of its own."""

import math
from functools import partial
from typing import Any

import msgspec

from trimtab.core.llm.wire import Request
from trimtab.core.llm.worker_loop import Complete, Record, serve

_CONTEXT_STEP = 8192  # Ollama loads the model again whenever the size of its context changes


def _connect() -> tuple[Complete, Record, str]:
    import litellm

    litellm.suppress_debug_info = True
    return partial(_complete, litellm), {}, ""


def _complete(litellm: Any, record: Record) -> Any:
    request = msgspec.convert(record, Request)
    endpoint = request.endpoint
    options: dict[str, Any] = {"tools": request.tools} if request.tools else {}
    if request.schema and (endpoint.local or litellm.supports_response_schema(endpoint.model)):
        schema = {"name": "answer", "schema": request.schema}
        options["response_format"] = {"type": "json_schema", "json_schema": schema}
    if endpoint.extra_body:
        options["extra_body"] = endpoint.extra_body
    if endpoint.provider == "ollama_chat":  # otherwise Ollama silently cuts a long prompt
        options["num_ctx"] = math.ceil((request.size + request.max_tokens) / _CONTEXT_STEP) * _CONTEXT_STEP
    return litellm.completion(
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


if __name__ == "__main__":
    serve(_connect)
