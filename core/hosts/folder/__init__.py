"""A plain folder of agentskills.io skills, such as a repository."""

from pathlib import Path
from typing import TYPE_CHECKING

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.hook import Hook
from trimtab.core.hosts.shared.address import Address, Likeness, NoHome, real

if TYPE_CHECKING:
    from trimtab.core.hosts.protocol import Host

NAME = "folder"
_DEPTH = 4  # levels that are searched to recognise one


def recognises(folder: Path) -> Likeness:
    if folder.name == ".agents":  # the format's own place for a user's or a project's skills
        return Likeness.STRONG
    found = (next(folder.glob("*/" * depth + "SKILL.md"), None) for depth in range(_DEPTH + 1))
    return Likeness.FAINT if any(found) else Likeness.NONE


def homes(folder: Path | None) -> list[Address]:
    return [Address(NAME, real(folder), real(folder).name)] if folder and folder.is_dir() else []


def open_home(folder: Path | None, profile: str | None) -> "Host":
    from trimtab.core.hosts.folder.host import FolderHost

    if folder is None or not folder.is_dir():
        raise NoHome("folder", folder)
    if profile:
        raise Refused("A plain folder has no profiles. Leave out --profile.")
    return FolderHost(real(folder))


def sent(payload: bytes) -> bool:
    return False


def hook(folder: Path | None, profile: str | None, payload: bytes) -> Hook:
    raise Refused("A plain folder has no agent to run a hook. In CI, use `trimtab scan` and `trimtab skills check`.")
