"""Whether a bundled or hub skill still is what Hermes installed."""

import hashlib
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import Origin, Skill
from trimtab.core.hosts.hermes import layout
from trimtab.core.skills.package import list_files
from trimtab.core.text.files import mapping, parse_json, plain, read_bytes, text_or_nothing

Files = dict[Path, bytes]
# Hermes on Windows orders and spells the paths in its own way, and WSL can see its home.
_SYSTEMS = (PurePosixPath, PureWindowsPath)


def edited_bundled(home: Path, skills: Iterable[Skill]) -> Iterator[tuple[Skill, str]]:
    """Hermes no longer updates these. Each comes with the command that puts its own copy back."""
    recorded, profile = _bundled_hashes(home), ["-p", home.name] if home.parent.name == "profiles" else []
    for skill in skills:
        if skill.live and skill.origin is Origin.BUNDLED and (wanted := recorded.get(skill.name)):
            with suppress(Unreadable, OSError):
                files = files_of(skill.folder)
                if all(bundled_hash(files, kind) != wanted for kind in _SYSTEMS):
                    yield skill, shlex.join(["hermes", *profile, "skills", "reset", skill.name, "--restore"])


def as_installed(home: Path, skills: Iterable[Skill]) -> Iterator[Skill]:
    recorded = {Origin.BUNDLED: _bundled_hashes(home), Origin.HUB: _hub_hashes(home)}
    for skill in skills:
        hashes, hash_of = recorded.get(skill.origin, {}), hub_hash if skill.origin is Origin.HUB else bundled_hash
        with suppress(Unreadable, OSError):
            wanted = hashes.get(skill.name) or hashes.get(skill.path)
            if wanted and any(hash_of(files, kind) == wanted for files in _readings(skill.folder) for kind in _SYSTEMS):
                yield skill


def files_of(folder: Path) -> Files:
    """For Hermes every file counts, even a cache that running a script has left."""
    return {file.relative_to(folder): read_bytes(file) or b"" for file in folder.rglob("*") if file.is_file()}


def bundled_hash(files: Files, kind: type[PurePath] = PurePosixPath) -> str:
    parts = (str(kind(name)).encode(errors="replace") + files[name] for name in sorted(files, key=kind))
    return hashlib.md5(b"".join(parts), usedforsecurity=False).hexdigest()


def hub_hash(files: Files, kind: type[PurePath] = PurePosixPath) -> str:
    parts = (name.as_posix().encode(errors="replace") + b"\0" + files[name] for name in sorted(files, key=kind))
    return f"sha256:{hashlib.sha256(b''.join(parts)).hexdigest()[:16]}"


def _readings(folder: Path) -> Iterator[Files]:
    """The files as they may have been installed. Neither a cache nor git's change of line ends is an edit."""
    files = {Path(name): read_bytes(folder / name) or b"" for name, _ in list_files(folder)}
    yield files
    for end in (b"\n", b"\r\n"):
        yield {
            name: data if b"\0" in data else data.replace(b"\r\n", b"\n").replace(b"\n", end)
            for name, data in files.items()
        }
    yield files_of(folder)


def _bundled_hashes(home: Path) -> dict[str, str]:
    """An old manifest has names alone."""
    entries = (line.partition(":") for line in plain(text_or_nothing(home / layout.BUNDLED)).split("\n"))
    return {name.strip(): value.strip() for name, _, value in entries}


def _hub_hashes(home: Path) -> dict[str, str]:
    """By name and by folder."""
    with suppress(Unreadable):  # the snapshot reports it
        lock = mapping(parse_json(text_or_nothing(home / layout.HUB) or "{}", layout.HUB))
        entries = {name: mapping(entry) for name, entry in mapping(lock.get("installed")).items()}
        return {
            str(key): str(entry.get("content_hash", ""))
            for name, entry in entries.items()
            for key in (name, entry.get("install_path"))
        }
    return {}
