"""Hermes Agent, as of 0.19.0. Each function loads only what it needs, so that the hook starts quickly."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from trimtab.core.domain.hook import Hook
from trimtab.core.hosts.hermes.discovery import find_home, recognises
from trimtab.core.hosts.hermes.layout import NAME

if TYPE_CHECKING:
    from trimtab.core.hosts.protocol import Demo, Host

__all__ = ["NAME", "build_demo", "hook", "open_home", "recognises"]


def open_home(folder: Path | None, profile: str | None) -> "Host":
    from trimtab.core.hosts.hermes.host import HermesHost

    return HermesHost(find_home(folder, profile))


def hook(folder: Path | None, profile: str | None) -> Hook:
    from trimtab.core.hosts.hermes.tool_hook import ToolHook

    return ToolHook(find_home(folder, profile))


def build_demo(folder: Path, now: datetime) -> "Demo":
    from trimtab.core.hosts.hermes.demo import write_demo

    return write_demo(folder, now)
