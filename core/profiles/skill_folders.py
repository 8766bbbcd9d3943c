"""The files of one copy of a skill, and how two copies differ."""

from collections.abc import Mapping

from trimtab.core.changes.differences import Difference
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.package import SupportFile, load_package
from trimtab.core.text.files import digest, plain

Files = Mapping[str, SupportFile]

_SHOWN = 256 * 1024  # bytes of a file that a diff is made of


def files_of(skill: Skill, snapshot: Snapshot) -> Files:
    """SKILL.md comes last, so that the agent never lists half a copy. A skill inside the folder is not part of it."""
    package = load_package(skill)
    inner = tuple(f"{other.path.removeprefix(f'{skill.path}/')}/" for other in snapshot.inside(skill))
    files = {file.path: file for file in package.files if file.path != SKILL_FILE and not file.path.startswith(inner)}
    mode = (skill.folder / SKILL_FILE).stat().st_mode & 0o777
    return files | {SKILL_FILE: SupportFile(SKILL_FILE, package.text.encode(), mode)}


def fingerprint(files: Files) -> str:
    """The same for copies that differ only in BOMs, line ends or permissions."""
    return digest(ascii(sorted((path, _content(file)) for path, file in files.items())).encode())


def differing_paths(old: Files, new: Files) -> list[str]:
    return [path for path in {**old, **new} if _content(old.get(path)) != _content(new.get(path))]


def differences_between(old: Files, new: Files, old_name: str, new_name: str) -> list[Difference]:
    found = []
    for path in sorted(differing_paths(old, new), key=lambda path: (path != SKILL_FILE, path)):
        action = f"only in {new_name}" if path not in old else f"only in {old_name}" if path not in new else "differs"
        before, after = _readable(old.get(path)), _readable(new.get(path))
        if before is None or after is None:
            found.append(Difference(path, f"{action}, binary or too large to show"))
        else:
            found.append(Difference(path, action, before, after))
    return found


def _content(file: SupportFile | None) -> tuple[bool, str] | None:
    if file is None:
        return None
    return file.link, digest(file.data if (text := file.text) is None else plain(text).encode())


def _readable(file: SupportFile | None) -> str | None:
    if file is None:
        return ""
    if file.link:
        return f"A link to {file.data.decode(errors='replace')}"
    return None if len(file.data) > _SHOWN or (text := file.text) is None else plain(text)
