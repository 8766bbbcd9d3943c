"""Propose a merge."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.changes.apply import preview
from trimtab.core.changes.gate.skill_writes import check_mergeable
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.changes.references import find_references
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.merges.groups import Group
from trimtab.core.merges.planner import Merge, MergeChoices, plan_merge
from trimtab.core.merges.recency import without_false_dates
from trimtab.core.skills.package import load_package
from trimtab.core.skills.redirects import Redirects
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace

_CLASHES = 5


class ProposedMerge(Struct, frozen=True):
    proposal: Proposal
    merge: Merge


def propose_merge(
    workspace: Workspace,
    snapshot: Snapshot,
    survivor: Skill,
    absorbed: Sequence[Skill],
    choices: MergeChoices | None = None,
) -> ProposedMerge:
    check_mergeable(survivor, absorbed)
    first, *others = map(load_package, without_false_dates(workspace, (survivor, *absorbed)))
    merge = plan_merge(first, others, workspace.host.index_view, choices or MergeChoices())
    redirects = Redirects.of([merge.intent], snapshot, workspace.host.layout.spellings)
    intent = replace(merge.intent, references=tuple(find_references(workspace, snapshot, redirects)))
    merge = replace(merge, intent=intent)
    names = ", ".join(skill.name for skill in absorbed)
    summary = f"{survivor.name} takes over the text, files and usage history of {names}, which will be archived."
    reason = "\n".join([summary, *merge.notes, *clash_lines(merge)])
    return ProposedMerge(new_proposal(workspace, "merge", [Item(1, merge.intent, "merge", reason)]), merge)


def obstacle_to(workspace: Workspace, snapshot: Snapshot, group: Group) -> str | None:
    """Why the suggested merge of this group would be refused."""
    try:
        proposal = propose_merge(workspace, snapshot, group.skills[0], group.absorbable).proposal
    except TrimtabError as error:
        return str(error)
    return next((objection.message for objection in preview(workspace, proposal, snapshot).objections), None)


def clash_lines(merge: Merge) -> list[str]:
    more = len(merge.clashes) - _CLASHES
    lines = [f"They disagree: {clash}" for clash in merge.clashes[:_CLASHES]]
    return [*lines, f"They disagree in {count(more, 'more place')}."] if more > 0 else lines
