"""Where a model's requests go."""

import shlex
from enum import StrEnum
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from trimtab.core.domain.errors import ModelFailure


class Purpose(StrEnum):
    """A host may keep a different model for each."""

    CURATING = "curating"
    REVIEWING = "reviewing"


class Route(StrEnum):
    """How a request reaches the model."""

    LITELLM = "litellm"
    HOST = "host"  # the host's own client, in the host's interpreter
    COMMAND = "command"
    BY_HAND = "by hand"  # the operator carries the request and the answer


class Endpoint(Struct, frozen=True):
    """`model` is spelled `provider/name`. With no `base_url`, it is at that provider's own address."""

    model: str
    source: str  # the setting that chose it
    base_url: str = ""
    key: str = ""
    extra_body: dict[str, Any] = {}
    route: Route = Route.LITELLM
    command: tuple[str, ...] = ()  # the operator's program, or what starts the host's client

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.base_url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if self.base_url and not usable:
            raise ModelFailure(f"The base_url of {self.source} should be an address like http://127.0.0.1:8080/v1.")

    def __repr__(self) -> str:
        return f"Endpoint({self.destination})"

    @property
    def name(self) -> str:
        return self.model.partition("/")[2]

    @property
    def local(self) -> bool:
        """Whether the address is on this machine. The model need not be: the server may be a proxy."""
        return urlsplit(self.base_url).hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def destination(self) -> str:
        """Without any credentials that the address holds."""
        if self.route is Route.COMMAND:
            return f"the command `{shlex.join(self.command)}`"
        if self.route is Route.BY_HAND:
            return "a chat window of your choice"
        parts = urlsplit(self.base_url)
        address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        return f"{self.name} at {address}" if self.base_url else f"{self.name} at the API of {self.provider}"

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]
