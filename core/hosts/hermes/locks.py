"""Hermes's lock files."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.steps import MoveFolder, PutFile, Step
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config import read_config
from trimtab.core.text.file_names import is_litter
from trimtab.core.text.files import digest


def locks_for(home: Path, steps: Sequence[Step]) -> list[Path]:
    """A skill's lock comes first, because Hermes records a patch while it holds that."""
    general = [home / f"{path}.lock" for path in layout.LOCKED] + [home / layout.JOBS_LOCK]
    return [*_skill_locks(home, steps), *(lock for lock in general if lock.parent.is_dir())]


def _skill_locks(home: Path, steps: Sequence[Step]) -> list[Path]:
    if not (steps and (home / layout.SKILLS).is_dir() and read_config(home, []).newer):
        return []
    paths = [step.to for step in steps if isinstance(step, MoveFolder)]
    paths += [step.path for step in steps if isinstance(step, MoveFolder)]
    for step in steps:
        if isinstance(step, PutFile):
            file = PurePosixPath(step.path)
            own = [file.parent] if file.name == SKILL_FILE else []
            paths += map(str, own or [above for above in file.parents if (home / above / SKILL_FILE).exists()][:1])
    live = (path for path in paths if f"/{layout.ARCHIVE}/" not in path)
    names = sorted({PurePosixPath(path).name for path in live})
    folder = home / layout.SKILL_LOCKS
    # One version named a lock after the folder itself, and later ones after its hash.
    stems = (lock.stem for lock in folder.glob("*.lock") if not is_litter(lock.name))
    plain = any(not re.fullmatch("[0-9a-f]{64}|ledger", stem) for stem in stems)
    return [
        folder / f"{stem}.lock" for name in names for stem in (digest(os.fsencode(name)), *([name] if plain else []))
    ]
