"""What Trimtab's own records say of each skill, for a host that keeps none."""

import os
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.settings import AgeingSettings
from trimtab.core.domain.skills import Ageing, Guard, Origin, Remark, Skill, SkillRules, State, Usage
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.base.records import Records, SkillRecord, Used, record_key
from trimtab.core.hosts.base.transitions import ageing_of
from trimtab.core.hosts.shared.catalog import Catalog, Standing, Ways
from trimtab.core.hosts.shared.common_folders import installed_reader
from trimtab.core.hosts.shared.other_homes import Reach
from trimtab.core.hosts.shared.roots import SkillIndex, Visibility

_READ_ONLY = {
    Origin.BUNDLED: "bundled with the agent, so read-only",
    Origin.HUB: "installed from elsewhere, so read-only",
    Origin.LINKED: "a link to a folder kept elsewhere, so read-only",
    Origin.EXTERNAL: "in a folder that is not this agent's own, so read-only",
}


class Tally(Struct, frozen=True):
    """A skill's use. With `until`, the host's own counter would have caught any use up to then."""

    used: Used | None = None
    until: datetime | None = None


class UseEvidence(Struct, frozen=True):
    """What is known of the use of a home's skills."""

    records: Records
    tally: Callable[[str, str], Tally]  # by a skill's folder and its name
    gap: str | None  # why some uses may be missing
    last_message: Callable[[], datetime | None]  # in this home, as against all those that share the records


def lost_pins(home: Path, records: Records, roots: Sequence[Path], file: str) -> Iterator[Problem]:
    """A pin goes by the folder, so it does not follow a skill that somebody else moves."""
    for folder in (home / key for key, record in records.skills.items() if record.pinned):
        if any(map(folder.is_relative_to, roots)) and not os.path.exists(folder):
            yield Problem(str(folder), f"was pinned, and is gone. Pin it where it is now, and take it out of {file}")


def by_precedence(skills: Sequence[Visibility]) -> list[Visibility]:
    """Of those that load, the first with a name is the one that the agent gets."""
    winners: dict[str, Visibility] = {}
    found = []
    for skill in skills:
        first = skill if skill.problem or skill.unloaded else winners.setdefault(skill.name, skill)
        beaten = (
            "Another skill has this name. "
            f"The agent gets the one among the {first.root.label} skills, at {first.found.path}"
        )
        found.append(skill if first is skill else replace(skill, unloaded=beaten, shadowed=True))
    return found


class BaseCatalog(Catalog):
    """The operator's own skills come first."""

    def __init__(
        self,
        live: Sequence[Visibility],
        index: SkillIndex,
        reach: Reach,
        unknown: str | None,
        home: Path,
        evidence: UseEvidence,
        rules: SkillRules,
        settings: AgeingSettings,
        now: datetime,
    ) -> None:
        roots = {root: n for n, root in enumerate(dict.fromkeys(way.found.root for way in live))}
        ordered = sorted(live, key=lambda way: (way.found.linked, not way.origin.owned, roots[way.found.root], way.key))
        super().__init__(ordered, index, reach, unknown)
        self._home, self._evidence, self._rules, self._settings, self._now = home, evidence, rules, settings, now

    def _standing(self, ways: Ways) -> Standing:
        off = not self._rules.names_clash and all(way.unloaded or way.disabled or way.problem for way in ways)
        return self._recorded(
            ways[0], State.DISABLED if off else State(self._record(ways[0]).state), self._tallies(ways)
        )

    def _archived(self, way: Visibility) -> Skill:
        former = self._record(way).archived_from
        tallies = [self._evidence.tally(f"{way.found.root}/{former}", way.name)] if former else []
        return self._described(way, self._recorded(way, State.ARCHIVED, tallies))

    def _ageing(self, skill: Skill, ways: Ways) -> Ageing:
        if self._evidence.gap and skill.origin is Origin.AGENT and not skill.guards:
            return Ageing(exempt=self._evidence.gap)
        revision = skill.file.revision
        written = datetime.fromtimestamp(max(revision[2] / 1e9, 0), UTC) if revision else self._now
        active = max(filter(None, (min(written, self._now), self._record(ways[0]).since, skill.last_activity)))
        covered = self._covered(ways) if skill.origin is Origin.AGENT else None
        ageing = ageing_of(skill, active, covered, self._settings, self._now)
        ages = ageing.next and ageing.next.state is not State.ACTIVE
        if ages and (agent := installed_reader(self._home.parent, *(way.key for way in ways))):
            return Ageing(exempt=f"{agent} reads its folder too, and that use is not on record")
        return ageing

    def _own_remarks(self, skill: Skill, way: Visibility) -> Iterator[Remark]:
        if skill.index.cost:
            if skill.description and not skill.index.description:
                yield Remark("name only", "The model sees only its name, so it can hardly choose it.")
        elif why := way.unloaded or way.disabled or way.hidden:
            yield Remark("shadowed" if way.shadowed else "hidden", f"{why}.")
        elif self._index.limit is not None and not way.problem:
            yield Remark("dropped", "The index has no room for it, so the model does not know of it.")

    def _record(self, way: Visibility) -> SkillRecord:
        return self._evidence.records.skills.get(record_key(self._home, way.key), SkillRecord())

    def _tallies(self, ways: Ways) -> list[Tally]:
        return [self._evidence.tally(way.key, way.name) for way in ways if not way.unloaded or len(ways) > 1]

    def _recorded(self, way: Visibility, state: State, tallies: Sequence[Tally]) -> Standing:
        record, usage = self._record(way), None
        uses = {tally.used for tally in tallies if tally.used}
        if record.inherited_at:
            uses.add(Used(record.inherited, record.inherited_at))
        if uses:
            last = max(used.last for used in uses)
            usage = Usage(sum(used.count for used in uses), last_activity=last, only_uses=True)
        origin = Origin.LINKED if way.found.linked and way.origin.owned else way.origin
        guards = {} if origin.owned else {Guard.READ_ONLY: _READ_ONLY[origin]}
        return Standing(
            Origin.AGENT if record.adopted and origin.owned else origin, state, record.pinned, usage, guards
        )

    def _covered(self, ways: Ways) -> tuple[datetime, datetime] | None:
        """The latest unbroken stretch of time in which every use of the skill is on record."""
        covered = self._evidence.records.covered
        spans = [(tally.used.last, tally.until) for tally in self._tallies(ways) if tally.used and tally.until]
        if covered and not ways[0].untraced:
            talked = covered.until if ways[0].root.serves_all_homes else self._evidence.last_message()
            if talked:
                spans.append((min(covered.since, talked), min(covered.until, talked)))
        since, until = max(spans, key=lambda span: span[1], default=(None, None))
        return (min(start for start, end in spans if end >= since), until) if since and until else None
