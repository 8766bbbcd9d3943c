"""Lay out an umbrella: where it goes, a folder for each member, and the SKILL.md that routes to them."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count

from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.edits.skills import outline_for
from trimtab.core.safety.display import escaped
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import GENERATED, Package
from trimtab.core.skills.umbrella import GUIDE_FILE, planned_umbrella
from trimtab.core.text.words import slug

_OPENING = "This skill holds several guides. Pick the one that fits the task, read all of its file, and follow it."
_PATHS = """## Paths in a guide

Each guide was a skill of its own, and still has all of its files beside it.

- A path in a guide starts at that guide's folder. For its scripts/x or references/y, use {folder}/scripts/x or \
{folder}/references/y in this skill, and likewise for the other guides.
- Where a guide means its skill's folder, by a placeholder such as SKILL_DIR or baseDir or by the place where it used \
to be, use the guide's folder.
- Where a guide tells you to load a skill that is listed above, read that guide instead."""


def place_umbrella(snapshot: Snapshot, name: str, members: Sequence[Skill]) -> Skill:
    """It goes in the category that has most of its members, and never inside a skill."""
    category = Counter(sorted(skill.category for skill in members)).most_common(1)[0][0]
    while outer := snapshot.around(posixpath.join(category, name)):
        category = posixpath.dirname(outer.path)
    return planned_umbrella(posixpath.join(category, name), members[0])


def guide_paths(packages: Sequence[Package]) -> dict[str, str]:
    """Where each member's SKILL.md goes in the umbrella, by the member's path."""
    guides, labels = {}, set(GENERATED)
    stem, suffix = posixpath.splitext(GUIDE_FILE)
    for package in packages:
        name = package.skill.name
        wanted = name if re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", name, re.ASCII) else slug(name) or "guide"
        labels.add(label := _unused(wanted, "", labels))
        beside = (file.path.partition("/")[0] for file in package.files)
        guides[package.skill.path] = f"references/{label}/{_unused(stem, suffix, beside)}"
    return guides


def router_text(name: str, description: str, packages: Sequence[Package], guides: dict[str, str]) -> str:
    entries = []
    for package in packages:
        skill, guide = package.skill, guides[package.skill.path]
        when = parse_skill(package.text).fields.get("when_to_use") or ""
        entries.append(f"- {_inert(skill.name)}: {_inert(f'{skill.description} {when}')}\n  Read `{guide}`.")
    paths = _PATHS.format(folder=posixpath.dirname(guides[packages[0].skill.path]))
    return outline_for(name, description, "\n\n".join([f"# {name}", _OPENING, "\n".join(entries), paths]))


def _unused(stem: str, suffix: str, taken: Iterable[str]) -> str:
    """Names are compared without case, as some disks do."""
    folded = {name.casefold() for name in taken}
    names = (f"{stem}{suffix}" if n == 1 else f"{stem}-{n}{suffix}" for n in count(1))
    return next(name for name in names if name.casefold() not in folded)


def _inert(text: str) -> str:
    """One line, with no command that a host would run when it loads the body of a skill."""
    return escaped(" ".join(text.split())).replace("!`", "! `").replace("```", "`")
