"""Propose a merge."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.changes.gate.skill_writes import check_mergeable
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.changes.references import find_references
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.merges.planner import Layout, Merge, plan_merge
from trimtab.core.skills.package import load_package
from trimtab.core.skills.redirects import Redirects
from trimtab.core.workspace import Workspace


class ProposedMerge(Struct, frozen=True):
    proposal: Proposal
    merge: Merge


def propose_merge(
    workspace: Workspace,
    snapshot: Snapshot,
    survivor: Skill,
    absorbed: Sequence[Skill],
    layout: Layout = Layout.AUTO,
    edits: Mapping[str, str] | None = None,
) -> ProposedMerge:
    """`edits` has the operator's own text for result files, by their path in the survivor."""
    check_mergeable(survivor, absorbed)
    merge = plan_merge(
        load_package(survivor), list(map(load_package, absorbed)), workspace.host.index_view, layout, edits
    )
    redirects = Redirects.of([merge.intent], snapshot, workspace.host.layout.spellings)
    intent = replace(merge.intent, references=tuple(find_references(workspace, snapshot, redirects)))
    merge = replace(merge, intent=intent)
    names = ", ".join(skill.name for skill in absorbed)
    summary = f"{survivor.name} takes over the text, files and usage history of {names}, which will be archived."
    reason = " ".join([summary, *merge.notes])
    return ProposedMerge(new_proposal(workspace, "merge", [Item(1, merge.intent, "merge", reason)]), merge)
