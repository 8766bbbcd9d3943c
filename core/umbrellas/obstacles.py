"""What a skill does that would stop working under an umbrella, where the host no longer loads it as a skill."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from trimtab.core.skills.description import FILLED_IN
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import GENERATED, Package

_TOP_KEYS = """environments required_environment_variables required_credential_files setup allowed-tools model effort
    context agent hooks paths arguments argument-hint shell command-dispatch"""
_METADATA_KEYS = """requires_toolsets requires_tools fallback_for_toolsets fallback_for_tools config blueprint requires
    os always primaryEnv install skillKey"""
_EVERY_PLATFORM = {"linux", "macos", "windows"}
_CACHES = ("__pycache__", "_cache")


def obstacles(package: Package) -> Iterator[str]:
    """Each completes a sentence that starts with the skill's name."""
    text, skill = parse_skill(package.text), package.skill
    if keys := list(_settings_that_act(text.fields)):
        yield f"sets {', '.join(keys)} in its frontmatter, which has no effect under an umbrella"
    if FILLED_IN.search(text.body):
        yield "has text that the agent fills in only when it loads a skill"
    if left := _tool_folders(str(skill.folder)):
        yield f"has {left[0]}, which will be only in the archive"
    own_folder = rf"(?<![\w.-])skills/{re.escape(skill.relative.removeprefix('skills/'))}(?![\w.-])"
    for file in (file for file in package.files if not file.path.endswith(".md")):
        if re.search(own_folder, file.text or ""):
            yield f"names its present folder in {file.path}, which is copied unchanged"
        elif _climbs_out(file.text or "", file.path.count("/")):
            yield f"reaches outside its folder in {file.path}, which is copied unchanged to a deeper one"


def _climbs_out(script: str, depth: int) -> bool:
    """Whether a script that lies `depth` folders down in a skill has a way up that leaves the skill."""
    by_steps = re.search(rf"(?:\.\./){{{depth}}}\.\.(?:/|[\"'])|(?:\.parent\b){{{depth + 2}}}", script)
    return bool(by_steps) or any(int(level) > depth for level in re.findall(r"\.parents\[(\d)\]", script))


def _settings_that_act(fields: Mapping[Any, Any]) -> Iterator[str]:
    yield from (key for key in _TOP_KEYS.split() if fields.get(key))
    platforms = fields.get("platforms")
    if platforms and not set(re.findall(r"\w+", str(platforms).lower())) >= _EVERY_PLATFORM:
        yield "platforms"
    if isinstance(needs := fields.get("prerequisites"), dict) and needs.get("env_vars"):
        yield "prerequisites.env_vars"
    metadata = fields.get("metadata")
    if isinstance(metadata, str):  # JSON in a string, which one host reads too
        yield from (key for key in _METADATA_KEYS.split() if re.search(rf"\b{key}\W?:", metadata))
    for settings in metadata.values() if isinstance(metadata, dict) else ():
        yield from (key for key in _METADATA_KEYS.split() if isinstance(settings, dict) and settings.get(key))


def _tool_folders(folder: str) -> list[str]:
    """Repositories and installed packages, at any depth. Unlike a cache, they do not come back by themselves."""
    found = []
    for _, inner, _ in os.walk(folder):
        found += [name for name in inner if name in GENERATED and not name.endswith(_CACHES)]
        inner[:] = [name for name in inner if name not in GENERATED]
    return sorted(found)
