"""The folders of skills that several agents read. No agent's records know of the others' use of them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.text.files import mapping, parse_object, read_text

_READERS = {
    ".agents/skills": ("Codex", "Gemini CLI", "Cursor", "OpenCode"),
    ".claude/skills": ("Cursor", "OpenCode"),
}
_OWN_FOLDERS = {
    "Codex": (".codex",),
    "Gemini CLI": (".gemini",),
    "Cursor": (".cursor",),
    "OpenCode": (".config/opencode", ".opencode"),
}
_LOCK, _LEAST_LOCK_VERSION = ".skill-lock.json", 3  # the `skills` installer's


def readers_of(*paths: str) -> str | None:
    """The other agents that can read a skill's folder, given the paths that lead to it."""
    found = list(dict.fromkeys(agent for path in paths for _, agents in _common_roots(path) for agent in agents))
    return f"{', '.join(found[:-1])} and {found[-1]}" if found else None


def installed_reader(user: Path, *paths: str) -> str | None:
    """One of those that has a folder of its own, in the user's folder or beside the common one."""
    for owner, agents in (root for path in paths for root in _common_roots(path)):
        for agent in agents:
            if any(os.path.isdir(Path(base, own)) for base in (user, owner) for own in _OWN_FOLDERS[agent]):
                return agent
    return None


def other_agents_roots(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each agent's own skills beside a common folder, which the installer fills with links into that."""
    for owner, _ in _common_roots(f"{folder}/skills/"):
        yield from ((agent, Path(owner, own, "skills")) for agent, owns in _OWN_FOLDERS.items() for own in owns)


def installed_by_lock(folder: Path) -> set[str]:
    """The skill folders here that the installer manages, and would replace in an update."""
    base = folder.parent if folder.name == "skills" else folder
    with suppress(Unreadable):  # the installer takes that for an empty list too
        lock = parse_object(read_text(base / _LOCK), _LOCK)
        if isinstance(version := lock.get("version"), int) and version >= _LEAST_LOCK_VERSION:
            return {f"{base}/skills/{name}" for name in mapping(lock.get("skills"))}
    return set()


def _common_roots(path: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Those that hold the path: the folder that each is in, and its readers."""
    for name, agents in _READERS.items():
        owner, found, _ = path.partition(f"/{name}/")
        if found:
            yield owner, agents
