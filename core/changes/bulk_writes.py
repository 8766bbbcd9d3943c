"""One proposal that rewrites files of several skills, without letting one skill hold up the rest."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.changes.gate.preconditions import check_editable
from trimtab.core.changes.gate.skill_writes import check_write
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.intents import SkillFile, TextFile, WriteSkill
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.checks import faults
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import folder_digest
from trimtab.core.workspace import Workspace


class Rewrite(Struct, frozen=True):
    files: Sequence[SkillFile]
    reason: str
    selected: bool = True


def propose_writes(
    workspace: Workspace,
    snapshot: Snapshot,
    skills: Iterable[Skill],
    kind: str,
    plan: Callable[[Skill], Rewrite | None],
) -> Proposal:
    """A skill that cannot be changed is skipped, with its reason. Raises Refused if all are."""
    chosen = {skill.key: skill for skill in skills}
    items, skipped = list[Item](), []
    for skill in chosen.values():
        try:
            check_editable(skill)
            digest = folder_digest(skill)
            if rewrite := plan(skill):
                intent = WriteSkill(skill.path, digest, tuple(rewrite.files))
                list(check_write(intent, snapshot))
                _check_valid(skill, intent, snapshot)
                items.append(Item(len(items) + 1, intent, kind, rewrite.reason, selected=rewrite.selected))
        except TrimtabError as error:
            skipped.append(str(error))
    if skipped and len(skipped) == len(chosen):
        raise Refused("\n".join(skipped))
    return replace(new_proposal(workspace, kind, items), skipped=tuple(skipped))


def _check_valid(skill: Skill, intent: WriteSkill, snapshot: Snapshot) -> None:
    limit = snapshot.rules.patch_limit
    for text in (file.text for file in intent.files if isinstance(file, TextFile) and file.path == SKILL_FILE):
        if snapshot.rules.needs_frontmatter and (problems := faults(parse_skill(text))):
            raise Refused(f"{skill.name} would not be a valid skill: {problems[0]}. Use `trimtab skills edit`.")
        if limit and len(text) > limit:
            raise Refused(f"{skill.name} would have over {limit:,} characters. Use `trimtab skills split` first.")
