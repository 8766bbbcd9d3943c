"""A place for Trimtab's state, for a home that must not hold it."""

import os
from pathlib import Path

from platformdirs import user_data_path

from trimtab.core.text.files import digest

STATE = "<state>"


def state_outside(home: Path) -> Path:
    """It goes by the home's whole path, so a copy of the home starts with none."""
    return user_data_path("trimtab") / "homes" / f"{home.name[:40]}-{digest(os.fsencode(home))[:12]}"
