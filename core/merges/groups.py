"""Groups of skills that do one job, and which of them should survive."""

from collections.abc import Callable, Sequence, Set

from msgspec import Struct

from trimtab.core.domain.skills import Origin, Skill
from trimtab.core.merges.recency import is_newer
from trimtab.core.text.words import count

_MAX_GROUP = 6


class Pair(Struct, frozen=True):
    a: Skill
    b: Skill
    score: float
    same_job: bool
    reason: str

    @property
    def can_merge(self) -> bool:
        return self.a.changeable and self.b.changeable and not (self.a.anchored and self.b.anchored)


class Group(Struct, frozen=True):
    skills: tuple[Skill, ...]  # the suggested survivor first
    pairs: tuple[Pair, ...]  # best first

    @property
    def key(self) -> frozenset[str]:
        return frozenset(skill.key for skill in self.skills)

    @property
    def score(self) -> float:
        return self.pairs[0].score

    @property
    def absorbable(self) -> list[Skill]:
        return [skill for skill in self.skills[1:] if skill.changeable and not skill.anchored]

    @property
    def mergeable(self) -> bool:
        return self.skills[0].changeable and bool(self.absorbable)


def group_pairs(pairs: Sequence[Pair], kept_apart: Callable[[str, str], bool], keys: Set[str]) -> list[Group]:
    """Join pairs, best first. A group needs one skill that overlaps all the rest, so that none is a chain.

    `keys` has the keys of all the skills, to tell which lie inside another.
    """
    linked = {frozenset((pair.a.key, pair.b.key)) for pair in pairs}
    members: dict[str, tuple[Skill, ...]] = {}
    for pair in pairs:
        left, right = (members.get(skill.key, (skill,)) for skill in (pair.a, pair.b))
        joined = left + right
        if left is right or len(joined) > _MAX_GROUP or any(kept_apart(a.path, b.path) for a in left for b in right):
            continue
        if any(all(hub is skill or frozenset((hub.key, skill.key)) in linked for skill in joined) for hub in joined):
            members |= dict.fromkeys((skill.key for skill in joined), joined)
    inside: dict[int, list[Pair]] = {}
    for pair in pairs:
        if (group := members.get(pair.a.key)) and group is members.get(pair.b.key):
            inside.setdefault(id(group), []).append(pair)
    groups = [Group(_survivor_first(members[links[0].a.key], links, keys), tuple(links)) for links in inside.values()]
    return sorted(groups, key=lambda group: (not group.mergeable, -group.score))


def marked_group(skills: Sequence[Skill], keys: Set[str]) -> Group | None:
    """The operator's own choice, if at least two of them are still live."""
    marked = [skill for skill in skills if skill.key in keys and skill.live]
    if len(marked) < 2:
        return None
    pair = Pair(marked[0], marked[1], 0, True, "You chose these skills.")
    return Group(_survivor_first(marked, [pair], {skill.key for skill in skills}), (pair,))


def _survivor_first(skills: Sequence[Skill], pairs: Sequence[Pair], keys: Set[str]) -> tuple[Skill, ...]:
    """Sort by ownership, then an umbrella before what it covers, then by use, then the newer."""

    def precedence(skill: Skill) -> tuple[object, ...]:
        overlaps = sum(skill.key in (pair.a.key, pair.b.key) for pair in pairs)
        umbrella = overlaps == len(pairs) > 1 and skill.file.chars == max(member.file.chars for member in skills)
        active = skill.last_activity.timestamp() if skill.last_activity else 0
        ownership = skill.changeable, skill.index.cost > 0, skill.found_in.serves_all_homes, skill.anchored is not None
        newest = not any(is_newer(member, skill) for member in skills)
        stands_alone = keys.isdisjoint(map(str, skill.folder.parents))
        return (
            *ownership,
            stands_alone,
            umbrella,
            skill.uses,
            newest,
            skill.origin is Origin.MANUAL,
            active,
            skill.file.chars,
        )

    return tuple(sorted(skills, key=precedence, reverse=True))


def why_survivor(group: Group) -> str:
    survivor, runner_up = group.skills[:2]
    if not survivor.changeable:
        return "none of them may be changed"
    if not runner_up.changeable:
        return "the only one that may be changed"
    if survivor.found_in.serves_all_homes and not runner_up.found_in.serves_all_homes:
        return "it serves other homes too"
    if survivor.anchored or (survivor.index.cost and not runner_up.index.cost):
        return survivor.anchored or "the only one that the model is shown"
    if survivor.uses > runner_up.uses:
        return f"the most used ({count(survivor.uses, 'use')} against {runner_up.uses:,})"
    if survivor.uses < runner_up.uses:
        return "it covers the others"
    if is_newer(survivor, runner_up):
        return "the last to be written"
    if survivor.origin is not runner_up.origin and survivor.origin is Origin.MANUAL:
        return "not created by the agent's review"
    return "the most recently active" if survivor.last_activity != runner_up.last_activity else "the fullest"
