"""What passes between Trimtab and the process that calls the model."""

import json
from enum import StrEnum
from typing import Any

from msgspec import Struct

from trimtab.core.domain.endpoint import Endpoint

_BYTES_PER_TOKEN = 3  # errs towards too many tokens


def tokens_in(text: str) -> int:
    return len(text.encode()) // _BYTES_PER_TOKEN


class Fault(StrEnum):
    KEY = "key"
    FORBIDDEN = "forbidden"
    CREDIT = "credit"
    RATE = "rate"
    BUSY = "busy"
    MISSING = "missing"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    TOO_LONG = "too long"
    CLIPPED = "clipped"
    CUT_OFF = "cut off"
    REFUSED = "refused"
    EMPTY = "empty"
    EXITED = "exited"
    OTHER = "other"


class Greeting(Struct, frozen=True):
    """A worker's first line. The host's client says which model it has found, or else why it has none."""

    model: str = ""
    address: str = ""
    error: str = ""
    broken: bool = False  # whether the error is in the client itself, and not in its settings


class Request(Struct, frozen=True):
    endpoint: Endpoint
    messages: list[dict[str, Any]]
    max_tokens: int
    timeout: float
    schema: dict[str, Any] | None = None
    tools: list[dict[str, Any]] | None = None

    @property
    def size(self) -> int:
        """An estimate of its tokens."""
        return tokens_in(json.dumps([self.messages, self.tools], ensure_ascii=False))


class Invocation(Struct, frozen=True):
    """A tool that the model asks for."""

    id: str
    name: str
    arguments: str
    replayed: dict[str, Any] = {}  # the provider's own fields, which it wants back with the call


class Reply(Struct, frozen=True):
    """With a `fault`, `text` may give its cause."""

    text: str = ""
    calls: tuple[Invocation, ...] = ()
    fault: Fault | None = None
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None  # in US dollars
    replayed: dict[str, Any] = {}  # the provider's own fields, which it wants back with the message
    status: int = 0  # of a fault: the HTTP status, or the exit code of a program
    retry_after: float | None = None  # in seconds
