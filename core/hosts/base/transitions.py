"""When a skill goes stale or is archived. Only a stretch whose uses are on record counts as idle."""

from datetime import datetime, timedelta

from trimtab.core.domain.settings import AgeingSettings
from trimtab.core.domain.skills import Ageing, Guard, Origin, Skill, State, Transition


def ageing_of(
    skill: Skill, active: datetime, covered: tuple[datetime, datetime] | None, settings: AgeingSettings, now: datetime
) -> Ageing:
    """`active` is when it was last used, written, adopted or restored."""
    if why := _exemption(skill):
        return Ageing(exempt=why)
    if covered is None:
        return Ageing(exempt="nothing records its use, so it may not be idle")
    start = max(active, covered[0])
    stale_at, archive_at = (
        start + timedelta(days) for days in (settings.stale_after_days, settings.archive_after_days)
    )
    idle = max(covered[1] - start, timedelta())
    if skill.state is State.STALE and now < min(stale_at, archive_at):
        return Ageing(idle=idle, next=Transition(State.STALE, State.ACTIVE, now))
    if skill.state is State.ACTIVE and max(covered[1], stale_at) < archive_at:
        coming = Transition(State.ACTIVE, State.STALE, stale_at)
    else:
        coming = Transition(skill.state, State.ARCHIVED, archive_at)
    if covered[1] < coming.at <= now:
        return Ageing(idle=idle, exempt=f"its use is on record only until {covered[1].astimezone():%Y-%m-%d}")
    if coming.state is State.ARCHIVED and skill.anchored:
        return Ageing(idle=idle, exempt=skill.anchored)
    return Ageing(idle=idle, next=coming)


def _exemption(skill: Skill) -> str | None:
    if why := skill.barred(Guard.BROKEN):
        return why
    if skill.origin is not Origin.AGENT:
        return "hand-written, so the curator leaves it alone until you adopt it"
    shown = skill.index.cost and (skill.index.description or not skill.description)
    return None if shown else "the model is not told what it is for, so it has had no chance to be used"
