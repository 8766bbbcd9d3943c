"""The skills that are worth disabling: unused bundled ones, copies of bundled ones, and other skills' examples."""

from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.changes.gate.switches import reliance_on, switched_with
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.changes.summary import path_of
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import Origin, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Host
from trimtab.core.index.mentions import Mentions
from trimtab.core.index.switches import switch_items, why_not_disable
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.workspace import Workspace

_LEAST_RECORD = timedelta(days=14)  # up to the last use of any skill, since an idle agent proves nothing
_LEAST_DESCRIPTION = 30  # shorter ones can be the same by chance
_EXAMPLE_FOLDERS = frozenset({"example", "examples", "sample", "samples", "demo", "demos", "fixtures", "tests"})
_MARK_OF_A_COPY = lazy_regex(r"^(?:my|custom|local)[-_]|[-_.](?:copy|custom|local|fork|mine|v?\d)$")


class Candidate(Struct, frozen=True):
    skill: Skill
    reason: str
    is_guess: bool


def disable_candidates(host: Host, snapshot: Snapshot) -> list[Candidate]:
    """The sure ones first. It reads the operator's own skills, to see which others they name, and writes nothing."""
    found: dict[str, Candidate] = {}
    for candidate in (*_unused(host, snapshot), *_copies(snapshot)):
        skill = candidate.skill
        if skill.index.cost and not reliance_on(skill) and not why_not_disable(host, skill, snapshot):
            found.setdefault(skill.key, candidate)
    mentions = Mentions(snapshot)
    while spared := _spared(host, snapshot, found, mentions):
        found = {key: candidate for key, candidate in found.items() if key not in spared}
    return sorted(found.values(), key=lambda candidate: (candidate.is_guess, candidate.skill.path))


def propose_disables(workspace: Workspace, snapshot: Snapshot, chosen: Iterable[Candidate], guesses: bool) -> Proposal:
    """A guess is selected only with `guesses`. Namesakes are selected only if all of them are."""
    candidates = {candidate.skill.path: candidate for candidate in chosen}
    items = switch_items(workspace.host, snapshot, (candidate.skill for candidate in candidates.values()), False)
    found = {item.n: candidates[path] for item in items if (path := path_of(item.intent)) in candidates}
    unsure = {item.group or item.n for item in items if item.n in found and found[item.n].is_guess and not guesses}
    explained = [
        replace(
            item,
            reason=f"{item.reason} {found[item.n].reason}" if item.n in found else item.reason,
            selected=(item.group or item.n) not in unsure,
        )
        for item in items
    ]
    return new_proposal(workspace, "disable", explained)


def _unused(host: Host, snapshot: Snapshot) -> Iterator[Candidate]:
    records = [skill.usage for skill in snapshot.skills if skill.usage]
    dates = (date for usage in records for date in (usage.created, usage.last_activity) if date)
    start = min(dates, default=snapshot.taken)
    end = max((usage.last_activity for usage in records if usage.last_activity), default=None)
    for skill in snapshot.skills:
        if not skill.live or _is_used(skill):
            continue
        is_presumed = _is_presumed_bundled(host, skill)
        if outer := _example_of(skill, snapshot):
            what = f"an example inside {outer.name}"
        elif skill.origin is Origin.BUNDLED:
            what = "bundled"
        elif is_presumed:
            what = f"probably came with {host.title}"
        else:
            continue
        since = (skill.usage and skill.usage.created) or start
        if end is None:
            yield _guess(skill, f"{what}, but this home has no usage data")
        elif end - since < _LEAST_RECORD:
            yield _guess(skill, f"{what}, and unused, but usage has been recorded for under {_LEAST_RECORD.days} days")
        elif skill.other_readers:
            yield _guess(skill, f"{what}, and unused here, but {skill.other_readers} can read its folder too")
        elif is_presumed:
            yield _guess(skill, f"{what}, and no use is on record since {since:%Y-%m-%d}")
        else:
            yield Candidate(
                skill, f"{what[0].upper()}{what[1:]}, and no use is on record since {since:%Y-%m-%d}.", False
            )


def _copies(snapshot: Snapshot) -> Iterator[Candidate]:
    """The operator's copy may hold their edits, so the bundled one goes, unless only that one is used."""
    listed = [skill for skill in snapshot.skills if skill.index.cost]
    bundled = [skill for skill in listed if skill.origin is Origin.BUNDLED]
    by_name = {skill.name: skill for skill in bundled}
    by_description = {skill.description: skill for skill in bundled if len(skill.description) >= _LEAST_DESCRIPTION}
    for copy in (skill for skill in listed if skill.origin.owned):
        if original := by_description.get(copy.description) or by_name.get(_MARK_OF_A_COPY.sub("", copy.name)):
            if _is_used(original) and not _is_used(copy):
                yield _guess(copy, f"it looks like a copy of the bundled {original.name}, which is the one in use")
            else:
                yield _guess(original, f"bundled, and your {copy.name} looks like a copy of it")


def _spared(host: Host, snapshot: Snapshot, found: Collection[str], mentions: Mentions) -> set[str]:
    """A skill that is spared may name others in its turn, so this is asked until it finds none."""
    kept = [skill for skill in snapshot.skills if _has_a_say(host, skill) and skill.key not in found]
    return {
        skill.key
        for skill in snapshot.skills
        if skill.key in found
        if mentions.include(skill, kept)
        or any(other.key not in found for other in switched_with(skill, snapshot, False))
    }


def _has_a_say(host: Host, skill: Skill) -> bool:
    """The host's skills name each other freely, which counts only from one that is in use."""
    is_the_hosts = skill.origin is Origin.BUNDLED or _is_presumed_bundled(host, skill)
    return skill.live and not skill.switch.off and (_is_used(skill) or not is_the_hosts)


def _is_presumed_bundled(host: Host, skill: Skill) -> bool:
    return skill.origin is Origin.MANUAL and host.has_shipped(skill)


def _is_used(skill: Skill) -> bool:
    usage = skill.usage
    return bool(skill.last_activity or skill.last_seen or (usage and (usage.uses or usage.views or usage.patches)))


def _example_of(skill: Skill, snapshot: Snapshot) -> Skill | None:
    """Lying inside a skill is not enough: an agent also files real skills there, as if it were a category."""
    outer = snapshot.around(skill.path)
    between = skill.path.removeprefix(f"{outer.path}/").lower().split("/") if outer else []
    return outer if _EXAMPLE_FOLDERS.intersection(between) else None


def _guess(skill: Skill, why: str) -> Candidate:
    return Candidate(skill, f"A guess: {why}.", True)
