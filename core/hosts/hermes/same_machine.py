"""Whether Hermes runs on this machine, from this home."""

import os
from collections.abc import Sequence
from pathlib import Path

from trimtab.core.domain.memory import MemoryFile
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config import HermesConfig
from trimtab.core.hosts.shared.address import is_in_place
from trimtab.core.text.files import text_or_nothing

_IMAGE_PATHS = ("/opt/data", "/opt/hermes")  # the home and the program, in Hermes's Docker image
_CONTAINER_MARKS = (".container-mode", "home")  # in a container, commands get `home` as their own HOME
_FILES_WITH_PATHS = (layout.CONFIG, layout.CURATOR_STATE, "gateway_state.json")


def runs_here(home: Path, config: HermesConfig, memory: Sequence[MemoryFile]) -> bool:
    root = home.parents[1] if home.parent.name == "profiles" else home
    named = [Path(variable)] if (variable := os.environ.get("HERMES_HOME", "").strip()) else []
    in_place = any(is_in_place(folder, [Path.home() / ".hermes", *named]) for folder in {home, root})
    if not (in_place and config.readable and config.plain_terminal):
        return False
    if any(os.path.exists(root / mark) for mark in _CONTAINER_MARKS) or "docker" in text_or_nothing(
        root / ".install_method"
    ):
        return False
    texts = (*(file.source for file in memory), *(text_or_nothing(home / name) for name in _FILES_WITH_PATHS))
    return not any(path in text for text in texts for path in _IMAGE_PATHS)
