"""`trimtab hook`, as the agent runs it: without Typer or Rich, which alone would take longer than it may."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from trimtab.cli.commands import COMMANDS
from trimtab.core.hook.guard import refusal
from trimtab.core.hook.scripts import script_refusal
from trimtab.core.hook.signals import log_failure, note_signal
from trimtab.core.hosts.registry import kind_for

_OPTIONS = ("--home", "--host", "--profile")
_FLAGS = ("--read-only", "--json", "--demo")


def answer_if_called(arguments: list[str]) -> None:
    """Exits 0 if the command is `hook` and there is a call on stdin, however the options are spelled or placed.

    A usage error would exit 2, which tells some agents to block the call.
    """
    words = iter(part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word]))
    options, rest = dict[str, str](), []
    for word in words:
        if word in _OPTIONS:
            options[word] = next(words, "")
        elif word not in _FLAGS:
            rest.append(word)
    lost = "hook" not in rest and not COMMANDS.keys() & rest  # an empty variable let an option take it for its value
    command = "hook" if lost else next((word for word in rest if word in COMMANDS), None)
    if command != "hook" or {"-h", "--help", "--print-config"} & set(rest) or sys.stdin is None or sys.stdin.isatty():
        return
    if (payload := sys.stdin.buffer.read()).strip():
        if rest == ["hook"]:
            home = Path(os.path.expanduser(options["--home"])) if "--home" in options else None
            answer(payload, home, options.get("--host"), options.get("--profile"), "--read-only" in arguments)
        else:
            print("{}")
            print(
                f"trimtab hook: let the call through. Its options are wrong: {ascii(arguments)[:300]}", file=sys.stderr
            )
        sys.exit(0)


def answer(payload: bytes, home: Path | None, host: str | None, profile: str | None, read_only: bool) -> None:
    """Whatever goes wrong here, the call goes through."""
    failures: list[str] = []
    hook = reason = None
    try:
        hook = kind_for(host, home, payload).hook(home, profile, payload)
        reason = refusal(hook, payload, failures) or script_refusal(hook, payload, read_only)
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
