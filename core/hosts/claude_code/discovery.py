"""Find Claude Code's folder, and the projects in it."""

import json
import os
import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.shared.address import Address, Likeness, NoHome, real
from trimtab.core.text.file_names import is_printable
from trimtab.core.text.files import read_text

NAME = "claude-code"
PROJECTS = "projects"
STATE = "trimtab"
_LONGEST_SLUG = 200  # past that it is cut, and a hash is added
_OPENING = 256 * 1024  # bytes of a transcript, in which it says where it was started
_CWD = re.compile(rb'"cwd":\s*("(?:[^"\\]|\\.){1,4096}")')
_folders: dict[Path, Path] = {}


class Project(Struct, frozen=True):
    """`slug` is empty if Claude Code has no project yet. `folder` is where its code is, if that is known."""

    home: Path
    slug: str
    folder: Path | None
    label: str

    @property
    def state_folder(self) -> str:
        return f"{STATE}/{PROJECTS}/{self.slug or 'none'}"

    def own_roots(self) -> list[Path]:
        """Personal skills first. In a project at the user's home they are the same."""
        own = [self.folder / ".claude/skills"] if self.folder else []
        return [self.home / "skills", *(root for root in own if real(root) != real(self.home / "skills"))]


def recognises(folder: Path) -> Likeness:
    """Its own folder, one project's in that, or a project's memory."""
    if is_config(folder) or _around(folder):
        return Likeness.CERTAIN
    has_parts = any(os.path.isdir(folder / name) for name in ("skills", "plugins", PROJECTS))
    return Likeness.STRONG if has_parts and os.path.exists(folder / "settings.json") else Likeness.NONE


def is_config(folder: Path) -> bool:
    marks = (".claude.json", "plugins/installed_plugins.json")
    marked = any(os.path.exists(folder / mark) for mark in marks) and not os.path.isdir(folder / ".claude")
    return folder.name == ".claude" or marked or any(name.startswith("-") for name in _listed(folder / PROJECTS))


def slug_of(path: Path | str) -> str:
    """A character that takes two UTF-16 units becomes two hyphens."""
    return re.sub(r"[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", str(path))


def short_slug(folder: Path) -> str:
    return slug_of(folder)[:_LONGEST_SLUG]


def fixed_slug(home: Path) -> str | None:
    """The one name that the environment gives to whichever project is worked on."""
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "").strip()
    applies = os.environ.get("CLAUDE_CONFIG_DIR", "").strip() and real(usual_folder()) == home
    return name if applies and re.fullmatch(r"[\w-]+", name, re.ASCII) else None


def main_root(folder: Path) -> Path:
    """Memory goes by the repository, and a worktree's by the one that it belongs to."""
    top = next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), folder)
    with suppress(Unreadable):
        if worktree := re.match(r"gitdir: ([^\0]+)/\.git/worktrees/", read_text(top / ".git") or ""):
            return real(top / worktree[1])
    return top


def config_folder(folder: Path | None) -> Path:
    """A given folder is it, or is in it, or is a repository that the usual one knows."""
    if folder and (inner := _around(folder)):
        return inner.parents[1]
    place = folder if folder and not _is_repository(folder) else usual_folder()
    if not place.is_dir():
        raise NoHome("Claude Code", place)
    return real(place)


def projects_in(home: Path) -> list[Project]:
    """Those with memory first."""
    slugs = [name for name in _listed(home / PROJECTS) if name.isprintable() and os.path.isdir(home / PROJECTS / name)]
    folders = {slug: _folder_of(home / PROJECTS / slug) for slug in slugs}
    choices = {slug: (folder.name, "/".join(folder.parts[-2:])) if folder else () for slug, folder in folders.items()}
    taken = Counter(name for names in choices.values() for name in names)
    labels = {
        slug: next((name for name in names if name and taken[name] == 1), slug) for slug, names in choices.items()
    }
    found = [Project(home, slug, folder, labels[slug]) for slug, folder in folders.items()]
    return sorted(
        found,
        key=lambda project: (not os.path.exists(home / PROJECTS / project.slug / "memory/MEMORY.md"), project.slug),
    )


