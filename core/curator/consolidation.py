"""The part of a pass that merges overlapping skills and, with a model, patches those that have drifted."""

from msgspec import Struct

from trimtab.core.changes.decisions import load_decisions
from trimtab.core.curator.drift import advise_drift
from trimtab.core.curator.passes import due
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.llm.model import Model
from trimtab.core.merges.finder import OverlapFinder
from trimtab.core.merges.model_advice import advise_merge, with_advice
from trimtab.core.merges.proposal import propose_merge
from trimtab.core.workspace import Workspace

SENT = "your own unpinned skills, and the memory entries that bear on them,"


class Consolidation(Struct, frozen=True):
    merges: list[Proposal]
    patches: list[Proposal]
    apart: list[str]  # why the model would not merge a group


def consolidate(workspace: Workspace, snapshot: Snapshot, model: Model | None = None) -> Consolidation:
    """No skill is in two proposals, and none that the pass archives is in any."""
    taken = {skill.key for skill, change in due(snapshot) if change.state is State.ARCHIVED}
    staying = [skill for skill in snapshot.skills if skill.key not in taken]
    merges, apart = [], []
    for group in OverlapFinder().groups(staying, load_decisions(workspace)[0]):
        if not group.mergeable:
            continue
        skills = [group.skills[0], *group.absorbable]
        advice = advise_merge(workspace, snapshot, skills[0], skills[1:], model) if model else None
        if advice and not advice.same_job:
            apart.append(f"Not merging {', '.join(skill.name for skill in skills)}. {advice.verdict}")
        else:
            merges.append(with_advice(workspace, propose_merge(workspace, snapshot, skills[0], skills[1:]), advice))
            taken |= {skill.key for skill in skills}
    rest = [skill for skill in staying if skill.key not in taken]
    return Consolidation(merges, list(advise_drift(workspace, snapshot, rest, model)) if model else [], apart)
