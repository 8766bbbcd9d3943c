"""What Hermes's curator will do to a skill that nothing uses."""

from datetime import datetime, timedelta
from functools import cache

from trimtab.core.domain.skills import State, Transition
from trimtab.core.hosts.hermes.config import HermesConfig
from trimtab.core.hosts.hermes.usage import SkillUsage

_MAX_DAYS = 100_000  # "never", written as a large number, must not overflow a date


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
