"""What can be done about a wrong pick, and whether a new description would do it."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct

from trimtab.core.changes.gate.switches import obstacle
from trimtab.core.domain.evidence import RequestSource
from trimtab.core.domain.skills import EDITING, Skill
from trimtab.core.index.bench import Miss
from trimtab.core.skills.ranker import Ranker


class Goal(Struct, frozen=True):
    request: str
    wanted: str  # the name of the skill that it should lead to


class Placing(Struct, frozen=True):
    """Where the wanted skill comes for a request."""

    goal: Goal
    place: int | None  # None if it shares no word with the request
    rival: str | None  # the best of the skills that fit at least as well


def can_edit(skill: Skill) -> bool:
    return not skill.barred(*EDITING)


def can_disable(skill: Skill) -> bool:
    return not obstacle(skill, enabled=False)


def fixable_first(misses: Iterable[Miss]) -> list[Miss]:
    """Those whose skill can be edited lead. In each half, saved and real requests come before a skill's own lines."""

    def order(miss: Miss) -> tuple[bool, bool, int]:
        is_stuck = not any((can_edit(miss.wanted), miss.got and (can_edit(miss.got) or can_disable(miss.got))))
        return not can_edit(miss.wanted), is_stuck, list(RequestSource).index(miss.request.source)

    return sorted(misses, key=order)


def place_among(score: float, scores: Iterable[float]) -> int:
    """Equal scores share a place."""
    return 1 + sum(other > score and not math.isclose(other, score) for other in scores)


def placing(goal: Goal, listed: Sequence[Skill], name: str, seen: str) -> Placing:
    """As it would be if the model saw `seen` as the description of the skill `name`. A tie is not a win."""
    index = {skill.name: skill.index.description for skill in listed} | {name: seen}
    scores = dict(Ranker(index).ranking(goal.request, len(index)))
    own = scores.pop(goal.wanted, 0)
    rivals = (other for other, score in scores.items() if score > own or math.isclose(score, own))
    return Placing(goal, place_among(own, scores.values()) if own else None, next(rivals, None))
