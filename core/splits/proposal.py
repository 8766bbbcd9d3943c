"""Propose to split oversized skills."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from trimtab.core.changes.bulk_writes import Rewrite, propose_writes
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import SkillFile, TextFile
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import LONG_SKILL_CHARS, SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import excerpt
from trimtab.core.skills.description import FILLED_IN
from trimtab.core.skills.links import Edit, edited, find_links, lines_of, without_targets
from trimtab.core.skills.package import Package, load_package
from trimtab.core.splits.text import Split, split_text
from trimtab.core.text.files import BOM
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace


def oversized(snapshot: Snapshot) -> list[Skill]:
    """The skills that are split when none is named."""
    return [skill for skill in snapshot.skills if skill.changeable and skill.file.chars >= LONG_SKILL_CHARS]


def propose_split(workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill]) -> Proposal:
    """One item for each skill that is over the limit."""
    return propose_writes(workspace, snapshot, skills, "split", _plan_split)


def lost_lines(text: str, split: Split) -> list[str]:
    """The lines of the old text that the split has fewer of. The target of a link may differ."""

    def counted(source: str) -> Counter[str]:
        lines = lines_of(source.removeprefix(BOM))
        return Counter(line.strip() for line in map(without_targets, lines) if line.strip())

    found = sum(map(counted, split.files.values()), counted(split.text))
    return list((counted(text) - found).elements())


def _plan_split(skill: Skill) -> Rewrite | None:
    package = load_package(skill)
    try:
        split = split_text(package.text, (file.path for file in package.files))
    except Refused as error:
        raise Refused(f"{skill.name} cannot be split: {error}") from error
    if not split.files:
        return None
    if lost := lost_lines(package.text, split):
        raise Refused(f"{skill.name} cannot be split: {count(len(lost), 'line')} would be lost.")
    # The new files are as private as SKILL.md, and come first so that it never points at one that is missing.
    mode = (skill.folder / SKILL_FILE).stat().st_mode & 0o666
    files: list[SkillFile] = [TextFile(path, text, mode) for path, text in split.files.items()]
    files += [TextFile(SKILL_FILE, split.text), *_following(package, split)]
    sizes = f"{SKILL_FILE} goes from {len(package.text):,} to {len(split.text):,} characters."
    reason = f"{sizes} The rest moves to {count(len(split.files), 'reference file')}, and no line is lost."
    if variable := FILLED_IN.search("\n".join(split.files.values())):
        doubt = f"It would move {excerpt(variable[0])}, which the agent fills in only in {SKILL_FILE}."
        return Rewrite(files, f"{reason} {doubt}", selected=False)
    return Rewrite(files, reason)


def _following(package: Package, split: Split) -> Iterator[TextFile]:
    """The skill's other documents, where they link to a heading that has moved."""
    for file in package.files:
        if not file.path.endswith(".md") or f"{SKILL_FILE}#" not in (text := file.text or ""):
            continue
        lines, folder, edits = lines_of(text), posixpath.dirname(file.path), []
        for link in find_links(lines):
            old = posixpath.normpath(posixpath.join(folder, link.path)), unquote(link.fragment).lower()
            if old[0] == SKILL_FILE and (new := split.anchors.get(old[1], old)) != old:
                edits.append(Edit(link, posixpath.relpath(f"/{new[0]}", f"/{folder}") + new[1]))
        if edits:
            yield TextFile(file.path, "".join(edited(lines, edits)))
