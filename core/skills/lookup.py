"""Find the skill that the operator means."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.skills import Skill


def find_skill(skills: Sequence[Skill], wanted: str) -> Skill:
    """The single skill that `wanted` means. A live skill is preferred to an archived one."""
    found = matching([skill for skill in skills if skill.live], wanted) or matching(skills, wanted)
    if not found:
        raise no_such_skill(skills, wanted, "skill", "trimtab skills list")
    if len(found) > 1:
        paths = ", ".join(_unambiguous(skill, found) for skill in found)
        raise TrimtabError(f"{wanted!r} is ambiguous: {len(found)} skills match. Give a path: {paths}.")
    return found[0]


def matching(skills: Sequence[Skill], wanted: str) -> list[Skill]:
    """The skills with this path, or else this name, or else this path, name or folder name in any case."""
    wanted = wanted.strip().removesuffix("/SKILL.md").rstrip("/")
    folded, path = wanted.casefold(), wanted.removeprefix("./")
    matchers = (
        lambda skill: (
            "/" in wanted
            and path in (skill.path, skill.relative, skill.key, f"{skill.root.rpartition('/')[2]}/{skill.path}")
        ),
        lambda skill: wanted == skill.name,
        lambda skill: folded in (skill.name.casefold(), skill.path.casefold(), skill.folder.name.casefold()),
    )
    return next((found for matcher in matchers if (found := list(filter(matcher, skills)))), [])


def no_such_skill(skills: Sequence[Skill], wanted: str, noun: str, listing: str) -> TrimtabError:
    near = get_close_matches(wanted.strip(), list(dict.fromkeys(skill.name for skill in skills)), n=3)
    hint = f"Did you mean {' or '.join(near)}?" if near else f"See `{listing}`."
    return TrimtabError(f"There is no {noun} {wanted!r}. {hint}")


class CommandArguments:
    """How to name a skill, and no other, in a command. Only those with a like name are compared, for speed."""

    def __init__(self, skills: Iterable[Skill]) -> None:
        self._alike = defaultdict[str, list[Skill]](list)
        for skill in (skill for skill in skills if skill.live):
            for word in {_last_word(skill.name), _last_word(skill.path)}:
                self._alike[word].append(skill)

    def of(self, skill: Skill) -> str:
        rivals = self._alike[_last_word(skill.path)]
        spellings = (spelling for spelling in (skill.path, f"./{skill.path}") if not spelling.startswith("-"))
        return next((spelling for spelling in spellings if matching(rivals, spelling) in ([skill], [])), skill.key)


def _last_word(path: str) -> str:
    return path.rpartition("/")[2].strip().casefold()


def _unambiguous(skill: Skill, matches: Sequence[Skill]) -> str:
    if sum(match.relative == skill.relative for match in matches) > 1:
        return skill.key
    return skill.path if "/" in skill.path else f"./{skill.path}"
