"""Skill text made from a memory entry."""

from trimtab.core.skills.frontmatter import quoted
from trimtab.core.text.files import appended


def new_skill(name: str, title: str, description: str, entry: str) -> str:
    """A SKILL.md whose body is the entry, word for word."""
    return f"---\nname: {quoted(name)}\ndescription: {quoted(description)}\n---\n\n# {title or name}\n\n{entry}\n"


def with_section(source: str, title: str, entry: str) -> str:
    return appended(source, f"\n## {title or 'Notes'}\n\n{entry}\n")
