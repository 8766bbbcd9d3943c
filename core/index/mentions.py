"""Whether the agent's memory, its instructions or some of its skills name a skill."""

import re
from collections.abc import Sequence

from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.redirects import bare_names, named_skills
from trimtab.core.skills.related import related_names
from trimtab.core.text.files import text_or_nothing


class Mentions:
    """What is always loaded is short and about the operator's own work, so any spelling of a name counts there.

    In a skill's long text, a name of one word counts only where it is given as a skill's.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        texts = (*(entry.text for entry in snapshot.entries()), *(file.text for file in snapshot.instructions))
        self._always_loaded = _words("\n".join(texts))
        self._names_in: dict[str, set[str]] = {}

    def include(self, skill: Skill, holders: Sequence[Skill]) -> bool:
        """A skill that only lists its own examples does not rely on their lines in the index."""
        names = {skill.name, skill.folder.name}
        if any(_words(name) in self._always_loaded for name in names):
            return True
        others = (holder for holder in holders if not skill.key.startswith(f"{holder.key}/"))
        return any(not names.isdisjoint(self._names(holder)) for holder in others)

    def _names(self, holder: Skill) -> set[str]:
        if holder.key not in self._names_in:
            text = text_or_nothing(holder.folder / SKILL_FILE)
            in_paths = (part for path in re.findall(r"skills/([\w./-]+)", text) for part in path.split("/"))
            related = related_names(parse_skill(text).fields)
            self._names_in[holder.key] = {*bare_names(text), *named_skills(text), *related, *in_paths}
        return self._names_in[holder.key]


def _words(text: str) -> str:
    """Each word between spaces. A script that is written without them is taken a character at a time."""
    words = re.findall(r"[a-z0-9]+|[^\W_]", text.lower())
    return f" {' '.join(words)} "
