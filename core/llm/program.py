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
from trimtab.core.llm.processes import GLANCE, started
from trimtab.core.llm.prompts import prompt_for, reply_from
from trimtab.core.llm.wire import Fault, Reply, Request
from trimtab.core.text.files import MAX_TEXT_BYTES, MEGABYTE, plain

PROMPT_ARGUMENT = "{prompt}"  # for a program that does not read its standard input


class Program:
    """It runs once for each request."""

    def __init__(self, cancel: Event) -> None:
        self._cancel = cancel

    def prepare(self, endpoint: Endpoint) -> None:
        pass

    def close(self) -> None:
        pass

    def call(self, request: Request) -> Reply:
        """Its streams are files, so that it cannot block on a full pipe, nor its own children hold one open."""
        prompt, written = prompt_for(request), request.endpoint.command
        command = [prompt if argument == PROMPT_ARGUMENT else argument for argument in written]
        deadline = time.monotonic() + request.timeout
        with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
            given.write(b"" if PROMPT_ARGUMENT in written else prompt.encode())
            given.seek(0)
            with started(command, stdin=given, stdout=output, stderr=errors) as process:
                while process.returncode is None:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(GLANCE)
                    if self._cancel.is_set():
                        raise ModelFailure("Cancelled.")
                    if any(os.fstat(file.fileno()).st_size > MAX_TEXT_BYTES for file in (output, errors)):
                        raise ModelFailure(f"{written[0]} printed more than {MAX_TEXT_BYTES // MEGABYTE} MB.")
                    if process.returncode is None and time.monotonic() > deadline:
                        return Reply(_text(errors), fault=Fault.TIMEOUT)
            answer, complaint = _text(output), _text(errors)
        if process.returncode:
            return Reply(complaint or answer, fault=Fault.EXITED, status=process.returncode)
        return reply_from(answer, request) if answer else Reply(complaint, fault=Fault.EMPTY)


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return plain(file.read().decode(errors="replace")).strip()
