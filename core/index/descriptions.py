"""Propose descriptions that work in the part that the model sees."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.changes.gate.preconditions import check_editable
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.intents import TextFile, WriteSkill
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.index.own_words import from_own_words
from trimtab.core.skills.description import described, one_line, room_in
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import folder_digest, skill_text
from trimtab.core.skills.ranker import Ranker
from trimtab.core.text.files import styled_like
from trimtab.core.text.words import fold
from trimtab.core.workspace import Workspace


class Description(Struct, frozen=True):
    """With a `doubt`, it is offered but not selected."""

    skill: Skill
    text: str
    doubt: str | None = None


def in_need(snapshot: Snapshot) -> list[Skill]:
    """The operator's skills whose line in the index is cut short, empty, or the same as another's."""
    lines = Counter(fold(skill.index.description) for skill in snapshot.listed)
    return [
        skill
        for skill in snapshot.listed
        if skill.changeable and not skill.file.problem and not snapshot.inside(skill)
        if skill.is_cut or not skill.description or lines[fold(skill.index.description)] > 1
    ]


def rivals(name: str, description: str, listed: Sequence[Skill], ranker: Ranker, limit: int) -> list[Skill]:
    """The other lines of the index that are most like this one."""
    by_name = {other.name: other for other in listed}
    ranking = ranker.ranking(f"{name} {description}", limit + 1)
    return [by_name[other] for other, _ in ranking if other != name][:limit]


def by_rules(workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill]) -> list[Description]:
    room, taken = room_in(workspace.host.index_view), {fold(skill.index.description) for skill in snapshot.listed}
    found = [Description(skill, text) for skill in skills if (text := from_own_words(skill, room))]
    times = Counter(fold(new.text) for new in found)
    return [new for new in found if times[fold(new.text)] == 1 and fold(new.text) not in taken]


def propose_descriptions(workspace: Workspace, descriptions: Sequence[Description]) -> Proposal:
    """One item for each skill. Of several, one that cannot be changed is skipped."""
    items, skipped = list[Item](), []
    for new in descriptions:
        try:
            intent = _write(new)
        except TrimtabError as error:
            if len(descriptions) == 1:
                raise
            skipped.append(str(error))
            continue
        if intent:
            seen = workspace.host.index_view(one_line(new.text))
            reason = f"“{seen}”, in place of “{new.skill.index.description}”. {new.doubt or ''}".strip()
            items.append(Item(len(items) + 1, intent, "describe", reason, selected=not new.doubt))
    return replace(new_proposal(workspace, "describe", items), skipped=tuple(skipped))


def _write(new: Description) -> WriteSkill | None:
    skill, text = new.skill, one_line(new.text)
    check_editable(skill)
    if not text:
        raise Refused("A description cannot be empty.")
    digest, source = folder_digest(skill), skill_text(skill)
    if (parsed := parse_skill(source)).fault:
        raise Refused(f"{skill.name} cannot be given a description: {parsed.fault}.")
    if text == one_line(parsed.description):
        return None
    return WriteSkill(
        skill.path, digest, (TextFile(SKILL_FILE, styled_like(source, described(parsed, text).joined())),)
    )
