"""The files beside the skills that say who owns them, how they are used, and what depends on them."""

import posixpath
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.usage import ACTIVITY, moment, parse_usage
from trimtab.core.text.files import BOM, MAX_DATA_BYTES, parse_json, plain, read_text

T = TypeVar("T")


class Job(Struct, frozen=True):
    name: str
    skills: tuple[str, ...]  # as written: a name, a category path or an absolute path
    paths: str  # its working folder, script and prompt, which may reach into a skill's folder

    def uses(self, name: str, path: str) -> bool:
        if name in self.skills or any(
            ref in (path, posixpath.basename(path)) or ref.endswith(f"/{path}") for ref in self.skills
        ):
            return True
        return f"skills/{path}" in self.paths and bool(re.search(rf"skills/{re.escape(path)}(?![\w-])", self.paths))


class Sidecars(Struct, frozen=True):
    usage: dict[str, Any]
    bundled: frozenset[str]
    hub_names: frozenset[str]
    hub_paths: frozenset[str]
    jobs: tuple[Job, ...]
    last_run: datetime | None
    unreadable: tuple[str, ...]  # files without which it is not known what may be changed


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
    bundled: frozenset[str] = read(layout.BUNDLED, _bundled, frozenset())
    hub: dict[str, str] = read(layout.HUB, _hub, {})
    jobs: tuple[Job, ...] = read(layout.JOBS, _jobs, ())
    needed = tuple(unreadable)
    last_run = read(layout.CURATOR_STATE, _last_run, None)
    hub_paths = frozenset(
        posixpath.normpath(path).removeprefix(f"{home / layout.SKILLS}/") for path in hub.values() if path
    )
    return Sidecars(usage, bundled, frozenset(hub), hub_paths, jobs, last_run, needed)


def _usage(source: str, problems: list[Problem]) -> dict[str, Any]:
    records = parse_usage(source)
    if source.startswith(BOM):
        effect = "Hermes 0.19.0 reads it as empty and will wipe its pins"
        problems.append(Problem(layout.USAGE, f"starts with a byte order mark, so {effect}; save it without one"))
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


def _jobs(source: str) -> tuple[Job, ...]:
    data = parse_json(source, layout.JOBS)
    jobs = data.get("jobs", []) if isinstance(data, dict) else data
    if not isinstance(jobs, list):
        raise Unreadable(layout.JOBS, "should be a JSON object with a `jobs` list")
    return tuple(_job(job) for job in jobs if isinstance(job, dict))


def _job(job: dict[str, Any]) -> Job:
    named = job.get("skill") if job.get("skills") is None else job["skills"]
    refs = (
        str(ref).strip().removesuffix("/SKILL.md").strip("/")
        for ref in (named if isinstance(named, list) else [named])
        if ref
    )
    paths = "\n".join(str(job.get(field) or "") for field in ("workdir", "script", "prompt"))
    return Job(str(job.get("name") or job.get("id") or "unnamed"), tuple(refs), paths)


def _last_run(source: str) -> datetime | None:
    data = parse_json(source, layout.CURATOR_STATE)
    return moment(data.get("last_run_at")) if isinstance(data, dict) else None
