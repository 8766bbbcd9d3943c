"""The files beside the skills that say who owns them, how they are used, and what depends on them."""

import posixpath
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.bindings import Binding, bindings_in_files
from trimtab.core.hosts.hermes.curator_state import parse_state
from trimtab.core.hosts.hermes.jobs import Job, parse_jobs
from trimtab.core.hosts.hermes.kanban import bindings_on_boards
from trimtab.core.hosts.hermes.usage import SkillUsage, moment, parse_usage, read_record
from trimtab.core.text.files import BOM, MAX_DATA_BYTES, parse_json, plain, read_text

T = TypeVar("T")
_WITH_BOM = "starts with a byte order mark, so Hermes 0.19.0 reads it as empty and will wipe its pins"


class Sidecars(Struct, frozen=True):
    usage: dict[str, SkillUsage]
    bundled: frozenset[str]
    hub_names: frozenset[str]
    hub_paths: frozenset[str]
    jobs: tuple[Job, ...]
    curator: dict[str, Any]
    usage_fault: str | None  # why Hermes reads .usage.json as empty
    unreadable: tuple[str, ...]  # files without which it is not known what may be changed
    bindings: tuple[Binding, ...]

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

    usage, has_bom, complaint = read(layout.USAGE, _usage, (dict[str, SkillUsage](), False, ""))
    fault = problems[-1].message if unreadable else _WITH_BOM if has_bom else None
    problems += [Problem(layout.USAGE, message) for message in (has_bom and _WITH_BOM, complaint) if message]
    bundled: frozenset[str] = read(layout.BUNDLED, _bundled, frozenset())
    hub: dict[str, str] = read(layout.HUB, _hub, {})
    jobs: tuple[Job, ...] = read(layout.JOBS, lambda source: parse_jobs(source, home), ())
    needed = tuple(unreadable)
    curator: dict[str, Any] = read(layout.CURATOR_STATE, parse_state, {})
    hub_paths = _hub_paths(home, hub)
    bindings = (*bindings_in_files(home, problems), *bindings_on_boards(home, problems))
    return Sidecars(usage, bundled, frozenset(hub), hub_paths, jobs, curator, fault, needed, bindings)


def is_installed(home: Path, name: str, path: str) -> bool:
    """Whether a skill is bundled or from the hub, by those two files alone. Raises Unreadable."""
    if name in _bundled(read_text(home / layout.BUNDLED, MAX_DATA_BYTES) or ""):
        return True
    hub = _hub(read_text(home / layout.HUB, MAX_DATA_BYTES) or "{}")
    return name in hub or path in _hub_paths(home, hub)


def _hub_paths(home: Path, hub: dict[str, str]) -> frozenset[str]:
    return frozenset(posixpath.normpath(path).removeprefix(f"{home / layout.SKILLS}/") for path in hub.values() if path)


@lru_cache(maxsize=1)  # the dashboard reads the same text again after every change to the home
def _usage(source: str) -> tuple[dict[str, SkillUsage], bool, str]:
    """The records, whether the file starts with a BOM, and what is wrong with its times."""
    written = parse_usage(source)
    records = {key: read_record(record) for key, record in written.items() if isinstance(record, dict)}
    bad = [f"{key}.{field} is {written[key][field]!r}" for key, record in records.items() for field in record.bad_times]
    more = f" ({len(bad) - 1} more like it)" if bad[1:] else ""
    complaint = f"{bad[0]}, which is not an ISO 8601 time, so Hermes ignores it{more}" if bad else ""
    return records, source.startswith(BOM), complaint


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
