"""The folders of agents that Trimtab has no host for. They can look much like a host's home."""

from pathlib import Path

_BY_NAME = {".codex": "Codex", ".gemini": "Gemini CLI", ".cursor": "Cursor"}
_BY_CONTENTS = {
    ("memories/memory_summary.md",): "Codex",
    ("config.toml", "memories"): "Codex",
    ("config.toml", "skills/.system"): "Codex",
    ("settings.json", "projects.json"): "Gemini CLI",
}


def other_agent(folder: Path) -> str | None:
    """Whose folder this is. A `config.yaml` is Hermes's own sign, which none of these agents has."""
    if (folder / "config.yaml").exists():
        return None
    found = (agent for names, agent in _BY_CONTENTS.items() if all((folder / name).exists() for name in names))
    return _BY_NAME.get(folder.absolute().name) or next(found, None)
