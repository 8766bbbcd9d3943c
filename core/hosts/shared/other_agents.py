"""The folders of agents that Trimtab has no host for. They can look much like a host's home."""

from pathlib import Path

_BY_NAME = {".codex": "Codex", ".gemini": "Gemini CLI", ".cursor": "Cursor"}
_HINTS = (("config.toml", "memories"), ("config.toml", "skills/.system"), ("settings.json", "projects.json"))


def other_agent(folder: Path) -> str | None:
    """Whose folder this surely is."""
    is_codex = (folder / "memories/memory_summary.md").exists() or (folder / "memory_summary.md").exists()
    return "Codex" if is_codex else _BY_NAME.get(folder.resolve().name)


def may_be_another_agents(folder: Path) -> bool:
    """Under another name, as in a copy, only its settings give it away. A host's own name or files outrank those."""
    if other_agent(folder):
        return True
    if folder.resolve().name.startswith(".") or any((folder / own).exists() for own in ("config.yaml", "SOUL.md")):
        return False
    return any(all((folder / name).exists() for name in names) for names in _HINTS)
