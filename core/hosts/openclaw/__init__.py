"""OpenClaw, as of 2026.9.6, with or without Hermione. Each function loads only what it needs."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.hook import Hook
from trimtab.core.hosts.openclaw.discovery import NAME, recognises, usual_states
from trimtab.core.hosts.shared.address import Address, real

if TYPE_CHECKING:
    from trimtab.core.hosts.protocol import Demo, Host

__all__ = ["NAME", "build_demo", "homes", "hook", "open_home", "recognises", "sent"]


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


def build_demo(folder: Path, now: datetime) -> "Demo":
    from trimtab.core.hosts.openclaw.demo import write_demo

    return write_demo(real(folder), now)
