"""Skill text made from a memory entry."""

from trimtab.core.skills.frontmatter import quoted
from trimtab.core.text.files import appended
from trimtab.core.text.words import has_cjk


def new_skill(name: str, title: str, entry: str) -> str:
    """The entry goes in word for word. The title leads the description, since hosts cut its end."""
    title = title or name
    description = f"{title}：操作步骤" if has_cjk(title) else f"{title}: the steps to follow."
    return f"---\nname: {quoted(name)}\ndescription: {quoted(description)}\n---\n\n# {title}\n\n{entry}\n"


def with_section(source: str, title: str, entry: str) -> str:
    return appended(source, f"\n## {title or 'Notes'}\n\n{entry}\n")
