"""skills/.usage.json: counters, pins and states. Fields that Trimtab does not know are kept."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Conflict
from trimtab.core.domain.skills import State, Usage
from trimtab.core.hosts.hermes import layout
from trimtab.core.text.files import parse_object, render_json
from trimtab.core.text.three_way import revert_fields

Record = dict[str, Any]

COUNTERS = ("use_count", "view_count", "patch_count")
ACTIVITY = ("last_used_at", "last_viewed_at", "last_patched_at")


class SkillUsage(Struct, frozen=True):
    """One record, as Hermes reads it."""

    usage: Usage
    state: object  # Hermes neither ages nor revives a skill whose state it does not know
    pinned: bool
    by_agent: bool
    archived_at: object
    bad_times: tuple[str, ...]  # the fields that should hold a time, and do not


def parse_usage(source: str | None) -> dict[str, Any]:
    return parse_object(source, layout.USAGE)


def render_usage(records: dict[str, Any], source: str | None) -> str:
    """Laid out as Hermes does it."""
    return render_json(records, source, sort_keys=True, ensure_ascii=False)


def moment(value: object) -> datetime | None:
    """A timestamp as Hermes reads it: ISO 8601, and UTC if it has no zone."""
    if value is None:
        return None
    try:
        parsed = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    if not 1 < parsed.year < 9000:
        return None
    if parsed.tzinfo is UTC:
        return parsed
    return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def counter(record: Record, field: str) -> int:
    try:
        return int(record.get(field) or 0)
    except (TypeError, ValueError, OverflowError):
        return 0


def records_under(records: dict[str, Any], keys: Iterable[str]) -> list[Record]:
    return [record for key in keys if isinstance(record := records.get(key), dict)]


def read_record(record: Record) -> SkillUsage:
    times = {field: moment(record[field]) for field in ("created_at", *ACTIVITY) if record.get(field)}
    bad_times = tuple(field for field in times if not times[field]) if None in times.values() else ()
    created, active = times.pop("created_at", None), list(filter(None, times.values()))
    counts = counter(record, "use_count"), counter(record, "view_count"), counter(record, "patch_count")
    usage, state = Usage(*counts, created, max(active) if active else None), record.get("state", State.ACTIVE)
    by_agent = record.get("created_by") == "agent" or record.get("agent_created") is True
    return SkillUsage(usage, state, bool(record.get("pinned")), by_agent, record.get("archived_at"), bad_times)


def total(records: Sequence[SkillUsage]) -> Usage | None:
    """One skill's usage, over all the keys that Hermes has recorded it under."""
    if len(records) < 2:
        return records[0].usage if records else None
    parts = [record.usage for record in records]
    return Usage(
        sum(part.uses for part in parts),
        sum(part.views for part in parts),
        sum(part.patches for part in parts),
        min(filter(None, (part.created for part in parts)), default=None),
        max(filter(None, (part.last_activity for part in parts)), default=None),
    )


def new_record(now: datetime) -> Record:
    blank = dict.fromkeys(("created_by", "archived_at", *ACTIVITY)) | dict.fromkeys(COUNTERS, 0)
    return blank | {"created_at": now.isoformat(), "state": "active", "pinned": False}


def inherit(heir: Record, sources: Sequence[Record]) -> None:
    """Add up the counters, and take the latest of each kind of activity."""
    for field in COUNTERS:
        if gained := sum(counter(record, field) for record in sources):
            heir[field] = counter(heir, field) + gained
    for field in ACTIVITY:
        dated = [(at, record[field]) for record in (heir, *sources) if (at := moment(record.get(field)))]
        if dated:
            heir[field] = max(dated)[1]


def revert_usage(before: str, after: str, current: str) -> str:
    """Take a change back field by field. Uses, times and states recorded since then stay."""
    old, new, records = (parse_usage(text or None) for text in (before, after, current))
    for key in revert_fields(old, new, records):
        was, became, now = old.get(key), new.get(key), records.get(key)
        if became is None:
            raise Conflict(layout.USAGE, f"a new record for {key}", "its earlier record")
        if isinstance(now, dict) and isinstance(became, dict):
            _revert_record(key, was if isinstance(was, dict) else _blank_like(became), became, now)
    return render_usage(records, current)


def _blank_like(record: Record) -> Record:
    """What Hermes would have created for a skill that had no record until our change."""
    return new_record(moment(record.get("created_at")) or datetime.now(UTC))


def _revert_record(key: str, was: Record, became: Record, now: Record) -> None:
    for field in revert_fields(was, became, now):
        if field in COUNTERS:
            gained = counter(became, field) - counter(was, field)
            now[field] = max(counter(now, field) - gained, min(counter(was, field), counter(now, field)))
        elif field not in (*ACTIVITY, "state", "archived_at"):
            raise Conflict(layout.USAGE, f"{key}.{field} = {now.get(field)!r}", f"{key}.{field} = {was.get(field)!r}")
