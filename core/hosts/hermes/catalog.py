"""What Hermes's records say of each skill."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from trimtab.core.domain.skills import Ageing, Guard, Origin, Remark, Skill, State
from trimtab.core.hosts.hermes import usage
from trimtab.core.hosts.hermes.bindings import command_of
from trimtab.core.hosts.hermes.config import HermesConfig
from trimtab.core.hosts.hermes.forecast import BUILT_IN, NEEDED, ageing_of
from trimtab.core.hosts.hermes.index import conditions_of, index_view
from trimtab.core.hosts.hermes.jobs import means
from trimtab.core.hosts.hermes.layout import CONFIG, USAGE
from trimtab.core.hosts.hermes.roots import CREATED, mirror_of
from trimtab.core.hosts.hermes.sidecars import Sidecars
from trimtab.core.hosts.hermes.skill_settings import ESSENTIAL
from trimtab.core.hosts.shared.catalog import Catalog, Standing, Ways
from trimtab.core.hosts.shared.other_homes import Reach
from trimtab.core.hosts.shared.roots import SkillIndex, Visibility

_HOLDERS_NAMED = 5
_READ_ONLY = {
    Origin.BUNDLED: "bundled with Hermes, so read-only",
    Origin.HUB: "installed from the hub, so read-only",
    Origin.LINKED: "a link to a folder kept elsewhere, so read-only",
    Origin.EXTERNAL: "in an external folder, so read-only",
}
_MIRRORED = "synced from an organisation, so read-only"


def usage_keys(name: str, path: str, names: Counter[str]) -> list[str]:
    """Hermes records a skill under its name, its folder's name or its path, depending on the tool."""
    folder = path.rpartition("/")[2]
    keys = [name] if folder == name or folder in names else [name, folder]
    return keys if path in (folder, name) or path in names else [*keys, path]


