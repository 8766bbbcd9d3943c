"""The made-up history that every host's demo tells, dated relative to today."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.hosts.protocol import Host
from trimtab.core.text.bounded_yaml import parse_mapping

SOURCE = files(__package__) / "data"


class Demo(Struct, frozen=True):
    """A made-up home, and the entries in it that the demo's history should show as removed."""

    host: Host
    removed: tuple[str, ...]
    carry_on: Callable[[], None]  # makes the changes that the agent has made lately
    growth: Sequence[Callable[[], None]] = ()  # each makes the memory as it was at a time before that, the oldest first


class Story:
    def __init__(self, now: datetime) -> None:
        self.parts: dict[str, Any] = parse_mapping((SOURCE / "home.yaml").read_text("utf-8"), "home.yaml")
        self.today = now.replace(hour=0, minute=0, second=0, microsecond=0)

    def ago(self, days: float) -> datetime:
        return self.today - timedelta(days)

    def entries(self, part: str) -> list[str]:
        return [
            re.sub(r"\{date-(\d+)\}", lambda match: f"{self.ago(int(match[1])):%Y-%m-%d}", text)
            for text in self.parts[part]
        ]


def write(file: Path, text: str) -> None:
    """This makes a home; it is no way to change one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


def rewound(changes: Sequence[tuple[Path, str, str]]) -> Callable[[], None]:
    """Put each file back to how it was. Returns what brings them to how they are now."""

    def rewrite(forward: bool) -> None:
        for file, was, now in changes:
            old, new = (was, now) if forward else (now, was)
            file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))

    rewrite(forward=False)
    return lambda: rewrite(forward=True)


def copy_folder(source: Traversable, folder: Path) -> None:
    """Installed files may be links, and have lost their modes."""
    folder.mkdir(parents=True, exist_ok=True)
    for child in source.iterdir():
        if child.is_dir():
            copy_folder(child, folder / child.name)
        else:
            (folder / child.name).write_bytes(data := child.read_bytes())
            (folder / child.name).chmod(0o755 if data.startswith(b"#!") else 0o644)
