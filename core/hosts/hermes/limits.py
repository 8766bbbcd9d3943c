"""Change a memory file's cap in config.yaml."""

from pathlib import Path

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.memory import Target
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config_edit import CAPS, CONFIG, NOTICE, editable_config
from trimtab.core.hosts.shared.cap_edit import CapEdit
from trimtab.core.text.files import read_text


def edit_cap(home: Path, target: Target, chars: int) -> CapEdit:
    key = CAPS[target]
    if (origin := editable_config(home, f"memory.{key}").find("memory", key)[1]) not in ("", layout.CONFIG):
        raise Refused(f"memory.{key} is set by the managed file {origin}, which overrides {layout.CONFIG}.")
    source = read_text(home / layout.CONFIG) or ""
    return CapEdit(layout.CONFIG, source, CONFIG.with_values(source, {("memory", key): chars}), (NOTICE,))
