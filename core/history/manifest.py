"""Which version of each skill is there: now, in a manifest, or when a conversation began."""

from datetime import datetime
from itertools import filterfalse
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.events import AgentHistory
from trimtab.core.journal.versions import KnownFiles, apply_observation, same_content
from trimtab.core.skills.package import file_digests
from trimtab.core.text.file_names import has_litter, spelled_out
from trimtab.core.text.files import MAX_DATA_BYTES, digest, plain, read_text
from trimtab.core.workspace import Workspace

FILE = "skills.lock.json"
FORMAT = 1


class Locked(Struct, frozen=True):
    version: str
    files: dict[str, str]  # each with its SHA-256


class Manifest(Struct, frozen=True):
    format: int
    skills: dict[str, Locked]


class Drift(Struct, frozen=True):
    path: str
    status: str  # added, missing or changed
    files: tuple[str, ...] = ()


class Current(Struct, frozen=True):
    """A skill at some moment. Unless `certain`, it changed around then, between two looks."""

    path: str
    version: str
    certain: bool
    changed_since: bool


def manifest_of(workspace: Workspace, snapshot: Snapshot) -> Manifest:
    """Every live skill: the home's own by their path, and the others by their whole one."""
    root = f"{workspace.host.home / workspace.host.layout.skills_folder}/"
    found = {spelled_out(skill.key.removeprefix(root)): file_digests(skill) for skill in snapshot.skills if skill.live}
    return Manifest(FORMAT, {path: Locked(version_of(files), files) for path, files in sorted(found.items())})


def write_manifest(workspace: Workspace, manifest: Manifest, file: Path | None) -> Path:
    data = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    if file is None:
        with workspace.writing():
            workspace.state.write(FILE, data)
        return workspace.state.path / FILE
    if file.exists():
        read_manifest(workspace, file)  # only a manifest is ever overwritten
    if workspace.read_only and file.resolve().is_relative_to(workspace.host.home):
        raise Refused("Trimtab was started with --read-only, so it writes nothing in the home.")
    file.write_bytes(data)
    return file


def read_manifest(workspace: Workspace, file: Path | None) -> Manifest:
    file = file or workspace.state.path / FILE
    if (source := read_text(file, MAX_DATA_BYTES)) is None:
        raise Unreadable(file, "no such file. Write one with `trimtab skills lock`")
    try:
        manifest = msgspec.json.decode(plain(source), type=Manifest)
    except msgspec.MsgspecError as error:
        raise Unreadable(file, f"not a manifest of skills: {error}") from error
    if manifest.format > FORMAT:
        raise Unreadable(file, f"in format {manifest.format}, from a newer Trimtab")
    return manifest


def drift(locked: Manifest, now: Manifest) -> list[Drift]:
    found = []
    for path in sorted(locked.skills.keys() | now.skills.keys()):
        old, new = locked.skills.get(path), now.skills.get(path)
        if not old or not new:
            found.append(Drift(path, "missing" if old else "added"))
        elif names := {name for name, _ in old.files.items() ^ new.files.items() if not has_litter(name)}:
            found.append(Drift(path, "changed", tuple(sorted(names))))
    return found


def current_at(workspace: Workspace, record: AgentHistory, moment: datetime) -> list[Current]:
    """A version counts from its file's time of writing, where that falls between the two looks around it."""
    observations, then, latest, doubtful = record.observations, KnownFiles(), KnownFiles(), set[str]()
    if not observations:
        raise Refused("No version has been recorded yet.")
    for n, observation in enumerate(observations):
        for path, version in observation.files.items():
            if n and same_content(version, latest.get(path)):
                continue
            written = version.written if version else None
            spans = observation.at > moment and (
                not n or (observations[n - 1].at <= moment and not observation.changes)
            )
            if observation.at <= moment or (spans and written and written <= moment):
                apply_observation(then, replace(observation, files={path: version}))
            elif spans:
                doubtful.add(path)
                then |= {path: version} if version and not n else {}
        apply_observation(latest, observation)
    prefix, was, now = f"{workspace.host.layout.skills_folder}/", _by_skill(then), _by_skill(latest)
    found = []
    for folder, files in sorted(was.items()):
        certain = doubtful.isdisjoint(f"{folder}/{name}" for name in files)
        found.append(Current(folder.removeprefix(prefix), version_of(files), certain, files != now.get(folder)))
    return found


def version_of(files: dict[str, str]) -> str:
    return digest(ascii(sorted(files.items())).encode())[:12]


def _by_skill(known: KnownFiles) -> dict[str, dict[str, str]]:
    skills: dict[str, dict[str, str]] = {
        path.rpartition("/")[0]: {} for path in known if path.endswith(f"/{SKILL_FILE}")
    }
    for path in filterfalse(has_litter, known):
        for folder in (str(above) for above in PurePosixPath(path).parents if str(above) in skills):
            skills[folder][path.removeprefix(f"{folder}/")] = known[path].blob
    return skills
