"""Whether a home is the one that an agent of this user's runs from, as opposed to a copy or a mount."""

import os
from collections.abc import Iterable
from pathlib import Path

from trimtab.core.hosts.shared.address import real


def is_in_place(home: Path, usual_places: Iterable[Path]) -> bool:
    """A home that another user owns, or that is a mount point, may be shared with a container or another machine."""
    try:
        owned = home.stat().st_uid == os.geteuid()
    except OSError:
        return False
    return owned and not os.path.ismount(home) and any(real(place) == real(home) for place in usual_places)
