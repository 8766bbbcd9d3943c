"""Undo in a Hermes home: files with a structure of their own, and what an exact undo would break."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.skills import SKILL_FILE, Skill, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.hermes import layout, usage
from trimtab.core.hosts.hermes.curator_state import revert_state
from trimtab.core.hosts.hermes.jobs import parse_jobs, revert_jobs
from trimtab.core.hosts.hermes.records import UsageRecords, revert_suppressed
from trimtab.core.journal.draft import Draft

_STRUCTURED = {
    layout.USAGE: usage.revert_usage,
    layout.JOBS: revert_jobs,
    layout.CURATOR_STATE: revert_state,
    layout.SUPPRESSED: revert_suppressed,
}


def revert_records(path: str, before: str, after: str, current: str) -> str | None:
    return _STRUCTURED[path](before, after, current) if path in _STRUCTURED else None


def after_undo(
    home: Path, returning: Sequence[Skill], going: Sequence[Skill], snapshot: Snapshot, draft: Draft
) -> list[str]:
    for job in parse_jobs(draft.text(layout.JOBS) or "[]", home) if going else ():
        for skill in going:
            if job.uses(skill.name if len(snapshot.named(skill.name)) == 1 else None, skill.path):
                raise Refused(f"This would take away {skill.name}, which the cron job “{job.name}” now uses.")
    names = [skill.name for skill in returning]
    records = UsageRecords(home, snapshot, draft)
    try:
        names += _changed(records, draft) if returning else []  # a survivor is giving up the use that it inherited
        records.restart_clocks(dict.fromkeys([*names, *_unguarded(records, draft)]))
    except Unreadable:
        return []  # Hermes archives nothing while it cannot read the records either
    return records.save()


def _records_before(draft: Draft) -> dict[str, Any] | None:
    """None if the undo leaves them as they are."""
    found = draft.original(layout.USAGE) if draft.rewrites(layout.USAGE) else None
    return usage.parse_usage(found.data.decode(errors="replace")) if found else None


def _changed(records: UsageRecords, draft: Draft) -> list[str]:
    before = _records_before(draft)
    return [] if before is None else [name for name, record in records.all.items() if before.get(name) != record]


def _unguarded(records: UsageRecords, draft: Draft) -> list[str]:
    """The records that come back from a delete, or lose their pin."""
    if (before := _records_before(draft)) is None:
        return []
    recreates = any(step.path.endswith(f"/{SKILL_FILE}") for step in draft.plan().steps)
    return [
        name
        for name, record in records.all.items()
        if isinstance(record, dict) and record.get("state") != State.ARCHIVED
        if all(was.get("pinned") for was in usage.records_under(before, [name]))
        if name in before or recreates
    ]
