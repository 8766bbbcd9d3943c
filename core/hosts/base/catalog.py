"""Every skill of a home, once each, with what its host and Trimtab's records say about it."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.settings import AgeingSettings
from trimtab.core.domain.skills import Guard, Origin, Remark, Skill, State, Usage
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.base.records import Records, SkillRecord, Used
from trimtab.core.hosts.base.roots import SkillIndex, Visibility
from trimtab.core.hosts.base.transitions import with_forecast
from trimtab.core.hosts.shared.catalog import LOOK_ALIKE, ties, with_lru_ranks
from trimtab.core.hosts.shared.neighbours import Reach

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


class Facts(Struct, frozen=True):
    """`tally` is asked with a skill's folder and its name. `unknown` is a file without which nothing may change."""

    home: str
    records: Records
    tally: Callable[[str, str], Tally]
    listing: SkillIndex
    reach: Reach
    lenient: bool
    unknown: str | None
    gap: str | None  # why some uses may be missing
    last_talk: Callable[[], datetime | None]  # in this home, as against all those that share the records


def record_key(home: object, folder: object) -> str:
    return str(folder).removeprefix(f"{home}/")


def lost_pins(home: Path, records: Records, roots: Sequence[Path], file: str) -> Iterator[Problem]:
    """A pin goes by the folder, so it does not follow a skill that somebody else moves."""
    for folder in (home / key for key, record in records.skills.items() if record.pinned):
        if any(map(folder.is_relative_to, roots)) and not os.path.exists(folder):
            yield Problem(str(folder), f"was pinned, and is gone. Pin it where it is now, and take it out of {file}")


def by_precedence(sights: Sequence[Visibility]) -> list[Visibility]:
    """Of those that load, the first with a name is the one that the agent gets."""
    winners: dict[str, Visibility] = {}
    found = []
    for sight in sights:
        first = sight if sight.problem or sight.unloaded else winners.setdefault(sight.name, sight)
        beaten = f"Shadowed: the agent gets the one among the {first.root.label} skills, at {first.found.path}"
        found.append(sight if first is sight else replace(sight, unloaded=beaten))
    return found


