"""Replay requests against the skills index as it is, and as a change would leave it."""

from collections.abc import Sequence

from msgspec import Struct

from trimtab.core.domain.conversations import UserRequest
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.intents import Intent, MergeSkills
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile
from trimtab.core.journal.draft import Plan
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.ranker import Ranker
from trimtab.core.workspace import Workspace


class Shift(Struct, frozen=True):
    """A request that would no longer rank its skill first."""

    request: str
    skill: str
    first: str | None
    own_case: bool


class Evidence(Struct, frozen=True):
    replayed: int  # the requests that concern the skills involved
    shifts: tuple[Shift, ...]
    problem: str | None = None  # why the past requests could not be read


def replay(workspace: Workspace, snapshot: Snapshot, intents: Sequence[Intent], plan: Plan) -> Evidence | None:
    """None if the index stays as it is."""
    written = _listings(workspace, snapshot, plan)
    merges = (intent for intent in intents if isinstance(intent, MergeSkills))
    pairs = ((snapshot.own_skill(r.path), snapshot.own_skill(m.survivor.path)) for m in merges for r in m.absorbed)
    heirs = {absorbed.name: survivor.name for absorbed, survivor in pairs if absorbed and survivor}
    if not written and not heirs:
        return None
    before = {skill.name: skill.index.description for skill in snapshot.skills if skill.index.cost}
    after = {name: line for name, line in before.items() if heirs.get(name, name) == name} | written
    cases = [UserRequest(case.request, case.skill) for case in snapshot.settings.cases]
    try:
        past, problem = workspace.host.transcripts.requests(), None
    except Unreadable as error:
        past, problem = [], str(error)
    if not (requests := list(dict.fromkeys([*cases, *past]))):
        return Evidence(0, (), problem)
    names = {key: skill.name for skill in snapshot.skills if skill.live for key in (skill.folder.name, skill.path)}
    old, new, involved = Ranker(before), Ranker(after), {*written, *heirs.values()}
    replayed, shifts = 0, []
    for request in requests:
        loaded = request.skill if request.skill in before else names.get(request.skill, request.skill)
        wanted, first = heirs.get(loaded, loaded), new.first(request.text)
        if wanted not in after or (wanted not in involved and involved.isdisjoint(first)):
            continue
        replayed += 1
        was = {heirs.get(name, name) for name in old.first(request.text)}
        if (wanted in was or loaded not in before) and (wanted not in first or not first <= was | {wanted}):
            shifts.append(Shift(request.text, wanted, min(first - {wanted}, default=None), request in cases))
    return Evidence(replayed, tuple(shifts), problem)


def _listings(workspace: Workspace, snapshot: Snapshot, plan: Plan) -> dict[str, str]:
    """The lines of the index that are new or different, by the skill's name."""
    lines = {}
    for step in plan.steps:
        if isinstance(step, PutFile) and step.after and step.path.endswith(f"/{SKILL_FILE}"):
            text = parse_skill(plan.blobs[step.after.blob].decode(errors="replace"))
            name, line = str(text.fields.get("name")), workspace.host.index_view(text.description)
            if all(skill.index.cost and skill.index.description != line for skill in snapshot.named(name)):
                lines[name] = line
    return lines
