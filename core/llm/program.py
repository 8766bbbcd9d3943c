"""`model.command`: a program of the operator's that reads a prompt and prints an answer."""

import os
import subprocess
import time
from contextlib import suppress
from tempfile import TemporaryFile
from threading import Event
from typing import IO

from trimtab.core.domain.endpoint import Endpoint
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.llm.processes import POLL_SECONDS, started
from trimtab.core.llm.prompts import prompt_for, reply_from
from trimtab.core.llm.wire import Fault, Reply, Request
from trimtab.core.text.files import MAX_TEXT_BYTES, MEGABYTE, plain

PROMPT_ARGUMENT = "{prompt}"  # for a program that does not read its standard input


class ProgramClient:
    """Runs the program once for each request, so there is nothing to prepare or close."""

    def __init__(self, cancel: Event) -> None:
        self._cancel = cancel

    def prepare(self, endpoint: Endpoint) -> None:
        pass

    def close(self) -> None:
        pass

    def call(self, request: Request) -> Reply:
        """The program's streams are files, so that it cannot block on a full pipe, nor its children hold one open."""
        prompt, arguments = prompt_for(request), request.endpoint.command
        command = [prompt if argument == PROMPT_ARGUMENT else argument for argument in arguments]
        deadline = time.monotonic() + request.timeout
        with TemporaryFile() as stdin, TemporaryFile() as output, TemporaryFile() as errors:
            stdin.write(b"" if PROMPT_ARGUMENT in arguments else prompt.encode())
            stdin.seek(0)
            with started(command, stdin=stdin, stdout=output, stderr=errors) as process:
                while process.returncode is None:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(POLL_SECONDS)
                    if self._cancel.is_set():
                        raise ModelFailure("Cancelled.")
                    if any(os.fstat(file.fileno()).st_size > MAX_TEXT_BYTES for file in (output, errors)):
                        raise ModelFailure(f"{arguments[0]} printed more than {MAX_TEXT_BYTES // MEGABYTE} MB.")
                    if process.returncode is None and time.monotonic() > deadline:
                        return Reply(_read_output(errors), fault=Fault.TIMEOUT)
            answer, error_text = _read_output(output), _read_output(errors)
        if process.returncode:
            return Reply(error_text or answer, fault=Fault.EXITED, status=process.returncode)
        return reply_from(answer, request) if answer else Reply(error_text, fault=Fault.EMPTY)


def _read_output(file: IO[bytes]) -> str:
    file.seek(0)
    return plain(file.read().decode(errors="replace")).strip()
