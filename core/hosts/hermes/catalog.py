"""Every skill of a home, once each, with what Hermes's files say about it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from trimtab.core.domain.skills import Guard, Origin, Remark, Skill, State
from trimtab.core.hosts.hermes import usage
from trimtab.core.hosts.hermes.config import HermesConfig
from trimtab.core.hosts.hermes.forecast import BUILT_IN, with_forecast
from trimtab.core.hosts.hermes.index import Index, description_of, hidden_by, index_view, is_disabled
from trimtab.core.hosts.hermes.layout import CONFIG, USAGE
from trimtab.core.hosts.hermes.sidecars import Sidecars
from trimtab.core.hosts.shared.catalog import LOOK_ALIKE, ties, with_lru_ranks
from trimtab.core.hosts.shared.neighbours import Reach
from trimtab.core.hosts.shared.scan import Found, Scan

_READ_ONLY = {
    Origin.BUNDLED: "bundled with Hermes, so read-only",
    Origin.HUB: "installed from the hub, so read-only",
    Origin.LINKED: "a link to a folder kept elsewhere, so read-only",
    Origin.EXTERNAL: "in an external folder, so read-only",
}


def usage_keys(name: str, path: str, names: Counter[str]) -> list[str]:
    """Hermes records a skill under its name, its folder's name or its path, depending on the tool."""
    others = (key for key in (path.rpartition("/")[2], path) if key != name and not names[key])
    return [name, *dict.fromkeys(others)]


