"""Which skills Hermes's curator ages, and what Trimtab's more careful pass makes of that."""

from datetime import datetime, timedelta
from functools import cache

from trimtab.core.domain.curator import Curator, Pause
from trimtab.core.domain.skills import Ageing, Guard, Origin, Skill, State, Transition
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout, usage
from trimtab.core.hosts.hermes.config import HermesConfig
from trimtab.core.hosts.hermes.curator_state import pause_of
from trimtab.core.hosts.hermes.roots import CREATED
from trimtab.core.hosts.hermes.sidecars import Sidecars
from trimtab.core.hosts.hermes.skill_settings import ESSENTIAL
from trimtab.core.hosts.hermes.usage import SkillUsage

BUILT_IN = "plan"  # Hermes 0.19.0 never archives or consolidates it
NEEDED = {BUILT_IN: "a built-in that Hermes depends on", ESSENTIAL: "named in Hermes's own prompt"}
_UNMANAGED = {
    Origin.MANUAL: "hand-written, so the curator leaves it alone until you adopt it",
    Origin.BUNDLED: "bundled, and curator.prune_builtins is off",
    Origin.HUB: "installed from the hub",
    Origin.LINKED: "a link to a folder kept elsewhere",
    Origin.EXTERNAL: "in an external folder",
}
_MAX_DAYS = 100_000  # "never", written as a large number, must not overflow a date


def exemption(name: str, origin: Origin, pinned: bool, config: HermesConfig, sidecars: Sidecars) -> str | None:
    """Why Hermes's own curator leaves the skill alone."""
    if pinned:
        return "pinned"
    if name == BUILT_IN and not config.newer:
        return NEEDED[BUILT_IN]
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
    if skill.found_in.label == CREATED:
        return Ageing(exempt=f"in {CREATED}, which Hermes's curator does not look at")
    if record is None:
        return Ageing(exempt="no usage record yet; its idle days count from the curator's next run")
    if (coming := next_transition(record, config, now)) is None:
        return Ageing(
            exempt="its record says archived" if record.state == State.ARCHIVED else "its record has no dates"
        )
    anchored = skill.anchored if coming.state is State.ARCHIVED else None
    held = skill.barred(Guard.BUNDLED, Guard.BROKEN) or skill.loaded_by or anchored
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
    bundled = (skill.name for skill in skills if skill.origin is Origin.BUNDLED and skill.live)
    unrecorded = (name for name in bundled if name not in sidecars.usage)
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


def next_transition(record: SkillUsage, config: HermesConfig, now: datetime) -> Transition | None:
    """For a skill that the curator manages. A time that is not in the future means that it is due."""
    state, usage = record.state, record.usage
    if state == State.ARCHIVED:
        return None  # the curator takes the record's word for it
    was = State.STALE if state == State.STALE else State.ACTIVE
    anchor = usage.anchor or now  # a record with no dates is new at every pass
    stale_at = anchor + _days(config.stale_days)
    archive_at = anchor + _days(config.archive_days)
    if not usage.uses:
        archive_at = max(archive_at, stale_at)  # a skill that was never used gets at least that long
    if state == State.STALE and now < min(stale_at, archive_at):
        return Transition(was, State.ACTIVE, now)
    if state == State.ACTIVE and max(now, stale_at) < archive_at:
        coming = Transition(was, State.STALE, stale_at)
    else:
        coming = Transition(was, State.ARCHIVED, archive_at)
    return coming if usage.anchor or coming.at <= now else None


def next_pass(last_run: datetime | None, config: HermesConfig, now: datetime) -> datetime:
    """Hermes's first check only notes the time, so its first pass comes an interval later."""
    return max(now, (last_run or now) + timedelta(hours=min(config.interval_hours, _MAX_DAYS)))


def archived_by(record: SkillUsage, config: HermesConfig, when: datetime) -> bool:
    transition = next_transition(record, config, when)
    return transition is not None and transition.state is State.ARCHIVED and transition.at <= when


@cache
def _days(days: int) -> timedelta:
    return timedelta(days=min(days, _MAX_DAYS))
