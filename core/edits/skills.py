"""Create a skill, or change one of its files."""

import posixpath

from msgspec import Struct

from trimtab.core.changes.gate.preconditions import check_editable
from trimtab.core.changes.gate.skill_writes import check_inside
from trimtab.core.changes.proposal_store import numbered
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import TextFile, WriteSkill
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import excerpt
from trimtab.core.skills.frontmatter import parse_skill, quoted, scalar
from trimtab.core.skills.package import folder_digest
from trimtab.core.text.files import plain, read_text, styled_like
from trimtab.core.workspace import Workspace


class Opened(Struct, frozen=True):
    """A skill's file as it was when editing began. The edit is outdated if the skill changes after that."""

    skill: Skill
    file: str
    digest: str
    source: str | None  # None for a new file

    @property
    def text(self) -> str:
        return plain(self.source or "")


def outline_for(name: str, description: str = "", body: str = "") -> str:
    """What is left out makes it invalid, so that an untouched outline is never written."""
    header = f"name: {scalar(name)}\ndescription: {quoted(description) if description else ''}"
    return f"---\n{header}\n---\n\n{body.strip()}\n"


def new_path(snapshot: Snapshot, wanted: str) -> str:
    """From `name` or `category/name`. Asked before the text is written, so that no work is wasted."""
    path = wanted.strip().strip("/")
    name = posixpath.basename(path).casefold()
    if not name:
        raise Refused("A skill needs a name.")
    for skill in snapshot.skills:
        if name == skill.name.casefold() or (skill.live and name == skill.folder.name.casefold()):
            advice = "Names are unique across categories." if skill.live else "Restore it, or delete it first."
            raise Refused(f"The name {skill.name} is taken, by the skill at {skill.path}. {advice}")
    return path


def propose_creation(workspace: Workspace, path: str, text: str) -> Proposal:
    name, text = posixpath.basename(path), _ended(plain(text))
    if (declared := parse_skill(text).fields.get("name")) and str(declared) != name:
        raise Refused(f"Its frontmatter says `name: {declared}`, but the skill is to be called {name}.")
    reason = f"At {path}. It counts as hand-written, so the curator leaves it alone until you adopt it."
    return numbered(workspace, "create", [(WriteSkill(path, None, (TextFile(SKILL_FILE, text),)), "create", reason)])


def open_file(skill: Skill, file: str = SKILL_FILE) -> Opened:
    check_editable(skill)
    check_inside(skill.folder, file)
    return Opened(skill, posixpath.normpath(file), folder_digest(skill), read_text(skill.folder / file))


def propose_edit(workspace: Workspace, opened: Opened, text: str, kind: str = "edit") -> Proposal:
    """The file keeps its BOM and line ends. With the same text, the proposal is empty."""
    if plain(text) == opened.text:
        return numbered(workspace, kind, [])
    return _proposal(workspace, opened, styled_like(opened.source or "", plain(text)), kind)


def propose_patch(workspace: Workspace, opened: Opened, old: str, new: str, everywhere: bool = False) -> Proposal:
    old, where = plain(old), f"{opened.skill.path}/{opened.file}"
    if opened.source is None or not old:
        raise Refused(f"{where} does not exist." if old else "The text to replace is empty.")
    found = opened.text.count(old)
    if not found:
        from rapidfuzz import fuzz, process

        near = process.extractOne(
            old.strip().partition("\n")[0], opened.text.split("\n"), scorer=fuzz.WRatio, score_cutoff=70
        )
        hint = f" The nearest is line {near[2] + 1}: {excerpt(near[0], 100)}" if near else ""
        raise Refused(f"“{excerpt(old)}” is not in {where}.{hint}")
    if found > 1 and not everywhere:
        raise Refused(f"“{excerpt(old)}” is in {where} {found} times. Quote more of it, or add --all.")
    if styled_like(opened.source, opened.text) != opened.source:  # mixed line ends stay as they are
        if opened.source.count(old) != found:
            raise Refused(f"{where} has mixed line ends there. Patch one line at a time.")
        return _proposal(workspace, opened, opened.source.replace(old, new), "patch")
    return propose_edit(workspace, opened, opened.text.replace(old, plain(new)), "patch")


def patched_once(text: str, old: str, new: str, where: str) -> str:
    """For a model's patch, which gets no hint and no second try."""
    if not old.strip() or text.count(plain(old)) != 1:
        raise Refused(f"“{excerpt(old)}” is not in {where} exactly once.")
    return text.replace(plain(old), plain(new))


def _proposal(workspace: Workspace, opened: Opened, source: str, kind: str) -> Proposal:
    intent = WriteSkill(opened.skill.path, opened.digest, (TextFile(opened.file, source),))
    return numbered(
        workspace, kind, [(intent, kind, f"{'Adds' if opened.source is None else 'Changes'} {opened.file}.")]
    )


def _ended(text: str) -> str:
    return text if text.endswith("\n") else f"{text}\n"
