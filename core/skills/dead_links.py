"""Links that lead nowhere, and where the file that each means is now."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from stat import S_ISREG
from urllib.parse import unquote

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.links import Form, Link, find_links, lines_of
from trimtab.core.skills.package import list_files
from trimtab.core.text.file_names import is_printable
from trimtab.core.text.files import read_bytes, text_or_nothing
from trimtab.core.text.patterns import lazy_regex

# These tell of other projects and of the past, so their paths are not the skill's.
_RECORDS = lazy_regex(r"(?i)(?:attribution|changelog|credits|licen[cs]e|notice)s?\.md")
_PLACEHOLDER = lazy_regex(r"YYYY|(?<![A-Za-z])(?:[xX]{3,}|NN+)(?![A-Za-z])|\.\.\.")
_WRITTEN_TO = lazy_regex(
    r"(?i)(?:\b(?:write|create|(?:save|write|output|append)(?: \w+){0,3} (?:to|as|into))"
    r"|写入|写到|存到|保存到|生成)\W{0,4}$"
)
_IN_ANY_FOLDER = frozenset({SKILL_FILE, "README.md", "index.md", "__init__.py"})
_TELLING_WORDS = 3  # a file name of fewer words, such as api-reference.md, could be any skill's


class DeadLink(Struct, frozen=True):
    """`source` is the whole text of the skill's `file`."""

    file: str
    source: str
    link: Link


class Whereabouts(Struct, frozen=True):
    skill: Skill
    path: str


class Repair(Struct, frozen=True):
    """If the agent cannot load the file where it was found, `copy` is the path that it gets in the link's skill."""

    dead: DeadLink
    found: Whereabouts
    copy: str = ""


class LinkFinder:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def dead_links(self, skill: Skill) -> Iterator[DeadLink]:
        """A skill inside this one answers for its own links."""
        inner = tuple(f"{other.path.removeprefix(f'{skill.path}/')}/" for other in self._snapshot.inside(skill))
        for file, _ in list_files(skill.folder):
            if file.endswith(".md") and not file.startswith(inner) and not _RECORDS.fullmatch(posixpath.basename(file)):
                lines = lines_of(source := text_or_nothing(skill.folder / file))
                for link in find_links(lines):
                    if _is_missing(skill, file, link) and not self._is_explained(link, lines[link.line]):
                        yield DeadLink(file, source, link)

    def repair(self, skill: Skill, dead: DeadLink) -> Repair | None:
        """None if it is not certain what the link means, or if the repair would overwrite a file."""
        found = self._whereabouts(skill, dead)
        if found is None or (skill.folder / dead.file).is_symlink():
            return None
        if dead.link.form is Form.MENTION and "`" in found.path:
            return None
        owner = found.skill
        loads = owner.index.cost and len(self._snapshot.named(owner.name)) == 1 and re.fullmatch(r"[\w.-]+", owner.name)
        if owner.key == skill.key or (loads and dead.link.form is not Form.DEFINITION):
            return Repair(dead, found)
        is_vacant = not os.path.lexists(skill.folder / found.path) and posixpath.basename(found.path) != SKILL_FILE
        return Repair(dead, found, found.path) if is_vacant else None

    def _whereabouts(self, skill: Skill, dead: DeadLink) -> Whereabouts | None:
        """The one file that the link can mean. Copies with the same bytes count as one, and a live one comes first."""
        wanted = unquote(dead.link.path)
        line = lines_of(dead.source)[dead.link.line]
        found = self._by_name.get(posixpath.basename(wanted), [])
        found = [place for place in found if (place.skill.key, place.path) != (skill.key, dead.file)]
        if posixpath.basename(wanted) in _IN_ANY_FOLDER:
            ending = "/".join(wanted.split("/")[-2:])
            found = [
                place for place in found if "/" in ending and f"/{place.skill.path}/{place.path}".endswith(f"/{ending}")
            ]
        telling = len(re.findall(r"[^\W_]+", PurePosixPath(wanted).stem)) >= _TELLING_WORDS
        tiers = (
            [place for place in found if place.skill.key != skill.key and _names(line, place.skill, wanted)],
            [place for place in found if place.skill.key == skill.key and (telling or _may_be_own(dead, place.path))],
            [place for place in found if telling or _is_named_as_skill(dead, place.skill)],
        )
        places = sorted(next(filter(None, tiers), []), key=lambda place: not place.skill.live)
        with suppress(Unreadable):
            if len({read_bytes(place.skill.folder / place.path) for place in places}) == 1:
                return places[0]
        return None

    def _is_explained(self, link: Link, line: str) -> bool:
        """Whether the line says that the file is one to write, or that another skill has it."""
        if link.form is not Form.MENTION:
            return False
        holders = (place for place in self._by_name.get(posixpath.basename(link.path), ()) if place.path == link.path)
        return bool(_WRITTEN_TO.search(line[: link.column])) or any(
            place.skill.live and _names(line, place.skill, link.path) for place in holders
        )

    @cached_property
    def _by_name(self) -> dict[str, list[Whereabouts]]:
        found: dict[str, list[Whereabouts]] = {}
        for skill in self._snapshot.skills:
            with suppress(Unreadable):
                for path, status in list_files(skill.folder):
                    if S_ISREG(status.st_mode) and is_printable(path):
                        found.setdefault(posixpath.basename(path), []).append(Whereabouts(skill, path))
        return found


def _is_missing(skill: Skill, file: str, link: Link) -> bool:
    """A path in backticks counts only if the skill has that folder: `scripts/x` may be in the user's project."""
    path, top = unquote(link.path), link.path.partition("/")[0]
    if link.form is Form.HTML or not re.search(r"[./]\w", path) or _PLACEHOLDER.search(path):
        return False
    if link.form is Form.MENTION and top != "references" and not (skill.folder / top).is_dir():
        return False
    return not any(os.path.exists(os.path.join(skill.folder, base, path)) for base in PurePosixPath(file).parents)


def _may_be_own(dead: DeadLink, path: str) -> bool:
    """Whether a link may mean this file of its own skill, rather than one in another skill or in the user's project."""
    wanted = unquote(dead.link.path)
    if dead.link.form is Form.MENTION:
        return wanted.partition("/")[0] in ("references", path.partition("/")[0])
    leaves = posixpath.normpath(posixpath.join(posixpath.dirname(dead.file), wanted)).startswith("../")
    return not leaves or f"/{path}".endswith("/" + re.sub(r"^(?:\.\.?/)+", "", wanted))


def _names(line: str, skill: Skill, path: str) -> bool:
    """Whether the line names the skill, in its words or as one of the path's folders."""
    text = line.replace(posixpath.basename(path), "")
    names = "|".join(map(re.escape, {skill.name, skill.folder.name}))
    return re.search(rf"(?<![A-Za-z0-9_-])(?:{names})(?![A-Za-z0-9_-])", text) is not None


def _is_named_as_skill(dead: DeadLink, skill: Skill) -> bool:
    """Whether the document is named after the skill, as a merge leaves it, or quotes its name."""
    return f"`{skill.name}`" in dead.source or skill.name in PurePosixPath(dead.file).with_suffix("").parts
