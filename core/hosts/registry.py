"""The hosts that Trimtab supports."""

from pathlib import Path
from typing import TYPE_CHECKING

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.hosts import hermes

if TYPE_CHECKING:
    from trimtab.core.hosts.protocol import HostKind

KINDS: tuple["HostKind", ...] = (hermes,)


def kind_for(name: str | None, folder: Path | None = None) -> "HostKind":
    """The named host, else the one that recognises the folder, else the first."""
    if name is None:
        return next((kind for kind in KINDS if folder and kind.recognises(folder)), KINDS[0])
    for kind in KINDS:
        if name.lower() == kind.NAME:
            return kind
    raise TrimtabError(f"Unknown host {name!r}. Supported: {', '.join(kind.NAME for kind in KINDS)}.")