class HermesCatalog(Catalog):
    def __init__(
        self,
        live: Sequence[Visibility],
        index: SkillIndex,
        reach: Reach,
        config: HermesConfig,
        sidecars: Sidecars,
        now: datetime,
    ) -> None:
        super().__init__(live, index, reach, next(iter(sidecars.unreadable), None if config.readable else CONFIG))
        self._config, self._sidecars, self._now = config, sidecars, now
        self._usage, self._bindings = sidecars.usage, (*config.bindings, *sidecars.bindings)
        folders = [ways[0].found for ways in self._routes]
        self._links = {found.real: f"the link {found.path} leads to it" for found in folders if found.linked}
        self._holders = {f"{found.root}/{found.inside}": found.path for found in folders if found.inside}
        self._names = Counter([ways[0].name for ways in self._routes])
        twins = [found for found in folders if self._names[found.name] > 1]
        first_roots = {found.name: found.root for found in reversed(twins)}
        # In a newer release the first root with a name wins. In 0.19.0 the name is ambiguous.
        ranks = config.newer or config.skills.create_dir
        self._shadowed = {found.key for found in twins if ranks and found.root != first_roots[found.name]}
        rivals = [found for found in twins if found.key not in self._shadowed]
        self._rivals = Counter(found.name for found in rivals)
        plainest_last = sorted(rivals, key=lambda found: (found.folder_name == found.name, -len(found.path)))
        self._keepers = {found.name: found.key for found in plainest_last}

    def _records_of(self, way: Visibility) -> object:
        namesakes = self._names[way.name], self._rivals[way.name], way.key in self._shadowed
        return self._records(way), namesakes, self._holders.get(way.found.key), self._keepers.get(way.name)

    def _records(self, way: Visibility) -> list[usage.SkillUsage]:
        return [self._usage[key] for key in usage_keys(way.name, way.found.path, self._names) if key in self._usage]

    def _index_view(self, description: str) -> str:
        return index_view(description)

    def _standing(self, ways: Ways) -> Standing:
        way, records, guards = ways[0], self._records(ways[0]), {}
        if not (origin := self._origin(way)).owned:
            ages = origin is Origin.BUNDLED and self._config.prune_builtins and not way.found.linked
            guards[Guard.BUNDLED if ages else Guard.READ_ONLY] = (
                _MIRRORED if mirror_of(way.found, self._config) else _READ_ONLY[origin]
            )
        if way.name == BUILT_IN:
            guards[Guard.BUILT_IN] = NEEDED[BUILT_IN]
        for job in self._sidecars.jobs:
            if job.may_use(way.name, way.found.path):
                guards.setdefault(Guard.SCHEDULED, f"used by the cron job “{job.name}”")
        stale = way.name in self._usage and self._usage[way.name].state == State.STALE
        held = self._holders.get(way.found.key)
        state = State.DISABLED if way.disabled else State.STALE if stale else State.ACTIVE
        loaded_by = self._loaded_by(way)
        anchored = f"its folder holds the skill {held}" if held else loaded_by and f"it is {loaded_by}"
        pinned = any(record.pinned for record in records)
        return Standing(origin, state, pinned, usage.total(records), guards, anchored, loaded_by)

    def _is_spare(self, way: Visibility) -> bool:
        """One copy is enough to keep a name, and the others must be free to go."""
        return way.name in self._keepers and self._keepers[way.name] != way.found.key

    def _loaded_by(self, way: Visibility) -> str | None:
        name = None if self._is_spare(way) else way.name
        if name == ESSENTIAL:
            return NEEDED[ESSENTIAL]
        command = command_of(name) if name and self._bindings else None
        holders = dict.fromkeys(
            binding.holder
            for binding in self._bindings
            if binding.skill == command or means(binding.skill, name, way.found.path)
        )
        more = f" and {len(holders) - _HOLDERS_NAMED:,} more" if len(holders) > _HOLDERS_NAMED else ""
        return f"loaded by name by {', '.join(list(holders)[:_HOLDERS_NAMED])}{more}" if holders else None

    def _archived(self, way: Visibility) -> Skill:
        """A record under a name that is also live belongs to the live skill."""
        record = None if way.name in self._names else self._usage.get(way.name)
        guards = {Guard.READ_ONLY: _READ_ONLY[Origin.LINKED]} if way.found.linked else {}
        standing = Standing(self._origin(way), State.ARCHIVED, False, None, guards, self._links.get(way.found.real))
        skill = self._described(way, standing)
        skill = replace(skill, pinned=record.pinned, usage=record.usage) if record else skill
        return replace(skill, remarks=(Remark("broken", f"SKILL.md: {way.problem}."),)) if way.problem else skill

    def _ageing(self, skill: Skill, ways: Ways) -> Ageing:
        return ageing_of(skill, ways[0].found.linked, self._config, self._sidecars, self._now)

    def _origin(self, way: Visibility) -> Origin:
        found = way.found
        if mirror_of(found, self._config):
            return Origin.EXTERNAL
        for root in self._config.skills.external_dirs:
            if f"{found.real}/".startswith(f"{root}/") or found.root == str(root):
                return Origin.EXTERNAL
        if way.name in self._sidecars.hub_names or (
            found.path in self._sidecars.hub_paths and way.root.label != CREATED
        ):
            return Origin.HUB
        if way.name in self._sidecars.bundled:
            return Origin.BUNDLED
        if found.linked:
            return Origin.LINKED
        return Origin.AGENT if way.name in self._usage and self._usage[way.name].by_agent else Origin.MANUAL

    def _own_remarks(self, skill: Skill, way: Visibility) -> Iterator[Remark]:
        if USAGE in self._sidecars.unreadable:
            yield Remark("unknown", f"Its pin, its usage and who made it are unknown until {USAGE} can be read.")
        if skill.ageing.by_host:
            yield Remark("at risk", "Trimtab would not archive it, but Hermes's own curator can. Pin it to stop that.")
        if way.found.inside:
            yield Remark("nested", f"Inside the skill {way.found.inside}.")
        if way.key in self._shadowed:
            yield Remark(
                "shadowed", f"Another skill has this name. The agent gets the one at {self._keepers[way.name]}."
            )
        elif (namesakes := self._rivals[way.name]) > 1:
            unless = ", unless they are identical" if self._config.newer else ""
            effect = f"They share a usage record, and Hermes cannot load any of them by name{unless}."
            yield Remark("same name", f"{namesakes} skills have this name. {effect}")
        if self._config.newer and (conditions := conditions_of(way.found.header.fields)):
            yield Remark("conditional", f"It is in the index only where {' and '.join(conditions)} is met.")
        if way.hidden:
            yield Remark("hidden", f"Left out of the index on this machine by `{way.hidden}`.")
        if way.name in self._usage and self._usage[way.name].state == State.ARCHIVED:
            yield Remark("misrecorded", "Its usage record says archived, but its folder is live.")
