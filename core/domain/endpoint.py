"""Where a model's requests go."""

from enum import StrEnum
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from trimtab.core.domain.errors import ModelFailure


class Purpose(StrEnum):
    """A host may keep a different model for each."""

    CURATING = "curating"
    REVIEWING = "reviewing"


class Endpoint(Struct, frozen=True):
    """`model` is in litellm's spelling, `provider/name`. With no `base_url`, it is at that provider's own address."""

    model: str
    source: str  # the setting that chose it
    base_url: str = ""
    key: str = ""
    extra_body: dict[str, Any] = {}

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
        return urlsplit(self.base_url).hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def destination(self) -> str:
        """Without any credentials that the address holds."""
        parts = urlsplit(self.base_url)
        address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        return f"{self.name} at {address}" if self.base_url else f"{self.name} at the API of {self.provider}"

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]
