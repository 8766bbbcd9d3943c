"""Hermes Agent, as of 0.19.0. Each function loads only what it needs, so that the hook starts quickly."""

from pathlib import Path
from typing import TYPE_CHECKING

from trimtab.core.domain.hook import Hook
from trimtab.core.hosts.hermes.discovery import all_homes, find_home, recognises
from trimtab.core.hosts.hermes.layout import NAME
from trimtab.core.hosts.shared.address import Address

if TYPE_CHECKING:
    from trimtab.core.hosts.protocol import Host

__all__ = ["NAME", "homes", "hook", "open_home", "recognises", "sent"]


def open_home(folder: Path | None, profile: str | None) -> "Host":
    from trimtab.core.hosts.hermes.host import HermesHost

    return HermesHost(find_home(folder, profile))


def homes(folder: Path | None) -> list[Address]:
    from trimtab.core.hosts.hermes.other_homes import address_of

    return list(map(address_of, all_homes(folder)))


def sent(payload: bytes) -> bool:
    return False  # its hook always names the home


def hook(folder: Path | None, profile: str | None, payload: bytes) -> Hook:
    from trimtab.core.hosts.hermes.tool_hook import HermesHook

    return HermesHook(find_home(folder, profile))
