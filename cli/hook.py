"""`trimtab hook`, as the agent runs it: without Typer or Rich, which alone would take longer than it may."""

import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

from trimtab.core.actions.guarding import refusal
from trimtab.core.actions.signals import log_failure, note_signal
from trimtab.core.hosts.registry import kind_for

_OPTIONS = ("--home", "--host", "--profile")


def answer_if_called(arguments: list[str]) -> None:
    """Exits, unless these are more than global options or there is no call on stdin."""
    words = [
        part
        for word in arguments
        if word != "--read-only"
        for part in (word.split("=", 1) if word.startswith("--") else [word])
    ]
    options = dict(zip(words[::2], words[1::2], strict=False))
    if len(words) % 2 or not options.keys() <= set(_OPTIONS) or sys.stdin.isatty():
        return
    if (payload := sys.stdin.buffer.read()).strip():
        home = Path(os.path.expanduser(options["--home"])) if "--home" in options else None
        answer(payload, home, options.get("--host"), options.get("--profile"), "--read-only" in arguments)
        gc.freeze()  # nothing needs collecting on the way out
        sys.exit(0)


def answer(payload: bytes, home: Path | None, host: str | None, profile: str | None, read_only: bool) -> None:
    """Whatever goes wrong here, the call goes through."""
    failures: list[str] = []
    hook = reason = None
    try:
        hook = kind_for(host, home).hook(home, profile)
        reason = refusal(hook, payload, failures)
        if not read_only:
            note_signal(hook, payload)
    except Exception as error:  # noqa: BLE001
        failures.append(f"{type(error).__name__}: {error}")
    print(hook.answer(reason) if hook else "{}")
    for failure in failures if reason is None else ():
        print(f"trimtab hook: let the call through. {ascii(failure)[1:-1][:300]}", file=sys.stderr)
        with suppress(Exception):
            if hook and not read_only:
                log_failure(hook, failure)
