"""The theme that the operator chose last. It belongs to the user, not to a home."""

from contextlib import suppress
from pathlib import Path

import platformdirs

from trimtab.core.text.files import plain, text_or_nothing


def remembered_theme() -> str:
    return plain(text_or_nothing(_file())).strip().lower()


def remember_theme(name: str) -> None:
    with suppress(OSError):  # the theme then lasts for this run only
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().write_text(f"{name}\n")


def _file() -> Path:
    return platformdirs.user_config_path("trimtab") / "theme"
