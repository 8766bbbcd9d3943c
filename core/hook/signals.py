"""The hook's two logs: the agent's latest activity, and the hook's own failures."""

import os
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from trimtab.core.domain.hook import Hook
from trimtab.core.journal.signal_log import SIGNALS
from trimtab.core.safety.display import excerpt, shown
from trimtab.core.text.files import read_bytes

FAILURES = "hook.log"
_MAX_BYTES = 256 * 1024
_SUBJECT_CHARS = 2000  # how much of a call's subject is searched for secrets


def note_signal(hook: Hook, payload: bytes) -> None:
    if signal := hook.signal(payload):
        use = signal.use and replace(signal.use, text=excerpt(signal.use.text[:_SUBJECT_CHARS], 200))
        append_line(hook, SIGNALS, msgspec.json.encode(replace(signal, use=use)))


def log_failure(hook: Hook, message: str) -> None:
    line = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} let a call through: {' '.join(shown(message).split())[:500]}"
    append_line(hook, FAILURES, line.encode())


def append_line(hook: Hook, name: str, line: bytes) -> None:
    """Append a line. When the file has grown too large, its older half is dropped first."""
    path = hook.state / name
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        from trimtab.core.domain.places import Places  # the agent waits, and most calls do not need these
        from trimtab.core.journal.disk import Disk

        disk = Disk(Places(hook.home))
        disk.check_owner()
        disk.make_folder(path.parent, 0o700)
        if not (path.parent / ".gitignore").exists():
            disk.write(path.parent / ".gitignore", b"*\n", 0o600)
        kept = (read_bytes(path) or b"")[-_MAX_BYTES // 2 :].partition(b"\n")[2]
        disk.write(path, kept, 0o600, durably=False)
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW), "ab", buffering=0) as file:
        file.write(line + b"\n")
