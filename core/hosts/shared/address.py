"""How a home is found. The hook waits for this, so it loads little."""

import os
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.errors import TrimtabError


class Likeness(IntEnum):
    """How much a folder looks like a host's home."""

    NONE = 0
    FAINT = 1
    FAIR = 2
    STRONG = 3
    CERTAIN = 4


class Address(Struct, frozen=True):
    """A home that has been found, and the folders of skills that it loads. `choice` is what --profile takes."""

    host: str
    home: Path
    profile: str
    choice: str | None = None
    own: tuple[Path, ...] = ()
    borrowed: tuple[Path, ...] = ()


class NoHome(TrimtabError):
    """`looked` says where, and what was there. It is empty for a host that has no usual place."""

    def __init__(self, title: str, folder: Path | None, lack: str = "", variables: Sequence[str] = ()) -> None:
        self.meant = any(os.environ.get(name, "").strip() for name in variables)  # the environment points there
        lack = lack or ("is not a folder" if folder and os.path.exists(folder) else "does not exist")
        self.looked = f"{folder} {lack}" if folder else ""
        where = f": {self.looked}" if folder else ""
        super().__init__(f"No {title} home found{where}. Give one with --home DIR, or look around with --demo.")


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def in_copy(path: Path, home: Path, is_home: Callable[[Path], bool]) -> Path:
    """A copy or a mount of a home has paths in its config that lead into the original. Its own counterpart is meant."""
    if not real(path).is_relative_to(home):
        for original in filter(is_home, path.parents):
            if os.path.exists(own := home / path.relative_to(original)):
                return own
    return path


def is_in_place(home: Path, usual_places: Iterable[Path]) -> bool:
    """A home that another user owns, or that is a mount point, may be shared with a container or another machine."""
    try:
        owned = home.stat().st_uid == os.geteuid()
    except OSError:
        return False
    return owned and not os.path.ismount(home) and any(real(place) == real(home) for place in usual_places)
