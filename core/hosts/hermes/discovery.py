"""Find a home the way that Hermes does."""

import os
import re
from pathlib import Path

from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.release import Release, release_of
from trimtab.core.hosts.shared.address import Likeness, NoHome
from trimtab.core.text.files import plain, read_text

_PROFILE = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_PROFILE_FILES = (layout.CONFIG, ".env", layout.SOUL, "profile.yaml", "auth.json", layout.TRANSCRIPTS)


def recognises(folder: Path) -> Likeness:
    """A repository of skills has a `skills` folder too."""

    def has(*names: str) -> bool:
        return any((folder / name).exists() for name in names)

    if folder.name == ".hermes" or has("memories", layout.TRANSCRIPTS, layout.USAGE, layout.BUNDLED):
        return Likeness.CERTAIN
    if has(f"{layout.STATE}/format") or (has(layout.CONFIG) and has(layout.SKILLS, "SOUL.md")):
        return Likeness.STRONG
    if has(layout.CONFIG) or (has(layout.SKILLS) and not has(".git", "README.md")):
        return Likeness.FAIR
    return Likeness.NONE


def profile_name(home: Path) -> str:
    return home.name if home.parent.name == "profiles" else "default"


def profiles_beside(home: Path) -> list[Path]:
    root = home.parents[1] if home.parent.name == "profiles" else home
    return [root, *(folder for folder in sorted(root.glob("profiles/*/")) if _is_profile(folder))]


def _is_profile(folder: Path) -> bool:
    """A deleted profile's folder can come back, with a log or a lock in it."""
    if not _PROFILE.fullmatch(folder.name) or folder.name == "default" or _is_deleted(folder):
        return False
    is_marked = any(os.path.exists(folder / name) for name in _PROFILE_FILES)
    return is_marked or release_of(folder.parents[1]) is not Release.NEWER


def _is_deleted(profile: Path) -> bool:
    return os.path.exists(profile.parents[1] / layout.DELETED_PROFILES / profile.name)


def all_homes(folder: Path | None) -> list[Path]:
    variable = os.environ.get("HERMES_HOME", "").strip()
    known = [folder] if folder else [Path.home() / ".hermes", *([Path(variable)] if variable else [])]
    return list(
        dict.fromkeys(profile.resolve() for home in known if home.is_dir() for profile in profiles_beside(home))
    )


def find_home(folder: Path | None, profile: str | None) -> Path:
    """A given folder is taken as it is, unless a profile inside it is named too."""
    home = _profile_home(folder, profile) if folder and profile else folder or _default_home(profile)
    if not home.is_dir():
        raise NoHome("Hermes", home, variables=["HERMES_HOME"])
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
        raise NoHome(
            "Hermes", root, f"has no {profile!r}, which is not a Hermes profile name: use letters, digits, - and _"
        )
    if _is_deleted(root / "profiles" / name):
        raise NoHome("Hermes", root, f"has deleted its profile {name!r}")
    return root if name == "default" else root / "profiles" / name