def find_project(folder: Path | None, profile: str | None) -> tuple[Project, bool]:
    """And whether it is only a guess among several. `profile` is a project's name, its path or its slug."""
    home = config_folder(folder)
    projects, inner = projects_in(home), folder and _around(folder)
    if wanted := (profile or "").strip() or (inner.name if inner else ""):
        if named := next((project for project in projects if wanted in (project.slug, project.label)), None):
            return named, False
        if "/" not in wanted and wanted != ".":
            alike = [project for project in projects if project.label.endswith(f"/{wanted}")]
            known = ", ".join(project.label for project in alike or projects[:20]) or "none"
            lack = "several projects called" if alike else "no project"
            raise NoHome("Claude Code", home, f"has {lack} {wanted!r}. It has: {known}")
    asked = Path(os.path.expanduser(wanted)) if wanted else folder if folder and _is_repository(folder) else None
    asked = asked.parent if asked and asked.name == ".claude" else asked
    root = main_root(real(asked or os.curdir))
    if slug := fixed_slug(home):
        return Project(home, slug, root if root.is_dir() else None, slug), False
    if here := next((project for project in projects if _is_slug_of(project.slug, root)), None):
        return Project(home, here.slug, root if root.is_dir() else None, here.label), False
    if asked and not asked.is_dir():
        raise NoHome("Claude Code", home, f"has no project at {asked}")
    if asked:
        return Project(home, short_slug(root), root, root.name), False
    return (projects[0], len(projects) > 1) if projects else (Project(home, "", None, "no project"), False)


def addresses(folder: Path | None) -> list[Address]:
    with suppress(NoHome):
        home = config_folder(folder)
        whole = folder is None or real(folder) == home
        projects = (projects_in(home) if whole else []) or [find_project(folder, None)[0]]
        return [
            Address(NAME, home, project.label, choice_of(project), tuple(project.own_roots())) for project in projects
        ]
    return []


def choice_of(project: Project) -> str | None:
    known = os.path.isdir(project.home / PROJECTS / project.slug)
    return (project.slug or None) if known or not project.folder else str(project.folder)


def _folder_of(stored: Path) -> Path | None:
    """A slug cannot be reversed, so it is matched against where its transcripts were started."""
    if stored not in _folders:
        for name in (name for name in _listed(stored) if name.endswith(".jsonl")):
            if found := next(
                (folder for folder in _started_in(stored / name) if _is_slug_of(stored.name, folder)), None
            ):
                _folders[stored] = found
                break
    found = _folders.get(stored) or _walked(Path("/"), stored.name.removeprefix("-"))
    return real(found) if found and os.path.isdir(found) else None


@lru_cache(maxsize=4096)
def _walked(folder: Path, rest: str) -> Path | None:
    """Transcripts get deleted. The one folder on this machine that has the slug, if there is just one."""
    slugs = ((folder / name, slug_of(name)) for name in _listed(folder))
    leading = ((child, slug) for child, slug in slugs if f"{rest}-".startswith(f"{slug}-"))
    inner = [child if rest == slug else _walked(child, rest[len(slug) + 1 :]) for child, slug in leading]
    found = [path for path in inner if path and os.path.isdir(path)]
    return found[0] if len(found) == 1 else None


def _started_in(transcript: Path) -> list[Path]:
    with suppress(OSError, ValueError):
        if transcript.is_file():
            with transcript.open("rb") as stream:
                if (match := _CWD.search(stream.read(_OPENING))) and is_printable(cwd := json.loads(match[1])):
                    return [Path(cwd), *Path(cwd).parents]
    return []


def _is_slug_of(slug: str, path: Path) -> bool:
    own = slug_of(path)
    return slug == own or (len(own) > _LONGEST_SLUG and slug.startswith(own[:_LONGEST_SLUG]))


def _around(folder: Path) -> Path | None:
    """The project's folder inside Claude Code's, if this is that or its memory."""
    inner = real(folder).parent if real(folder).name == "memory" else real(folder)
    return inner if inner.parent.name == PROJECTS and inner.name.startswith("-") else None


def usual_folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR", "").strip() or "~/.claude"))


def _is_repository(folder: Path) -> bool:
    """Or the `.claude` folder of one that Claude Code knows."""
    if folder.name == ".claude" and not os.path.isdir(folder / PROJECTS):
        return os.path.isdir(usual_folder() / PROJECTS / slug_of(real(folder.parent)))
    is_marked = any(os.path.exists(folder / name) for name in (".claude", ".git"))
    return not recognises(folder) and is_marked and not os.path.isdir(folder / PROJECTS)


def _listed(folder: Path) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []
