"""A worker that calls Hermes's model with Hermes's own client, so that a sign-in never leaves Hermes's code.

This is a script for Hermes's interpreter, where Trimtab is not installed. It starts in an empty folder.
Arguments: the home; the `auxiliary` setting, or "" for the main model; and "own" or "copy" for the home to run in.

Hermes's `call_llm` is avoided, because after a failure it sends the same text to any other provider that has a key.
"""

import os
import runpy
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Record = dict[str, Any]
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _connect() -> tuple[Callable[[Record], Any], Record, str]:
    home, slot, where = sys.argv[1:]
    _enter(Path(home), copy=where == "copy")
    runtime, model = _runtime(slot)
    client, model = _client(runtime, model)
    address = urlsplit(str(client.base_url).rstrip("/"))
    if address.scheme not in ("http", "https"):
        raise ValueError(f"{runtime['provider']} is an agent with tools of its own, not a plain model.")
    extra_body = (runtime.get("request_overrides") or {}).get("extra_body") or {}

    def complete(request: Record) -> Any:
        from agent.auxiliary_client import auxiliary_max_tokens_param

        options = auxiliary_max_tokens_param(request["max_tokens"], model=model)
        if request["tools"]:
            options["tools"] = request["tools"]
        if request["schema"] and address.hostname in _LOOPBACK:
            shape = {"name": "answer", "schema": request["schema"]}
            options["response_format"] = {"type": "json_schema", "json_schema": shape}
        if body := extra_body | request["endpoint"]["extra_body"]:
            options["extra_body"] = body
        return client.chat.completions.create(
            model=model, messages=request["messages"], timeout=request["timeout"], **options
        )

    greeting = {
        "model": f"{runtime['provider']}/{model}",
        "address": f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}",
    }
    return complete, greeting, str(getattr(client, "api_key", ""))


def _enter(home: Path, copy: bool) -> None:
    """A copy has no sign-ins: renewing one there would cancel the token that the real home holds."""
    if copy:
        for name in ("config.yaml", ".env"):
            with suppress(FileNotFoundError):
                shutil.copyfile(home / name, name)
        home = Path.cwd()
    fixed = {"HERMES_HOME": str(home), "HERMES_DISABLE_LAZY_INSTALLS": "1"}
    if copy:
        fixed["HERMES_SHARED_AUTH_DIR"] = str(home / "shared")
    os.environ.update(fixed)
    from hermes_cli.env_loader import load_hermes_dotenv

    load_hermes_dotenv(hermes_home=home)
    os.environ.update(fixed)  # whatever .env says
    unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ.update(dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(filter(None, (unproxied, *_LOOPBACK)))))


def _runtime(slot: str) -> tuple[Record, str]:
    """The provider, address, protocol and credential that a conversation with this model would have."""
    from hermes_cli.config import load_config
    from hermes_cli.runtime_provider import resolve_runtime_provider

    config = load_config()
    main = config["model"] if isinstance(config["model"], dict) else {"default": config["model"]}
    chosen = config["auxiliary"][slot] if slot else {"model": main.get("default") or main.get("model")}
    provider, address = str(chosen.get("provider") or "auto").strip().lower(), chosen.get("base_url") or None
    if provider in ("auto", "main"):
        provider = "custom" if address else main.get("provider") or "auto"
    model = str(chosen["model"]).strip()
    key = chosen.get("api_key") or os.environ.get(chosen.get("key_env") or "")
    runtime = resolve_runtime_provider(
        requested=provider, explicit_base_url=address, explicit_api_key=key or None, target_model=model
    )
    if chosen.get("api_mode"):
        runtime["api_mode"] = chosen["api_mode"]
    return runtime, model


def _client(runtime: Record, model: str) -> tuple[Any, str]:
    """The provider is always named, and a custom one is given its address. Otherwise Hermes would try others."""
    from agent.auxiliary_client import AnthropicAuxiliaryClient, resolve_provider_client

    provider, address, key, protocol = (runtime.get(name) for name in ("provider", "base_url", "api_key", "api_mode"))
    if provider in (None, "", "auto") or not address:
        raise ValueError("It has no provider. Run `hermes model`.")
    if protocol == "anthropic_messages" and provider != "bedrock":
        # `resolve_provider_client` would turn an address that ends in /anthropic into one that ends in /v1.
        from agent.anthropic_adapter import _is_oauth_token, build_anthropic_client
        from hermes_cli.model_normalize import normalize_model_for_provider

        model = normalize_model_for_provider(model, provider)
        signed_in = provider == "anthropic" and isinstance(key, str) and _is_oauth_token(key)
        return AnthropicAuxiliaryClient(build_anthropic_client(key, address), model, key, address, signed_in), model
    if provider == "openrouter" and urlsplit(address).hostname != "openrouter.ai":
        provider = "custom"  # its client for OpenRouter ignores the address
    client, model = resolve_provider_client(
        provider,
        model,
        explicit_base_url=address,
        explicit_api_key=key if isinstance(key, str) else None,
        api_mode=protocol,
    )
    if client is None:
        raise ValueError(f"It has no key or sign-in for {provider}. Run `hermes model`.")
    return client, model


if __name__ == "__main__":
    runpy.run_path(str(Path(__file__).parents[2] / "llm/worker_loop.py"))["serve"](_connect)
