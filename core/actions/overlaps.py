"""Find the skills that do the same job."""

from collections.abc import Callable, Sequence

from trimtab.core.actions.decisions import Decisions
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import Skill
from trimtab.core.skills.groups import Group, Pair, group_pairs
from trimtab.core.skills.package import skill_text
from trimtab.core.skills.profile import Profile, profile_of

_READING = 0.4  # its share of a first search
_STRIDE = 200  # skills between reports of progress


class OverlapFinder:
    """Keeps its work between calls, and reads again only the skills that changed."""

    def __init__(self, progress: Callable[[float], None] = lambda share: None) -> None:
        self._progress = progress
        self._profiles: dict[tuple[str, tuple[int, ...]], Profile] = {}
        self._scored: tuple[object, list[Pair]] = (None, [])

    def best(self, skills: Sequence[Skill], limit: int) -> list[Pair]:
        """The most alike pairs of live skills, whatever their score or owner."""
        return self._pairs(skills, limit)[:limit]

    def suggested(self, skills: Sequence[Skill], decisions: Decisions) -> list[Pair]:
        """Pairs that do one job, of which at least one skill is the operator's."""
        return [
            pair
            for pair in self._pairs(skills, 0)
            if pair.same_job
            and not (pair.a.problem or pair.b.problem)
            and (pair.a.origin.owned or pair.b.origin.owned)
            and not decisions.keeps_apart(pair.a.path, pair.b.path)
        ]

    def groups(self, skills: Sequence[Skill], decisions: Decisions) -> list[Group]:
        return group_pairs(self.suggested(skills, decisions), decisions.keeps_apart)

    def _pairs(self, skills: Sequence[Skill], at_least: int) -> list[Pair]:
        from trimtab.core.skills.overlap import score_pairs  # brings numpy and scipy

        live = {skill.key: skill for skill in skills if skill.live}
        profiles = {}
        for done, skill in enumerate(live.values()):
            if done % _STRIDE == _STRIDE - 1:
                self._progress(_READING * done / len(live))
            version = (skill.key, skill.revision)
            try:
                profiles[version] = self._profiles.get(version) or profile_of(skill.name, skill_text(skill))
            except Unreadable:
                continue  # the snapshot reports it
        self._profiles = profiles
        if self._scored[0] != (signature := (tuple(profiles), at_least)):
            compared = [live[key] for key, _ in profiles]
            self._scored = signature, score_pairs(compared, list(profiles.values()), at_least, self._comparing)
        return [pair.between(live[pair.a.key], live[pair.b.key]) for pair in self._scored[1]]

    def _comparing(self, share: float) -> None:
        self._progress(_READING + (1 - _READING) * share)
