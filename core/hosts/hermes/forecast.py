"""Which skills Hermes's curator ages, and what Trimtab's more careful pass makes of that."""

from datetime import datetime

from trimtab.core.domain.curator import Curator, Pause
from trimtab.core.domain.skills import Ageing, Guard, Origin, Skill, State
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout, usage
from trimtab.core.hosts.hermes.config import HermesConfig
from trimtab.core.hosts.hermes.curator_state import pause_of
from trimtab.core.hosts.hermes.sidecars import Sidecars
from trimtab.core.hosts.hermes.transitions import next_pass, next_transition

BUILT_IN = "plan"  # Hermes 0.19.0 never archives or consolidates it
_UNMANAGED = {
    Origin.MANUAL: "hand-written, so it does not age until it is adopted",
    Origin.BUNDLED: "bundled, and curator.prune_builtins is off",
    Origin.HUB: "installed from the hub",
    Origin.LINKED: "a link to a folder kept elsewhere",
    Origin.EXTERNAL: "in an external folder",
}


def exemption(name: str, origin: Origin, pinned: bool, config: HermesConfig, sidecars: Sidecars) -> str | None:
    """Why Hermes's own curator leaves the skill alone."""
    if pinned:
        return "pinned"
    if name == BUILT_IN and not config.newer:
        return "a built-in that Hermes depends on"
    if origin is not Origin.AGENT and not (origin is Origin.BUNDLED and config.prune_builtins):
        return _UNMANAGED[origin]
    for job in sidecars.jobs:
        if job.names(name):
            return f"used by the cron job “{job.name}”"
    return None if config.curator_enabled else "the curator is switched off"


def ageing_of(skill: Skill, linked: bool, config: HermesConfig, sidecars: Sidecars, now: datetime) -> Ageing:
    record = sidecars.usage.get(skill.name)
    pinned = record is not None and record.pinned
    why = skill.guards.get(Guard.UNKNOWN) or exemption(skill.name, skill.origin, pinned, config, sidecars)
    if why or linked:
        return Ageing(exempt=why or _UNMANAGED[Origin.LINKED])
    if record is None:
        return Ageing(exempt="no record yet: the next pass starts its clock")
    if (coming := next_transition(record, config, now)) is None:
        return Ageing(
            exempt="its record says archived" if record.state == State.ARCHIVED else "its record has no dates"
        )
    held = skill.barred(Guard.BUNDLED, Guard.BROKEN) or (skill.anchored if coming.state is State.ARCHIVED else None)
    return Ageing(exempt=held, by_host=coming) if held else Ageing(coming)


def curator_of(
    skills: list[Skill], config: HermesConfig, sidecars: Sidecars, problems: list[Problem], now: datetime
) -> Curator:
    needed = {*sidecars.unreadable, layout.CURATOR_STATE, *(() if config.readable else (layout.CONFIG,))}
    obstacles = [f"{problem.path}: {problem.message}" for problem in problems if problem.path in needed]
    if not config.curator_enabled:
        obstacles.append(
            f"{layout.CONFIG} has curator.enabled off. To age skills only on approval, switch it on and run "
            "`trimtab curator pause --keep-proposing`"
        )
    unrecorded = (
        skill.name
        for skill in skills
        if skill.origin is Origin.BUNDLED and skill.live and skill.name not in sidecars.usage
    )
    return Curator(
        enabled=config.curator_enabled,
        pause=pause_of(sidecars.curator),
        last_run=sidecars.last_run,
        runs=usage.counter(sidecars.curator, "run_count"),
        last_summary=str(sidecars.curator.get("last_run_summary") or ""),
        due=sidecars.last_run and next_pass(sidecars.last_run, config, sidecars.last_run),
        interval_hours=config.interval_hours,
        stale_after_days=config.stale_days,
        archive_after_days=config.archive_days,
        prune_builtins=config.prune_builtins,
        assumed=config.assumed,
        unrecorded=tuple(
            name for name in dict.fromkeys(unrecorded) if not exemption(name, Origin.BUNDLED, False, config, sidecars)
        ),
        obstacle=next(iter(obstacles), None),
        acts_unasked=pause_of(sidecars.curator) is Pause.NONE,
        starts_itself=True,
    )
