"""The files beside the skills that say who owns them, how they are used, and what depends on them."""

import posixpath
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.curator_state import parse_state
from trimtab.core.hosts.hermes.jobs import Job, parse_jobs
from trimtab.core.hosts.hermes.usage import ACTIVITY, moment, parse_usage
from trimtab.core.text.files import BOM, MAX_DATA_BYTES, parse_json, plain, read_text

T = TypeVar("T")
_BOM = "starts with a byte order mark"


class Sidecars(Struct, frozen=True):
    usage: dict[str, Any]
    bundled: frozenset[str]
    hub_names: frozenset[str]
    hub_paths: frozenset[str]
    jobs: tuple[Job, ...]
    curator: dict[str, Any]
    usage_fault: str | None  # why Hermes reads .usage.json as empty
    unreadable: tuple[str, ...]  # files without which it is not known what may be changed

    @property
    def last_run(self) -> datetime | None:
        return moment(self.curator.get("last_run_at"))


def read_sidecars(home: Path, problems: list[Problem]) -> Sidecars:
    unreadable: list[str] = []

    def read(path: str, parse: Callable[[str], T], absent: T) -> T:
        try:
            source = read_text(home / path, MAX_DATA_BYTES)
            return absent if source is None else parse(source)
        except Unreadable as error:
            unreadable.append(path)
            problems.append(Problem(path, error.cause))
            return absent

    usage: dict[str, Any] = read(layout.USAGE, lambda source: _usage(source, problems), {})
    fault = next(
        (one.message for one in problems if one.path == layout.USAGE and (unreadable or _BOM in one.message)), None
    )
    bundled: frozenset[str] = read(layout.BUNDLED, _bundled, frozenset())
    hub: dict[str, str] = read(layout.HUB, _hub, {})
    jobs: tuple[Job, ...] = read(layout.JOBS, lambda source: parse_jobs(source, home), ())
    needed = tuple(unreadable)
    curator: dict[str, Any] = read(layout.CURATOR_STATE, parse_state, {})
    hub_paths = frozenset(
        posixpath.normpath(path).removeprefix(f"{home / layout.SKILLS}/") for path in hub.values() if path
    )
    return Sidecars(usage, bundled, frozenset(hub), hub_paths, jobs, curator, fault, needed)


def _usage(source: str, problems: list[Problem]) -> dict[str, Any]:
    records = parse_usage(source)
    if source.startswith(BOM):
        effect = "Hermes 0.19.0 reads it as empty and will wipe its pins"
        problems.append(Problem(layout.USAGE, f"{_BOM}, so {effect}"))
    undated = [
        f"{key}.{field} is {record[field]!r}"
        for key, record in records.items()
        if isinstance(record, dict)
        for field in ("created_at", *ACTIVITY)
        if record.get(field) and moment(record[field]) is None
    ]
    if undated:
        more = f" ({len(undated) - 1} more like it)" if undated[1:] else ""
        problems.append(
            Problem(layout.USAGE, f"{undated[0]}, which is not an ISO 8601 time, so Hermes ignores it{more}")
        )
    return records


def _bundled(source: str) -> frozenset[str]:
    return frozenset(name for line in plain(source).split("\n") if (name := line.partition(":")[0].strip()))


def _hub(source: str) -> dict[str, str]:
    data = parse_json(source, layout.HUB)
    installed = data.get("installed") or {} if isinstance(data, dict) else None
    if not isinstance(installed, dict):
        raise Unreadable(layout.HUB, "should be a JSON object with an `installed` object")
    return {
        name: str(entry.get("install_path") or "") if isinstance(entry, dict) else ""
        for name, entry in installed.items()
    }
