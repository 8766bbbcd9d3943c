"""What Hermes's curator will do to a skill that nothing uses."""

from datetime import datetime, timedelta

from trimtab.core.domain.skills import State, Transition
from trimtab.core.hosts.hermes.config import Config
from trimtab.core.hosts.hermes.usage import Record, summarise

_MAX_DAYS = 100_000  # "never", written as a large number, must not overflow a date


def next_transition(record: Record, config: Config, now: datetime) -> Transition | None:
    """For a skill that the curator manages. A time in the past means at the curator's next pass."""
    usage = summarise([record])
    if usage is None or usage.anchor is None:
        return None
    stale_at = usage.anchor + timedelta(days=min(config.stale_days, _MAX_DAYS))
    archive_at = usage.anchor + timedelta(days=min(config.archive_days, _MAX_DAYS))
    if not usage.uses:
        archive_at = max(archive_at, stale_at)  # a skill that was never used gets at least that long
    state = record.get("state", State.ACTIVE)
    if state == State.ARCHIVED:
        return None  # the curator takes the record's word for it
    if archive_at <= max(now, stale_at):
        return Transition(State.ARCHIVED, archive_at)
    if state == State.STALE:
        return Transition(State.ACTIVE, now) if now < stale_at else Transition(State.ARCHIVED, archive_at)
    return Transition(State.STALE, stale_at)


def next_pass(last_run: datetime | None, config: Config, now: datetime) -> datetime:
    interval = timedelta(hours=min(config.interval_hours, _MAX_DAYS))
    return max(now, last_run + interval) if last_run else now


def archived_by(record: Record, config: Config, when: datetime) -> bool:
    transition = next_transition(record, config, when)
    return transition is not None and transition.state is State.ARCHIVED and transition.at <= when