class HermesCatalog:
    """`scans` starts with the home's own skills; the rest are external folders."""

    def __init__(
        self,
        scans: Sequence[Scan],
        archive: Scan,
        index: Index,
        config: HermesConfig,
        sidecars: Sidecars,
        sharing: Reach,
    ) -> None:
        self._sharing = sharing
        self._archive, self._index, self._config, self._sidecars = archive, index, config, sidecars
        routes: defaultdict[str, list[Found]] = defaultdict(list)
        for scan in scans:
            for found in scan.skills:
                routes[found.real].append(found)
        # A folder that can be reached in several ways is one skill, listed by its direct path.
        self._routes = [sorted(ways, key=lambda found: found.linked) for ways in routes.values()]
        live = [ways[0] for ways in self._routes]
        self._links = {found.real: f"the link {found.path} leads to it" for found in live if found.linked}
        self._names = Counter(found.name for found in live)
        self._holders = {(found.root, found.inside): found.path for found in live if found.inside}
        self._listed_as = Counter(
            index_view(description_of(found)) for found in live if (found.root, found.path) in index.costs
        )
        self._unknown = (*sidecars.unreadable, *(() if config.readable else (CONFIG,)))

    def skills(self, now: datetime) -> list[Skill]:
        live = with_lru_ranks([self._live(ways[0], ways[1:], now) for ways in self._routes])
        return live + [self._archived(found) for found in self._archive.skills]

    def _described(self, found: Found, records: list[usage.Record]) -> Skill:
        description = description_of(found)
        return Skill(
            name=found.name,
            root=found.root,
            path=found.path,
            description=description.strip(),
            index_description=index_view(description),
            chars=found.head.chars,
            revision=found.head.revision,
            origin=self._origin(found),
            pinned=any(record.get("pinned") for record in records),
            usage=usage.summarise(records),
            problem=found.head.fault,
            remarks=(Remark("broken", f"SKILL.md: {found.head.fault}."),) if found.head.fault else (),
        )

    def _archived(self, found: Found) -> Skill:
        """A record under a name that is also live belongs to the live skill."""
        records = [] if self._names[found.name] else usage.records_under(self._sidecars.usage, [found.name])
        guards = {Guard.ARCHIVED: "archived"} | ({Guard.READ_ONLY: _READ_ONLY[Origin.LINKED]} if found.linked else {})
        if sharer := self._sharing.sharer(found.real):
            guards[Guard.SHARED] = f"shared with {sharer}"
        anchored = self._links.get(found.real)
        return replace(self._described(found, records), state=State.ARCHIVED, guards=guards, anchored=anchored)

    def _live(self, found: Found, aliases: list[Found], now: datetime) -> Skill:
        skill = self._described(
            found, usage.records_under(self._sidecars.usage, usage_keys(found.name, found.path, self._names))
        )
        state = State.STALE if self._record(found).get("state") == State.STALE else State.ACTIVE
        cost = sum(self._index.costs.get((way.root, way.path), 0) for way in (found, *aliases))
        held = self._holders.get((found.root, found.path))
        anchors = [
            *[f"its folder holds the skill {held}"] * bool(held),
            *(f"the link {a.path} leads to it" for a in aliases),
        ]
        skill = replace(skill, guards=self._guards(found, skill), anchored=next(iter(anchors), None))
        skill = with_forecast(skill, found.linked, self._config, self._sidecars, now)
        return replace(
            skill,
            state=State.DISABLED if is_disabled(found, self._config) else state,
            index_cost=cost,
            remarks=(*skill.remarks, *self._remarks(found, aliases, skill, cost)),
        )

    def _record(self, found: Found) -> usage.Record:
        return next(iter(usage.records_under(self._sidecars.usage, [found.name])), {})

    def _origin(self, found: Found) -> Origin:
        if any(
            f"{found.real}/".startswith(f"{root}/") or found.root == str(root) for root in self._config.external_dirs
        ):
            return Origin.EXTERNAL
        if found.name in self._sidecars.hub_names or found.path in self._sidecars.hub_paths:
            return Origin.HUB
        if found.name in self._sidecars.bundled:
            return Origin.BUNDLED
        if found.linked:
            return Origin.LINKED
        return Origin.AGENT if usage.is_agents(self._record(found)) else Origin.MANUAL

    def _guards(self, found: Found, skill: Skill) -> dict[Guard, str]:
        ages = skill.origin is Origin.BUNDLED and self._config.prune_builtins and not found.linked
        job = next((job for job in self._sidecars.jobs if job.may_use(found.name, found.path)), None)
        sharer = self._sharing.sharer(found.real)
        unnamed = found.path == "." or not found.path.isprintable()
        guards = {
            Guard.BUNDLED if ages else Guard.READ_ONLY: _READ_ONLY.get(skill.origin),
            Guard.PINNED: "pinned" if skill.pinned else None,
            Guard.BUILT_IN: "a built-in that Hermes depends on" if found.name == BUILT_IN else None,
            Guard.SCHEDULED: job and f"used by the cron job “{job.name}”",
            Guard.SHARED: sharer and f"shared with {sharer}",
            Guard.UNKNOWN: f"locked until {self._unknown[0]} can be read" if self._unknown else None,
            Guard.UNNAMED: "not in a folder with a usable name" if unnamed else None,
            Guard.BROKEN: skill.problem and f"broken ({skill.problem})",
        }
        return {guard: reason for guard, reason in guards.items() if reason}

    def _remarks(self, found: Found, aliases: list[Found], skill: Skill, cost: int) -> Iterator[Remark]:
        if USAGE in self._unknown:
            yield Remark("unknown", f"Its pin, its usage and who made it are unknown until {USAGE} can be read.")
        yield from ties(found, skill)
        if skill.exposed:
            yield Remark("at risk", "Trimtab holds it back, but Hermes's own curator does not. A pin stops that.")
        for alias in aliases:
            yield Remark("aliased", f"Also reached through {alias.path}.")
        if found.inside:
            yield Remark("nested", f"Inside the skill {found.inside}.")
        if self._names[found.name] > 1:
            yield Remark(
                "same name",
                f"{self._names[found.name]} skills have this name. They share a usage record, "
                "and Hermes cannot load any of them by name.",
            )
        if setting := hidden_by(found, self._config):
            yield Remark("hidden", f"Left out of the index on this machine by `{setting}`.")
        if cost and skill.index_description and self._listed_as[skill.index_description] > 1:
            yield LOOK_ALIKE
        if self._record(found).get("state") == State.ARCHIVED:
            yield Remark("misrecorded", "Its usage record says archived, but its folder is live.")
