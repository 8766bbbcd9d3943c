"""Which bundled skills Hermes has stopped updating, because they differ from what it installed."""

import hashlib
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import Origin, Skill
from trimtab.core.hosts.hermes import layout
from trimtab.core.text.files import plain, read_bytes, text_or_nothing


def edited_bundled(home: Path, skills: Iterable[Skill]) -> Iterator[tuple[Skill, str]]:
    """Each with the command that puts Hermes's own copy back. An old manifest has no hashes, and shows no edits."""
    entries = (line.partition(":") for line in plain(text_or_nothing(home / layout.BUNDLED)).split("\n"))
    recorded = {name.strip(): value.strip() for name, _, value in entries}
    profile = ["-p", home.name] if home.parent.name == "profiles" else []
    for skill in skills:
        if skill.live and skill.origin is Origin.BUNDLED and (wanted := recorded.get(skill.name)):
            with suppress(Unreadable, OSError):
                # Hermes on Windows orders and spells the paths in its own way, and WSL can see its home.
                if all(folder_hash(skill.folder, kind) != wanted for kind in (PurePosixPath, PureWindowsPath)):
                    yield skill, shlex.join(["hermes", *profile, "skills", "reset", skill.name, "--restore"])


def folder_hash(folder: Path, kind: type[PurePath] = PurePosixPath) -> str:
    """The manifest's hash. Every file counts, even a cache that running a script has left."""
    files = {kind(file.relative_to(folder)): file for file in folder.rglob("*") if file.is_file()}
    total = hashlib.md5(usedforsecurity=False)
    for name in sorted(files):
        total.update(str(name).encode(errors="replace") + (read_bytes(files[name]) or b""))
    return total.hexdigest()
