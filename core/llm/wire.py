"""What passes between Trimtab and the process that calls the model."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

from trimtab.core.domain.endpoint import Endpoint


class Fault(StrEnum):
    KEY = "key"
    RATE = "rate"
    MISSING = "missing"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    TOO_LONG = "too long"
    CUT_OFF = "cut off"
    REFUSED = "refused"
    EMPTY = "empty"
    OTHER = "other"


class Request(Struct, frozen=True):
    endpoint: Endpoint
    messages: list[dict[str, Any]]
    max_tokens: int
    timeout: float
    schema: dict[str, Any] | None = None
    tools: list[dict[str, Any]] | None = None


class Invocation(Struct, frozen=True):
    """A tool that the model asks for."""

    id: str
    name: str
    arguments: str


class Reply(Struct, frozen=True):
    """With a `fault`, `text` may give its cause."""

    text: str = ""
    calls: tuple[Invocation, ...] = ()
    fault: Fault | None = None
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None  # in US dollars
