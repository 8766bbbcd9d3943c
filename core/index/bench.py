"""Try the skills index on requests whose right skill is known."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from trimtab.core.changes.gate.request_suite import load_suite
from trimtab.core.domain.evidence import Request
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.index.model_picks import MOST_REQUESTS, picks_by_model, sampled
from trimtab.core.llm.model import Model
from trimtab.core.skills.ranker import Ranker
from trimtab.core.workspace import Workspace


class Contender(Struct, frozen=True):
    skill: Skill
    score: float


class Miss(Struct, frozen=True):
    request: Request
    wanted: Skill
    got: Skill | None


class Theft(Struct, frozen=True):
    """One skill that was picked for requests that were meant for another."""

    thief: Skill
    wanted: Skill
    requests: int


class BenchResult(Struct, frozen=True):
    tried: int
    misses: tuple[Miss, ...]
    sources: Counter[str]  # how many of the requests came from each
    by_model: bool
    untried: int = 0  # the requests that were too many for the model
    problem: str | None = None

    @property
    def picked(self) -> int:
        return self.tried - len(self.misses)

    @property
    def thefts(self) -> list[Theft]:
        """Those that happened more than once, or both ways, the worst first."""
        skills = {skill.name: skill for miss in self.misses for skill in (miss.wanted, miss.got) if skill}
        times = Counter((miss.got.name, miss.wanted.name) for miss in self.misses if miss.got)
        repeated = (pair for pair, number in times.most_common() if number > 1 or pair[::-1] in times)
        return [Theft(skills[thief], skills[wanted], times[thief, wanted]) for thief, wanted in repeated]


def contenders(snapshot: Snapshot, request: str, limit: int) -> list[Contender]:
    """The lines of the index that fit a request best, by the lexical ranker."""
    skills = _by_name(snapshot.listed)
    return [Contender(skills[name], score) for name, score in Ranker.of(snapshot.listed).ranking(request, limit)]


def pick_by_model(workspace: Workspace, snapshot: Snapshot, request: str, model: Model) -> list[Contender] | None:
    """The skill that the model would load, if it would load one. None if it gave no usable answer."""
    picks = picks_by_model(workspace.host, snapshot, [snapshot.listed], [request], model)
    return [Contender(_by_name(snapshot.listed)[name], 1) for name in picks[0][0]] if picks else None


def run_bench(workspace: Workspace, snapshot: Snapshot, model: Model | None = None) -> BenchResult:
    """If the model gives no usable answer, the lexical ranker picks. A tie is a miss."""
    suite, skills = load_suite(workspace, snapshot, snapshot.listed), _by_name(snapshot.listed)
    requests = known = [request for request in suite.requests if request.wanted in skills]
    texts = [request.text for request in sampled(known, MOST_REQUESTS)]
    answered = picks_by_model(workspace.host, snapshot, [snapshot.listed], texts, model) if model and texts else None
    if answered:
        requests, picks = sampled(known, MOST_REQUESTS), answered[0]
    else:
        ranker = Ranker.of(snapshot.listed)
        picks = [ranker.first(request.text) for request in requests]
    misses = tuple(
        Miss(request, skills[request.wanted], skills.get(min(first - {request.wanted}, default="")))
        for request, first in zip(requests, picks, strict=True)
        if first != {request.wanted}
    )
    sources = Counter[str](request.source for request in requests)
    return BenchResult(len(requests), misses, sources, bool(answered), len(known) - len(requests), suite.problem)


def _by_name(skills: Sequence[Skill]) -> dict[str, Skill]:
    return {skill.name: skill for skill in skills}
