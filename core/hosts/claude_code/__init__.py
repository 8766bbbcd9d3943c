"""Claude Code, as of 2.1. Each function loads only what it needs, so that the hook starts quickly."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from trimtab.core.domain.hook import Hook
from trimtab.core.hosts.claude_code.discovery import NAME, addresses, config_folder, find_project, recognises
from trimtab.core.hosts.shared.address import Address

if TYPE_CHECKING:
    from trimtab.core.hosts.protocol import Host

__all__ = ["NAME", "homes", "hook", "open_home", "recognises", "sent"]


def open_home(folder: Path | None, profile: str | None) -> "Host":
    from trimtab.core.hosts.claude_code.host import ClaudeCodeHost

    return ClaudeCodeHost(*find_project(folder, profile))


def homes(folder: Path | None) -> list[Address]:
    return addresses(folder)


def sent(payload: bytes) -> bool:
    """Its events are named in CamelCase."""
    return re.search(rb'(?<!\\)"hook_event_name"\s*:\s*"[A-Z]', payload) is not None


def hook(folder: Path | None, profile: str | None, payload: bytes) -> Hook:
    from trimtab.core.hosts.claude_code.tool_hook import ClaudeCodeHook

    return ClaudeCodeHook(config_folder(folder), payload)
