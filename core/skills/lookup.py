"""Find the skill that the operator means."""

from collections.abc import Sequence
from difflib import get_close_matches

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.skills import Skill


def find_skill(skills: Sequence[Skill], wanted: str) -> Skill:
    """By path, name or folder name, in any case. A live skill is meant before an archived one."""
    wanted = wanted.strip().removesuffix("/SKILL.md").rstrip("/")
    folded = wanted.casefold()
    ways = (
        lambda skill: wanted == skill.key or ("/" in wanted and wanted.removeprefix("./") == skill.path),
        lambda skill: wanted == skill.name,
        lambda skill: folded in (skill.name.casefold(), skill.path.casefold(), skill.folder.name.casefold()),
    )
    for candidates in ([skill for skill in skills if skill.live], skills):
        for way in ways:
            found = list(filter(way, candidates))
            if len(found) == 1:
                return found[0]
            if found:
                paths = ", ".join(_unambiguous(skill, found) for skill in found)
                raise TrimtabError(f"{wanted!r} is ambiguous: {len(found)} skills match. Give a path: {paths}.")
    near = get_close_matches(wanted, list(dict.fromkeys(skill.name for skill in skills)), n=3)
    hint = f"Did you mean {' or '.join(near)}?" if near else "See `trimtab skills list`."
    raise TrimtabError(f"There is no skill {wanted!r}. {hint}")


def _unambiguous(skill: Skill, among: Sequence[Skill]) -> str:
    if sum(other.path == skill.path for other in among) > 1:
        return skill.key
    return skill.path if "/" in skill.path else f"./{skill.path}"
