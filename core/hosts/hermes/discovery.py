"""Find a home the way that Hermes does."""

import os
import re
from pathlib import Path

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.hosts.hermes import layout
from trimtab.core.text.files import plain, read_text

_PROFILE = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


def recognises(folder: Path) -> bool:
    return any((folder / name).exists() for name in layout.MARKERS)


def find_home(folder: Path | None, profile: str | None) -> Path:
    """A given folder is taken as it is, unless a profile inside it is named too."""
    home = _profile_home(folder, profile) if folder and profile else folder or _default_home(profile)
    if not home.is_dir():
        what = "is not a folder" if home.exists() else "does not exist"
        raise TrimtabError(
            f"No Hermes home found: {home} {what}. Give one with --home DIR, or look around with --demo."
        )
    return home.resolve()


def _default_home(profile: str | None) -> Path:
    usual = Path.home() / ".hermes"
    chosen = Path(variable) if (variable := os.environ.get("HERMES_HOME", "").strip()) else usual
    is_profile = chosen.parent.name == "profiles"
    root = usual if chosen.resolve().is_relative_to(usual.resolve()) else chosen.parents[1] if is_profile else chosen
    if profile:
        return _profile_home(root, profile)
    active = "" if is_profile else plain(read_text(root / "active_profile") or "").strip()
    return _profile_home(root, active) if active and active != "default" else chosen


def _profile_home(root: Path, profile: str) -> Path:
    name = profile.lower()
    if not _PROFILE.fullmatch(name):
        raise TrimtabError(f"{profile!r} is not a Hermes profile name: use letters, digits, - and _.")
    return root if name == "default" else root / "profiles" / name
