"""The worker process, litellm's or the host's: started when first needed, and killed on a cancel or a timeout."""

import os
import select
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from threading import Event

import msgspec

from trimtab.core.domain.endpoint import Endpoint, Route
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.llm.processes import POLL_SECONDS, started
from trimtab.core.llm.wire import Fault, Greeting, Reply, Request

# litellm takes addresses, keys and loggers from the environment, and none of those may differ from what was shown.
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "PYTHONPATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")
_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",  # or it loads any .env that it finds
}
_START_SECONDS = 180
_GRACE_SECONDS = 5  # for the client to report its own timeout


def greeting_of(command: Sequence[str]) -> Greeting:
    """Start the host's client only to ask which model it has."""
    with closing(WorkerProcess(Event(), lambda doing: None)) as worker:
        return worker.start(command, os.environ)


class WorkerProcess:
    def __init__(self, cancel: Event, progress: Callable[[str], None]) -> None:
        self._cancel, self._progress = cancel, progress
        self._process: subprocess.Popen[bytes] | None = None
        self._cleanup = ExitStack()

    def prepare(self, endpoint: Endpoint) -> None:
        if self._process:
            return
        if endpoint.route is Route.HOST:
            self._progress("Starting the agent's own client")
            greeting = self.start(endpoint.command, os.environ)
            if (greeting.model, greeting.address) != (endpoint.model, endpoint.base_url):
                self.close()
                raise ModelFailure(f"{endpoint.source} is no longer {endpoint.destination}, so nothing was sent.")
            return
        self._progress("Loading litellm")
        greeting = self.start([sys.executable, "-P", "-m", "trimtab.core.llm.worker"], _litellm_variables(endpoint))
        if greeting.error:
            self.close()
            raise ModelFailure(f"litellm did not load: {greeting.error}")

    def start(self, command: Sequence[str], variables: Mapping[str, str]) -> Greeting:
        self._process = self._cleanup.enter_context(
            started(command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        )
        if (line := self._read_line(_START_SECONDS)) is None:
            return Greeting(error=f"It did not start within {_START_SECONDS} s.")
        try:
            return msgspec.json.decode(line, type=Greeting)
        except msgspec.MsgspecError:
            return Greeting(error="It stopped without saying why.", broken=True)

    def call(self, request: Request) -> Reply:
        assert self._process and self._process.stdin
        with suppress(BrokenPipeError):  # a worker that has died is reported below, when no reply comes
            self._process.stdin.write(msgspec.json.encode(request) + b"\n")
            self._process.stdin.flush()
        if (line := self._read_line(request.timeout + _GRACE_SECONDS)) is None:
            return Reply(fault=Fault.TIMEOUT)
        try:
            return msgspec.json.decode(line, type=Reply, strict=False)
        except msgspec.MsgspecError as error:
            self.close()
            raise ModelFailure("The process that calls the model has stopped.") from error

    def close(self) -> None:
        self._process = None
        self._cleanup.close()

    def _read_line(self, seconds: float) -> bytes | None:
        """Return the worker's next line, or None if it does not come in time."""
        assert self._process and self._process.stdout
        deadline = time.monotonic() + seconds
        while not select.select([self._process.stdout], [], [], POLL_SECONDS)[0]:
            if self._cancel.is_set() or time.monotonic() > deadline:
                self.close()
                if self._cancel.is_set():
                    raise ModelFailure("Cancelled.")
                return None
        return self._process.stdout.readline()


def _litellm_variables(endpoint: Endpoint) -> dict[str, str]:
    proxies = () if endpoint.local else [name for name in os.environ if name.lower().endswith("_proxy")]
    return {name: os.environ[name] for name in (*_INHERITED, *proxies) if name in os.environ} | _OFFLINE
