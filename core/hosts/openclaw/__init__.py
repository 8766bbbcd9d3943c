"""OpenClaw, as of 2026.9.6, with or without Hermione. Each function loads only what it needs."""

from pathlib import Path
from typing import TYPE_CHECKING

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.hook import Hook
from trimtab.core.hosts.openclaw.discovery import NAME, recognises, usual_states
from trimtab.core.hosts.shared.address import Address

if TYPE_CHECKING:
    from trimtab.core.hosts.protocol import Host

__all__ = ["NAME", "homes", "hook", "open_home", "recognises", "sent"]


def open_home(folder: Path | None, profile: str | None) -> "Host":
    from trimtab.core.hosts.openclaw.agents import find_agent
    from trimtab.core.hosts.openclaw.host import OpenClawHost

    return OpenClawHost(*find_agent(folder, profile))


def homes(folder: Path | None) -> list[Address]:
    if not (folder or usual_states()):
        return []
    from trimtab.core.hosts.openclaw.agents import addresses

    return addresses(folder)


def sent(payload: bytes) -> bool:
    return False


def hook(folder: Path | None, profile: str | None, payload: bytes) -> Hook:
    raise Refused("OpenClaw has no hook that runs a command. `trimtab audit` reports changes to pinned skills.")
