"""The policy that the scripts of the agent's own skills run only in a sandbox."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from trimtab.core.domain.hook import GuardsTerminal, Hook, TerminalCall
from trimtab.core.hook.signals import append_line
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import has_secret
from trimtab.core.text.files import read_bytes

TERMINALS = "terminals.jsonl"


class _Terminal(Struct, frozen=True):
    """Where a conversation's last command left its terminal. It is stored, so part of the state format."""

    conversation: str
    folder: str
    variables: dict[str, str] = {}  # only those that lead into the home


def script_refusal(hook: Hook, payload: bytes, read_only: bool) -> str | None:
    """Return why a terminal call is refused, if it is. The settings are slow to parse, so that is left until last."""
    if not isinstance(hook, GuardsTerminal) or (call := hook.terminal_call(payload)) is None:
        return None
    if b"sandbox_scripts" not in (read_bytes(config := hook.state / "config.yaml") or b""):
        return None
    from trimtab.core.hook.shell import Shell

    before = _left_by(hook, call)
    shell = Shell(before.folder, {**call.variables, **before.variables})
    shell.enter(call.folder)
    for script in shell.scripts_run_by(call.command):
        if skill := hook.own_skill(script):
            from trimtab.core.settings_file import settings_in

            if hook.is_sandboxed() or not settings_in(config, {}).policies.sandbox_scripts:
                return None
            return (
                f"Not run: {excerpt(script.name)} is a script of the skill '{excerpt(skill)}'. The user allows such "
                "scripts only in a sandbox, and this terminal is not one. Do not copy it or run its code by other "
                "means. Do the task without it, or give the user the command so that they can run it themselves."
            )
    changed = ((name, value) for name, value in shell.variables.items() if value != call.variables.get(name))
    kept = {name: value for name, value in changed if _leads_home(hook, value) and not has_secret(f"{name}={value}")}
    if (after := _Terminal(call.conversation, shell.folder, kept)) != before and not (read_only or call.detached):
        append_line(hook, TERMINALS, msgspec.json.encode(after))
    return None


def _leads_home(hook: Hook, value: str) -> bool:
    paths = (word for word in value.split() if word.startswith("/") and word.isprintable())
    return any(Path(os.path.realpath(path)).is_relative_to(hook.home) for path in paths)


def _left_by(hook: Hook, call: TerminalCall) -> _Terminal:
    """A terminal keeps its folder from call to call. If that folder does not exist, the `cd` to it failed."""
    for line in reversed((read_bytes(hook.state / TERMINALS) or b"").splitlines()):
        with suppress(ValueError):  # cut short, or being written
            terminal = msgspec.json.decode(line, type=_Terminal)
            if terminal.conversation == call.conversation and os.path.isdir(terminal.folder):
                return terminal
    return _Terminal(call.conversation, os.path.normpath(call.start))
