"""Ask git about a repository that somebody else set up."""

import os
import subprocess
from pathlib import Path

# A repository's own config can name programs to run and remotes to fetch from.
_SETTINGS = ("core.fsmonitor=false", "safe.directory=*", "protocol.allow=never")
_PATIENCE = 10  # seconds


def ask_git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """What a command that only reads prints. It is empty outside a repository, and without git."""
    if not any(os.path.exists(above / ".git") for above in (folder, *folder.parents)):
        return b""
    command = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), "--literal-pathspecs", *arguments]
    offline = os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        return subprocess.run(
            command, cwd=folder, input=given, env=offline, capture_output=True, timeout=_PATIENCE, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return b""
