"""The CLAUDE.md files, their imports and the rules that Claude Code loads in every session of a project."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.base.host import Loaded
from trimtab.core.hosts.claude_code.discovery import Project
from trimtab.core.hosts.claude_code.settings import ClaudeSettings
from trimtab.core.hosts.shared.address import real
from trimtab.core.text.files import plain, read_text

_MOST_HOPS = 4
_MOST_FILES = 500
_PROSE = ("", ".md", ".txt")
_FRONTMATTER = re.compile(r"---[^\S\n]*\n.*?---", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@((?:~/|[A-Za-z0-9._/-])(?:[^\s\\#]|\\ ){0,500})")


class _Source(Struct, frozen=True):
    """A file to load. Unless it is `within` this folder, it needs an approval that we cannot see."""

    file: Path
    within: Path
    hops: int = 0


def always_loaded(project: Project, options: ClaudeSettings, in_place: bool) -> Loaded:
    """The user's own files may import any file, but in a copy of the home such a path would mean another machine's."""
    owners = [(project.home, Path("/") if in_place else project.home)]
    waiting = deque([_Source(project.home / "CLAUDE.md", owners[0][1])])
    if project.folder:
        owners.append((project.folder / ".claude", project.folder))
        waiting += (_Source(project.folder / name, project.folder) for name in _project_files(project.folder))
    folders = []
    for owner, within in owners:
        folders.append(owner / "rules")
        for folder, inner, names in os.walk(owner / "rules"):
            folders += (Path(folder, name) for name in inner)
            waiting += (_Source(Path(folder, name), within) for name in sorted(names) if name.endswith(".md"))
    excluded = _exclusions(options)
    texts: dict[Path, str] = {}
    watched: dict[Path, None] = {}
    while waiting and len(watched) < _MOST_FILES:
        source = waiting.popleft()
        file = real(source.file)
        if file in texts or not file.is_relative_to(source.within):
            continue
        watched |= dict.fromkeys((source.file, file))
        if any(fnmatchcase(str(path), pattern) for path in (source.file, file) for pattern in excluded):
            continue
        texts[file] = _shown(file)
        if source.hops < _MOST_HOPS:
            waiting += (_Source(path, source.within, source.hops + 1) for path in _imports(texts[file], file.parent))
    return Loaded(tuple((file, text, False) for file, text in texts.items() if text), tuple(watched), tuple(folders))


def _project_files(folder: Path) -> Sequence[str]:
    """A repository's worktrees share its memory, but not the file that is kept out of git."""
    shared = ("CLAUDE.md", ".claude/CLAUDE.md")
    return shared if os.path.isdir(folder / ".git/worktrees") else (*shared, "CLAUDE.local.md")


def _exclusions(options: ClaudeSettings) -> list[str]:
    """Each glob is widened to one that fnmatch understands, so it can only exclude too much. Braces become `*`."""
    lists = (layer.get("claudeMdExcludes") for layer in options.layers)
    globs = (str(glob) for listed in lists if isinstance(listed, list) for glob in listed)
    return [re.sub(r"\*\*/|^!.*|[?*+@!]?[{(\[].*[})\]]", "*", os.path.expanduser(glob)) for glob in globs]


def _shown(file: Path) -> str:
    """Frontmatter and comments are not sent. A file with `paths` is loaded only when the agent opens one of them."""
    try:
        text = plain(read_text(file) or "")
    except Unreadable:
        return ""
    if frontmatter := _FRONTMATTER.match(text):
        text = "" if re.search(r"\bpaths\W?\s*:", frontmatter[0]) else text[frontmatter.end() :]
    return _COMMENT.sub("", text).strip()


def _imports(text: str, folder: Path) -> Iterator[Path]:
    """An `@path` counts in prose, but not in code or HTML."""
    if not _IMPORT.search(text.replace("*", " ")):
        return
    from markdown_it import MarkdownIt  # slow to load, and most files import nothing

    spans = (span for block in MarkdownIt().parse(text) for span in block.children or () if span.type == "text")
    for name in (name for span in spans for name in _IMPORT.findall(span.content)):
        path = folder / os.path.expanduser(name.replace("\\ ", " ").rstrip("."))
        if name.isprintable() and path.suffix in _PROSE:
            yield Path(os.path.normpath(path))
