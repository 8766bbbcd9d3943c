"""The demo's skills as a repository."""

from datetime import datetime
from pathlib import Path

from trimtab.core.demo.base import Stage
from trimtab.core.demo.story import Demo
from trimtab.core.hosts.base import records
from trimtab.core.hosts.folder.host import FolderHost


def write_demo(folder: Path, now: datetime) -> Demo:
    home, state = folder / "team-skills", folder / "state"
    stage = Stage(now, home, home, lambda category, name, origin: home / category / name)
    return Demo(FolderHost(home, state), (), stage.lately(state / records.FILE, None))
