"""Find a state folder the way that OpenClaw does."""

import os
from collections.abc import Mapping
from pathlib import Path

from trimtab.core.hosts.shared.address import Likeness, real

NAME = "openclaw"
CONFIGS = ("openclaw.json", "clawdbot.json")
_FOLDERS = (".openclaw", ".clawdbot")


def recognises(folder: Path) -> Likeness:
    """A state folder, or one agent's workspace."""
    if is_state(folder):
        return Likeness.CERTAIN
    notes = folder.name != "memories" and _has(folder, "MEMORY.md", "USER.md")
    marked = _has(folder, "IDENTITY.md", ".clawhub", "workspace/MEMORY.md", "workspace/AGENTS.md") or (
        _has(folder, "SOUL.md") and _has(folder, "AGENTS.md")
    )
    is_workspace = notes or marked or (folder.name.startswith("workspace") and is_state(folder.parent))
    return Likeness.STRONG if is_workspace else Likeness.NONE


def is_state(folder: Path) -> bool:
    return folder.name.partition("-")[0] in _FOLDERS or _has(folder, *CONFIGS, "state/openclaw.sqlite")


def user_home(environ: Mapping[str, str] = os.environ) -> Path:
    return Path(os.path.expanduser(environ.get("OPENCLAW_HOME", "").strip() or "~"))


def expanded(path: str, environ: Mapping[str, str] = os.environ) -> Path:
    first, _, rest = path.strip().replace("\0", "").partition("/")
    return user_home(environ) / rest if first == "~" else Path(os.path.normpath(path.strip().replace("\0", "")))


def named_state(profile: str) -> Path:
    return user_home() / (_FOLDERS[0] if profile.lower() == "default" else f"{_FOLDERS[0]}-{profile}")


def default_state() -> Path:
    if chosen := os.environ.get("OPENCLAW_STATE_DIR", "").strip():
        return expanded(chosen)
    if profile := os.environ.get("OPENCLAW_PROFILE", "").strip():
        return named_state(profile)
    return next(filter(os.path.exists, (user_home() / name for name in _FOLDERS)), user_home() / _FOLDERS[0])


def usual_states() -> list[Path]:
    """The default one, and those of named profiles."""
    named = (folder for folder in sorted(user_home().glob(f"{_FOLDERS[0]}-*")) if _has(folder, *CONFIGS, "workspace"))
    folders = filter(os.path.isdir, (default_state(), named_state("default"), *named))
    return list(dict.fromkeys(map(real, folders)))


def _has(folder: Path, *names: str) -> bool:
    return any(os.path.exists(folder / name) for name in names)
