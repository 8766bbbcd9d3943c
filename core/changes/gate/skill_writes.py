"""The gate for what is written into a skill: by a merge, or by the operator."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from trimtab.core.changes.gate.preconditions import (
    check_changeable,
    check_digest,
    check_editable,
    check_idle,
    live_skill,
    unchanged,
)
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import MergeSkills, SkillFile, TextFile, WriteSkill
from trimtab.core.domain.skills import SKILL_FILE, Guard, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile
from trimtab.core.journal.draft import Plan
from trimtab.core.safety.secrets import PLACEHOLDER
from trimtab.core.skills.package import folder_digest
from trimtab.core.text.file_names import caseless, is_printable
from trimtab.core.text.files import read_text, text_or_nothing
from trimtab.core.text.words import count


def check_mergeable(survivor: Skill, absorbed: Sequence[Skill]) -> None:
    if not absorbed or len({skill.key for skill in (survivor, *absorbed)}) <= len(absorbed):
        raise Refused("A merge needs a skill to keep and at least one other, each named once.")
    check_changeable(survivor)
    for skill in absorbed:
        if reason := skill.locked or skill.anchored:
            raise Refused(f"{skill.name} cannot be merged into another skill: {reason}.")
        if skill.found_in.serves_all_homes and not survivor.found_in.serves_all_homes:
            raise Refused(
                f"{skill.name} serves other homes too, which do not see {survivor.name}. Keep {skill.name} instead."
            )
        if skill.index.cost and not survivor.index.cost and survivor.name != skill.name:
            raise Refused(
                f"{survivor.name} is disabled or hidden, so the model would lose {skill.name}. "
                "Pick another skill to keep."
            )


def check_merge(intent: MergeSkills, snapshot: Snapshot) -> Iterator[str]:
    refs = (intent.survivor, *intent.absorbed)
    survivor, *absorbed = skills = [live_skill(snapshot, ref.path) for ref in refs]
    check_mergeable(survivor, absorbed)
    packages = [unchanged(skill, ref) for skill, ref in zip(skills, refs, strict=True)]
    for skill, ref in zip(absorbed, intent.absorbed, strict=True):
        check_idle(skill, ref)
    sources = "\n".join(text for p in packages for text in (p.text, *(file.text or "" for file in p.files)))
    for file in intent.files:
        check_inside(survivor.folder, file.path)
        _check_masks(file, sources)
    for skill in (skill for skill in absorbed if skill.base != survivor.base):
        yield f"{skill.name} leaves {skill.base}, and its text goes to {survivor.base}."
    if intent.lost_lines:
        lines = "".join(f"\n  {line.strip()}" for line in intent.lost_lines)
        yield f"This merge loses {count(len(intent.lost_lines), 'line')}:{lines}"


def check_write(intent: WriteSkill, snapshot: Snapshot) -> Iterator[str]:
    skill = None if intent.digest is None else live_skill(snapshot, intent.path)
    if skill is None and snapshot.no_new_skills:
        yield f"The model will not be told of it: {snapshot.no_new_skills}."
    if skill:
        check_editable(skill)
        check_digest(skill, folder_digest(skill), intent.digest)
        yield from (f"{skill.name} is {skill.guards[g]}." for g in (Guard.PINNED, Guard.SHARED) if g in skill.guards)
    for file in intent.files:
        check_inside(skill.folder if skill else None, file.path)
        if skill and (skill.folder / file.path).resolve().name == SKILL_FILE != Path(file.path).name:
            raise Refused(f"{file.path} is a link to {SKILL_FILE}. Edit that.")
        if file.path != SKILL_FILE and caseless(file.path) == caseless(SKILL_FILE):
            raise Refused(f"On some disks {file.path} is {SKILL_FILE}. Edit that, or pick another name.")
        for inner in PurePosixPath(file.path).parents[:-1]:
            if nested := snapshot.own_skill(f"{intent.path}/{inner}"):
                raise Refused(f"{file.path} belongs to the skill {nested.name}. Edit that one.")
        before = read_text(skill.folder / file.path) if skill and isinstance(file, TextFile) else None
        if skill and before is None and _is_reference(file.path):
            before = text_or_nothing(skill.folder / SKILL_FILE)
        _check_masks(file, before or "")


def known_before(step: PutFile, plan: Plan) -> bytes:
    """What a file's new text is judged against. A new reference file may hold what its SKILL.md had."""
    earlier = step.before
    if earlier is None and _is_reference(step.path):
        main = str(PurePosixPath(step.path).parent.with_name(SKILL_FILE))
        earlier = next((s.before for s in plan.steps if isinstance(s, PutFile) and s.path == main), None)
    return plan.blobs[earlier.blob] if earlier else b""


def _is_reference(path: str) -> bool:
    return PurePosixPath(path).match("references/*.md")


def check_inside(folder: Path | None, file: str) -> None:
    """`folder` is None for a skill that does not exist yet."""
    path = PurePosixPath(file)
    plainly = bool(path.parts) and not path.is_absolute() and ".." not in path.parts and is_printable(file)
    if not plainly or (folder and not Path(os.path.realpath(folder / file)).is_relative_to(os.path.realpath(folder))):
        raise Refused(f"{file} is outside the skill's folder.")


def _check_masks(file: SkillFile, known: str) -> None:
    if isinstance(file, TextFile) and set(PLACEHOLDER.findall(file.text)) - set(PLACEHOLDER.findall(known)):
        raise Refused(f"{file.path} has a mask (••••) in it, where a secret was hidden.")
