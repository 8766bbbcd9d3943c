"""Files that look like an agent's memory, in a place or under a name that it does not read."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.places import Places
from trimtab.core.text.files import plain, text_or_nothing


def misplaced(places: Places, file: Path, *elsewhere: Path, why: str = "") -> dict[str, str]:
    """Those with the file's name in any letter case, beside it or `elsewhere`, each with why it is not read."""
    reason = why or f"it reads only {places.spelled(file)}"
    found = (other for folder in (file.parent, *elsewhere) for other in _named_like(file, folder))
    return {places.spelled(other): reason for other in found if plain(text_or_nothing(other)).strip()}


def _named_like(file: Path, folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        for other in (folder / name for name in sorted(os.listdir(folder)) if name.lower() == file.name.lower()):
            if other.exists() and not (file.exists() and other.samefile(file)):
                yield other
