"""Disable and enable skills in `skillOverrides`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.places import Places
from trimtab.core.hosts.claude_code.settings import ClaudeSettings
from trimtab.core.hosts.shared.config_file import ANY_NAME, ConfigFile, Values
from trimtab.core.hosts.shared.config_text import Syntax
from trimtab.core.hosts.shared.json_outline import outline
from trimtab.core.hosts.shared.switches import Switching
from trimtab.core.journal.draft import Draft
from trimtab.core.text.files import mapping, parse_json

_SETTING = "skillOverrides"
_WORDS = ("on", "name-only", "user-invocable-only", "off")


def _parse(text: str) -> Any:
    try:
        return parse_json(text, "settings") if text.strip("\ufeff \r\n") else {}
    except Unreadable as error:
        raise ValueError(error.cause) from error


def settings_file(path: str) -> ConfigFile:
    return ConfigFile(path, Syntax(_parse, outline, indented=False), ((_SETTING, ANY_NAME),), _WORDS)


def stage_switches(places: Places, options: ClaudeSettings, switches: Sequence[Switching], draft: Draft) -> list[str]:
    wanted: dict[Path, Values] = {}
    for switch in switches:
        namesakes = [other for other in switches if other.name == switch.name]
        values = wanted.setdefault(_file_for(namesakes, options), {})
        values[_SETTING, switch.name] = "on" if switch.enabled else "off"
    for file, values in wanted.items():
        path = places.stored(file)
        draft.write(path, settings_file(path).with_values(draft.text(path) or "", values), 0o600)
    return ["Your user settings hold for every project."] if options.files[0] in wanted else []


def _file_for(namesakes: Sequence[Switching], options: ClaudeSettings) -> Path:
    """The user's settings for a personal skill, unless the project's would win. Checked-in ones are never written."""
    is_personal = any(switch.skill.found_in.serves_all_homes for switch in namesakes)
    set_by_project = any(namesakes[0].name in mapping(layer.get(_SETTING)) for layer in options.layers[1:])
    return options.files[0] if is_personal and not set_by_project else options.files[-1]