class Catalog:
    def __init__(self, facts: Facts, settings: AgeingSettings, now: datetime) -> None:
        self._facts, self._settings, self._now = facts, settings, now
        self._views = Counter(view for view, _ in facts.listing.lines.values() if view)

    def skills(self, live: Sequence[Visibility], archived: Sequence[Visibility]) -> list[Skill]:
        """The operator's own come first. A folder that can be reached in several ways is listed by its direct path."""
        routes: dict[str, list[Visibility]] = {}
        roots = {root: n for n, root in enumerate(dict.fromkeys(sight.found.root for sight in live))}
        for sight in sorted(
            live, key=lambda one: (one.found.linked, not one.origin.owned, roots[one.found.root], one.key)
        ):
            routes.setdefault(sight.found.real, []).append(sight)
        skills = with_lru_ranks([self._live(ways) for ways in routes.values()])
        return list(_each_at_its_own_path([*skills, *map(self._archived, archived)]))

    def _record(self, sight: Visibility) -> SkillRecord:
        return self._facts.records.skills.get(record_key(self._facts.home, sight.key), SkillRecord())

    def _described(self, sight: Visibility, tallies: Sequence[Tally]) -> Skill:
        found, record = sight.found, self._record(sight)
        uses = {one.used for one in tallies if one.used} | {
            Used(record.inherited, at) for at in [record.inherited_at] if at
        }
        origin = Origin.LINKED if found.linked and sight.origin.owned else sight.origin
        return Skill(
            name=sight.name,
            root=found.root,
            path=found.path,
            description=sight.description,
            index_description=sight.description,
            chars=found.head.chars,
            revision=found.head.revision,
            origin=Origin.AGENT if record.adopted and origin.owned else origin,
            pinned=record.pinned,
            usage=Usage(sum(one.count for one in uses), last_activity=max(one.last for one in uses)) if uses else None,
            problem=sight.problem,
            lenient=self._facts.lenient,
            wide=sight.root.wide,
            source=sight.root.label,
        )

    def _archived(self, sight: Visibility) -> Skill:
        former = self._record(sight).archived_from
        skill = self._described(
            sight, [self._facts.tally(f"{sight.found.root}/{former}", sight.name)] if former else []
        )
        guards = {Guard.ARCHIVED: "archived"} | {
            guard: reason for guard, reason in self._guards(sight, skill).items() if guard is not Guard.BROKEN
        }
        return replace(skill, state=State.ARCHIVED, guards=guards)

    def _live(self, ways: Sequence[Visibility]) -> Skill:
        sight, facts, record = ways[0], self._facts, self._record(ways[0])
        tallies = [facts.tally(way.key, way.name) for way in ways if not way.unloaded or len(ways) > 1]
        lines = [facts.listing.lines[way.key] for way in ways if way.key in facts.listing.lines]
        skill = self._described(sight, tallies)
        off = all(way.unloaded or way.disabled or way.problem for way in ways) and facts.lenient
        skill = replace(
            skill,
            state=State.DISABLED if off else State(record.state),
            index_description=lines[0][0] if lines else sight.description,
            index_cost=sum(cost for _, cost in lines),
            guards=self._guards(sight, skill),
            anchored=next((f"the link {way.key} leads to it" for way in ways[1:]), None),
        )
        skill = replace(skill, remarks=tuple(self._remarks(ways, skill)))
        if facts.gap and skill.origin is Origin.AGENT and not skill.guards:
            return replace(skill, exempt=facts.gap)
        written = datetime.fromtimestamp(max(skill.revision[2] / 1e9, 0), UTC) if skill.revision else self._now
        active = max(filter(None, (min(written, self._now), record.since, skill.last_activity)))
        return with_forecast(
            skill,
            active,
            self._covered(sight, tallies) if skill.origin is Origin.AGENT else None,
            self._settings,
            self._now,
        )

    def _covered(self, sight: Visibility, tallies: Sequence[Tally]) -> tuple[datetime, datetime] | None:
        covered = self._facts.records.covered
        spans = [(one.used.last, one.until) for one in tallies if one.used and one.until]
        if covered and not sight.untraced and (talked := covered.until if sight.root.wide else self._facts.last_talk()):
            spans.append((min(covered.since, talked), min(covered.until, talked)))
        since, until = max(spans, key=lambda span: span[1], default=(None, None))
        return (min(start for start, end in spans if end >= since), until) if since and until else None

    def _guards(self, sight: Visibility, skill: Skill) -> dict[Guard, str]:
        found, unknown = sight.found, self._facts.unknown
        sharer, fault = self._facts.reach.sharer(found.real), sight.problem or found.head.fault
        guards = {
            Guard.READ_ONLY: _READ_ONLY.get(skill.origin),
            Guard.PINNED: "pinned" if skill.pinned else None,
            Guard.SHARED: sharer and f"shared with {sharer}",
            Guard.UNKNOWN: unknown and f"locked until {unknown} can be read",
            Guard.UNNAMED: None
            if found.path != "." and found.path.isprintable()
            else "not in a folder with a usable name",
            Guard.BROKEN: fault and f"broken ({fault})",
        }
        return {guard: reason for guard, reason in guards.items() if reason}

    def _remarks(self, ways: Sequence[Visibility], skill: Skill) -> Iterator[Remark]:
        sight = ways[0]
        if sight.problem:
            yield Remark("broken", f"SKILL.md: {sight.problem}.")
        elif sight.found.head.fault:
            yield Remark("lax", f"The agent loads it, but it must be mended before a merge: {sight.found.head.fault}.")
        yield from ties(sight.found, skill)
        for alias in ways[1:]:
            yield Remark("aliased", f"Also reached through {alias.key}.")
        if skill.index_cost:
            if skill.description and not skill.index_description:
                yield Remark("name only", "The model sees only its name, so it can hardly choose it.")
            elif self._views[skill.index_description] > 1:
                yield LOOK_ALIKE
        elif why := sight.unloaded or sight.disabled or sight.hidden:
            yield Remark("shadowed" if why.startswith("Shadowed") else "hidden", f"{why}.")
        elif self._facts.listing.limit is not None and not sight.problem:
            yield Remark("dropped", "The index has no room for it, so the model does not know of it.")


def _each_at_its_own_path(skills: Sequence[Skill]) -> Iterator[Skill]:
    """An intent names a skill by its path, so one that another root has too takes in the end of its root."""
    taken, plain = set[str](), {skill.path for skill in skills}
    for skill in skills:
        parts, depth = PurePosixPath(skill.root).parts, 1
        moved = skill
        while moved.path in (taken if moved is skill else taken | plain) and (depth := depth + 1) < len(parts):
            shift = "/".join(parts[-depth:])
            moved = replace(skill, root=str(PurePosixPath(*parts[:-depth])), path=f"{shift}/{skill.path}", shift=shift)
        taken.add(moved.path)
        yield moved
