"""Propose descriptions that work in the part that the model sees."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from trimtab.core.changes.bulk_writes import Rewrite, propose_writes
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import TextFile
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.index.own_words import from_own_words
from trimtab.core.safety.secrets import mask
from trimtab.core.skills.description import described, masked_line, one_line, room_in
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import skill_text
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


def propose_descriptions(workspace: Workspace, snapshot: Snapshot, descriptions: Sequence[Description]) -> Proposal:
    """One item for each skill. Of several, one that cannot be changed is skipped."""
    by_skill = {new.skill.key: new for new in descriptions}
    skills = (new.skill for new in descriptions)
    return propose_writes(
        workspace, snapshot, skills, "describe", lambda skill: _rewrite(workspace, by_skill[skill.key])
    )


def _rewrite(workspace: Workspace, new: Description) -> Rewrite | None:
    skill, text = new.skill, one_line(new.text)
    if not text:
        raise Refused("A description cannot be empty.")
    if (parsed := parse_skill(source := skill_text(skill))).fault:
        raise Refused(f"{skill.name} cannot be given a description: {parsed.fault}.")
    if text == one_line(parsed.description):
        return None
    seen = workspace.host.index_view(masked := mask(text))
    cut = f"It has {len(text):,} characters, so the model does not see its end." if len(seen) < len(masked) else ""
    if seen == masked_line(skill):
        reason = f"The model still sees “{seen}”. Only the part that is cut off changes. {new.doubt or ''}".strip()
    else:
        reason = f"“{seen}”, in place of “{masked_line(skill)}”. {new.doubt or cut}".strip()
    file = TextFile(SKILL_FILE, styled_like(source, described(parsed, text).joined()))
    return Rewrite([file], reason, selected=not new.doubt)
