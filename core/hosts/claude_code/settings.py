"""Claude Code's settings: the user's, the project's and the project's local ones."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.claude_code.discovery import PROJECTS, Project, is_config
from trimtab.core.hosts.shared.address import in_copy, real
from trimtab.core.text.files import MAX_DATA_BYTES, parse_json, read_text

MEMORY_SETTING = "autoMemoryDirectory"


class ClaudeSettings(Struct, frozen=True):
    """`layers` go with `files`, and a later one wins."""

    files: tuple[Path, ...]
    layers: tuple[dict[str, Any], ...]
    faults: tuple[Problem, ...]

    def get(self, name: str) -> Any:
        return next((layer[name] for layer in reversed(self.layers) if name in layer), None)

    def merged(self, name: str) -> dict[str, Any]:
        tables = (layer[name] for layer in self.layers if isinstance(layer.get(name), dict))
        return {key: value for table in tables for key, value in table.items()}

    def number(self, name: str) -> float | None:
        value = self.get(name)
        return value if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e5 else None


def read_object(file: Path) -> dict[str, Any]:
    source = read_text(file, MAX_DATA_BYTES) or ""
    if not isinstance(fields := parse_json(source, file) if source.strip("\ufeff \r\n") else {}, dict):
        raise Unreadable(file, "should be a JSON object")
    return fields


def read_options(project: Project) -> ClaudeSettings:
    names = ("settings.json", "settings.local.json")
    own = [project.folder / ".claude" / name for name in names] if project.folder else []
    files, layers, faults = tuple(dict.fromkeys((project.home / "settings.json", *own))), list[dict[str, Any]](), []
    for file in files:
        try:
            layers.append(read_object(file))
        except Unreadable as error:
            layers.append({})
            faults.append(Problem(error.path, f"{error.cause}; using the defaults"))
    return ClaudeSettings(files, tuple(layers), tuple(faults))


def usual_memory_folder(project: Project) -> Path:
    return project.home / PROJECTS / project.slug / "memory"


def memory_folder(project: Project, options: ClaudeSettings) -> Path:
    folder = _as_folder(chosen[1]) if (chosen := _memory_setting(project, options)) else None
    return real(in_copy(folder, project.home, is_config)) if folder else usual_memory_folder(project)


def dead_memory_setting(project: Project, options: ClaudeSettings) -> list[Problem]:
    if (chosen := _memory_setting(project, options)) is None or _as_folder(chosen[1]):
        return []
    return [Problem(str(chosen[0]), f"{MEMORY_SETTING} must start with / or ~/, so Claude Code ignores it")]


def _memory_setting(project: Project, options: ClaudeSettings) -> tuple[Path, object] | None:
    """The one that wins, with its file. A repository's checked-in one counts once Claude Code has worked there."""
    is_trusted = os.path.isdir(project.home / PROJECTS / project.slug)
    for file, layer in reversed(list(zip(options.files, options.layers, strict=True))):
        if layer.get(MEMORY_SETTING) and (is_trusted or file == options.files[0] or "local" in file.name):
            return file, layer[MEMORY_SETTING]
    return None


def _as_folder(value: object) -> Path | None:
    if isinstance(value, str) and value.isprintable() and (folder := Path(os.path.expanduser(value))).is_absolute():
        return folder
    return None


def is_hooked(options: ClaudeSettings) -> bool:
    for layer in options.layers if not options.get("disableAllHooks") else ():
        with suppress(KeyError, TypeError, AttributeError, re.error):
            for group in layer["hooks"]["PreToolUse"]:
                matcher = ".*" if group.get("matcher") in (None, "", "*") else group["matcher"]
                ours = any(re.search(r"trimtab.*\shook\b", str(hook.get("command"))) for hook in group["hooks"])
                if ours and all(re.fullmatch(matcher, tool) for tool in ("Write", "Edit")):
                    return True
    return False
