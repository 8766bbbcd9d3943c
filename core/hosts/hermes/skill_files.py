"""Where a skill can be put, within what Hermes's own tools accept."""

import re
from pathlib import Path, PurePosixPath

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.skills import SKILL_FILE, SUPPORT
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.walk import is_scanned
from trimtab.core.journal.draft import Draft

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")


def at(path: str, file: str = "") -> str:
    """From a path under the skills root to one under the home."""
    return f"{layout.SKILLS}/{path}/{file}".rstrip("/")


def check_name(name: str, what: str = "skill") -> None:
    if not _NAME.fullmatch(name) or not is_scanned(name):
        raise Refused(f"{name!r} cannot name a Hermes {what}. Use up to 64 lowercase letters, digits and hyphens.")


def check_vacant(home: Path, path: str, draft: Draft) -> None:
    """A skill must land where nothing is, where Hermes looks, and not behind a link."""
    parts = PurePosixPath(path).parts
    if (
        not parts
        or not path.isprintable()
        or any(part.startswith(".") or part == "/" or not is_scanned(part) for part in parts)
    ):
        raise Refused(f"Hermes would not find a skill at {path!r}.")
    if draft.exists(at(path)):
        raise Refused(f"{at(path)} exists already, and is never overwritten.")
    for depth in range(1, len(parts)):
        above = home.joinpath(layout.SKILLS, *parts[:depth])
        if above.is_symlink() or (parts[depth] in SUPPORT and (above / SKILL_FILE).exists()):
            raise Refused(f"{'/'.join(parts[:depth])} is a link or a skill, so it cannot take {parts[-1]}.")
