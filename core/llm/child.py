"""The worker process: started when first needed, and killed on a cancel or a timeout."""

import os
import select
import subprocess
import sys
import time
from contextlib import suppress
from threading import Event

import msgspec

from trimtab.core.domain.errors import ModelFailure
from trimtab.core.llm.wire import Fault, Reply, Request

# litellm takes addresses, keys and loggers from the environment, and none of those may differ from what was shown.
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "PYTHONPATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")
_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",  # or it loads any .env that it finds
}
_LOADING = 180  # seconds
_GRACE = 5  # for litellm to report its own timeout
_GLANCE = 0.1


class Child:
    def __init__(self, cancel: Event) -> None:
        self._cancel = cancel
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self._process is not None

    def start(self, proxied: bool) -> None:
        names = [name for name in os.environ if name in _INHERITED or (proxied and name.lower().endswith("_proxy"))]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "trimtab.core.llm.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in names} | _OFFLINE,
            start_new_session=True,
        )
        if self._reply(_LOADING).fault:
            raise ModelFailure(f"litellm did not load within {_LOADING} s.")

    def call(self, request: Request) -> Reply:
        assert self._process and self._process.stdin
        with suppress(BrokenPipeError):  # it has died, which the lack of a reply says
            self._process.stdin.write(msgspec.json.encode(request) + b"\n")
            self._process.stdin.flush()
        return self._reply(request.timeout + _GRACE)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()

    def _reply(self, seconds: float) -> Reply:
        assert self._process and self._process.stdout
        deadline = time.monotonic() + seconds
        while not select.select([self._process.stdout], [], [], _GLANCE)[0]:
            if self._cancel.is_set() or time.monotonic() > deadline:
                self.close()
                if self._cancel.is_set():
                    raise ModelFailure("Cancelled.")
                return Reply(fault=Fault.TIMEOUT)
        try:
            return msgspec.json.decode(self._process.stdout.readline(), type=Reply)
        except msgspec.MsgspecError as error:
            self.close()
            raise ModelFailure("The process that calls the model has stopped. Does `import litellm` work?") from error
