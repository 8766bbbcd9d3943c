"""Run a program in an empty folder, and leave nothing of it behind."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any

from trimtab.core.domain.errors import ModelFailure

POLL_SECONDS = 0.1  # how often to check whether the operator has cancelled


@contextmanager
def started(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Start the program with no terminal to prompt on. On exit, kill it and whatever it has started."""
    with TemporaryDirectory(prefix="trimtab-", ignore_cleanup_errors=True) as folder:
        try:
            process = subprocess.Popen(command, cwd=folder, start_new_session=True, **options)
        except OSError as error:
            raise ModelFailure(f"Cannot run {command[0]}: {error.strerror}.") from error
        with suppress(BrokenPipeError), process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
