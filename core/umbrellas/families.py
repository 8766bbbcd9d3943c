"""Find families of narrow siblings, each of which could share one line of the index."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import LONG_SKILL_CHARS, IndexLine, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Host
from trimtab.core.skills.package import list_files, load_package
from trimtab.core.skills.umbrella import GUIDE_FILE
from trimtab.core.text.words import slug
from trimtab.core.umbrellas.description import Describer, is_generic, name_words
from trimtab.core.umbrellas.obstacles import obstacles
from trimtab.core.umbrellas.planner import place_umbrella

_FEWEST = 3
_MOST = 12  # more than this make the router a second index
_MOST_FILES, _MOST_BYTES = 100, 2_000_000  # a skill with more is not a narrow one


class Family(Struct, frozen=True):
    name: str  # for its umbrella, and free
    members: tuple[Skill, ...]
    saving: int  # characters of the index


def find_families(host: Host, snapshot: Snapshot) -> list[Family]:
    """The greatest saving first. No skill is in two families, so their umbrellas can be made in any order."""
    if snapshot.no_new_skills:
        return []
    free = {skill.key: skill for skill in snapshot.skills if _may_join(skill, snapshot)}
    describer, moves_whole = Describer(snapshot.skills, host.index_view), cache(lambda key: _moves_whole(free[key]))
    taken = {name.casefold() for skill in snapshot.skills for name in (skill.name, skill.path.rpartition("/")[2])}
    families = []
    for subject, siblings in _siblings(list(free.values())):
        members = [skill for skill in siblings if skill.key in free and moves_whole(skill.key)]
        if len(members) < _FEWEST:
            continue
        name = _free_name(subject, members, taken)
        members = _those_named(describer, name, members)
        if len(members) >= _FEWEST and (saving := _saving(host, snapshot, describer, name, members)) > 0:
            families.append(Family(name, tuple(members), saving))
            taken.add(name)
            for skill in members:
                del free[skill.key]
    return sorted(families, key=lambda family: (-family.saving, family.name))


def _may_join(skill: Skill, snapshot: Snapshot) -> bool:
    """A namesake that the index leaves out would take the skill's line."""
    return (
        skill.origin.owned
        and not (skill.protected or skill.anchored or snapshot.around(skill.path))
        and skill.file.chars <= LONG_SKILL_CHARS
        and all(namesake.index.cost for namesake in snapshot.named(skill.name))
    )


def _moves_whole(skill: Skill) -> bool:
    """Whether it is small, is no umbrella itself, and would still work under one."""
    try:
        sizes = {name: status.st_size for name, status in list_files(skill.folder)}
        if len(sizes) > _MOST_FILES or sum(sizes.values()) > _MOST_BYTES:
            return False
        return not any(name.endswith(f"/{GUIDE_FILE}") for name in sizes) and not any(obstacles(load_package(skill)))
    except Unreadable:
        return False


def _siblings(skills: Sequence[Skill]) -> Iterator[tuple[str, list[Skill]]]:
    """Groups with their subjects, by the surest rule first. They may overlap.

    A name's last word says less than its first, so it binds only skills of one category. In a repository, the
    categories start below `skills/`.
    """
    groups: defaultdict[tuple[int, str, str, str], list[Skill]] = defaultdict(list)
    for skill in skills:
        words = name_words(skill.name)
        if words and not is_generic(words[0]):
            groups[0, words[0], skill.base, ""].append(skill)
        if len(levels := f"/{skill.category}".rpartition("/skills/")[2].strip("/").split("/")) > 1:
            groups[1, "-".join(levels[-2:]), skill.base, skill.category].append(skill)
        if words and not is_generic(words[-1]):
            groups[2, words[-1], skill.base, skill.category].append(skill)
    for (_, subject, _, _), group in sorted(groups.items()):
        if len(group) >= _FEWEST and (ascii_subject := slug(subject, ascii_only=True)):
            yield ascii_subject, group


def _free_name(subject: str, members: Sequence[Skill], taken: set[str]) -> str:
    """One word alone would be mistaken for that word wherever a text names the skill."""
    names = (f"{subject}-guides" if n == 1 else f"{subject}-guides-{n}" for n in count(1))
    folders = {skill.folder.parent for skill in members}
    return next(name for name in names if name not in taken and not any(os.path.lexists(f / name) for f in folders))


def _those_named(describer: Describer, name: str, siblings: Sequence[Skill]) -> list[Skill]:
    """The model would not find a member that the description has no room for. The most used keep their own lines."""
    members = sorted(sorted(siblings, key=lambda skill: skill.uses)[:_MOST], key=lambda skill: skill.path)
    while unnamed := describer.unnamed(name, members):
        members.remove(max(members, key=lambda skill: (skill.uses, skill in unnamed)))
    return members


def _saving(host: Host, snapshot: Snapshot, describer: Describer, name: str, members: Sequence[Skill]) -> int:
    """Only the members' own categories can change, so the rest of the index is left out of both sides."""
    line = IndexLine(host.index_view(describer.describe(name, members)), 1)
    umbrella = replace(place_umbrella(snapshot, name, members), index=line)
    categories, leaving = {skill.category for skill in members}, {skill.key for skill in members}
    staying = [s for s in snapshot.skills if s.index.cost and s.category in categories and s.key not in leaving]
    return len(host.index_text([*staying, *members], snapshot)) - len(host.index_text([*staying, umbrella], snapshot))
