"""Keep Hermes's next pass from archiving a skill that the operator has just chosen to keep."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from trimtab.core.domain.skills import Origin
from trimtab.core.hosts.hermes import layout, usage
from trimtab.core.hosts.hermes.ageing import archived_by, next_pass
from trimtab.core.hosts.hermes.catalog import is_curated
from trimtab.core.hosts.hermes.config import read_config
from trimtab.core.hosts.hermes.sidecars import read_sidecars
from trimtab.core.journal.draft import Draft


def restart_clocks(home: Path, names: Iterable[str], now: datetime, draft: Draft) -> list[str]:
    """Mark as viewed, without touching a counter, those of the named skills that need it. Says which."""
    config, sidecars = read_config(home, []), read_sidecars(home, [])
    if layout.USAGE in sidecars.unreadable:
        return []
    source = draft.text(layout.USAGE)
    records = usage.parse_usage(source)
    when = next_pass(sidecars.last_run, config, now)
    notes = []
    for name in names:
        for record in usage.records_under(records, [name]):
            origin = Origin.AGENT if usage.is_agents(record) else Origin.MANUAL
            if is_curated(name, origin, record, config, sidecars) and archived_by(record, config, when):
                record["last_viewed_at"] = now.isoformat()
                notes.append(f"{name} is marked as viewed now, or Hermes's next curator pass would archive it.")
    if notes:
        draft.write(layout.USAGE, usage.render_usage(records, source), 0o600)
    return notes
