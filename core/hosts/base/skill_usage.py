"""What the transcripts say of the use of skills, and for which stretch of time they can say it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.base.logs import Event, EventLog, LogRow, event_of
from trimtab.core.hosts.base.records import Covered, Records, Used

_SLACK = 60  # seconds by which a file's time may lag
_ENDS = 20  # the rows at each end of a log that tell when it began and ended
_LONGEST_KEY = 500


class Use(Struct, frozen=True):
    skill: str
    at: datetime
    event: str  # a conversation that is resumed repeats its events


class Finder(Struct, frozen=True):
    """Finds uses among a log's events. It is given only those that have one of the `needles`."""

    needles: tuple[bytes, ...]
    uses: Callable[[Iterable[Event], EventLog], Iterator[Use]]


class _Trace(Struct, frozen=True):
    times: list[datetime]
    uses: list[Use]


_traces: dict[str, tuple[object, _Trace]] = {}  # several homes of one host read the same logs


def with_evidence(
    records: Records, logs: Iterable[EventLog], finder: Finder, kept_for: timedelta, now: datetime
) -> Records:
    """The records, brought up to date. If transcripts may have come and gone unread, the stretch starts anew."""
    covered = records.covered if records.covered and records.covered.read <= now else None
    fresh = [_trace(log, finder) for log in logs if not covered or log.updated > covered.read.timestamp() - _SLACK]
    times, uses = [at for trace in fresh for at in trace.times if at <= now], dict(records.uses)
    for use in dict.fromkeys(use for trace in fresh for use in trace.uses):
        stored, known = records.uses.get(use.skill), uses.get(use.skill, Used(0, use.at))
        if use.at.year > 1 and use.at <= now + timedelta(days=1) and not (stored and use.at <= stored.last):
            uses[use.skill] = Used(known.count + 1, max(known.last, use.at))
    if covered and now - covered.read < kept_for:
        covered = Covered(covered.since, max([covered.until, *times]), now)
    elif times:
        covered = Covered(max(min(times), max(times) - kept_for), max(times), now)
    return replace(records, uses=uses, covered=covered)


def is_worth_keeping(stored: Records, fresh: Records) -> bool:
    if stored.uses != fresh.uses or not (stored.covered and fresh.covered):
        return stored != fresh
    return fresh.covered.read - stored.covered.read > timedelta(hours=1)


def _trace(log: EventLog, finder: Finder) -> _Trace:
    if (known := _traces.get(log.place)) and known[0] == (log.origin, log.revision):
        return known[1]
    first, last = list[LogRow](), deque[LogRow](maxlen=_ENDS)

    def events() -> Iterator[Event]:
        for row in log.rows(0):
            (first if len(first) < _ENDS else last).append(row)
            if any(needle in row.data for needle in finder.needles) and (event := event_of(row)).get("at"):
                yield event

    uses = [use for use in finder.uses(events(), log) if use.skill.isprintable() and 0 < len(use.skill) < _LONGEST_KEY]
    if not any(ends := list(map(event_of, (*first, *last)))) and any(row.data.strip() for row in first):
        raise Unreadable(log.place, "its lines are not JSON events")
    times = [event["at"] for event in ends if event.get("timestamp") and event["at"]]
    _traces[log.place] = (log.origin, log.revision), (trace := _Trace(sorted(times)[:1] + sorted(times)[-1:], uses))
    return trace
