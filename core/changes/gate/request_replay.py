"""Replay requests against the skills index as it is, and as a change would leave it."""

from collections.abc import Sequence, Set

from trimtab.core.changes.gate.request_suite import Suite, load_suite, saved_cases
from trimtab.core.changes.index_change import IndexChange
from trimtab.core.domain.evidence import Evidence, Request, RequestSource, Shift
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.ranker import Ranker
from trimtab.core.text.files import digest
from trimtab.core.workspace import Workspace

Picks = Sequence[Set[str]]  # for each request, the names that come first: several if they tie
_RIVALS = 5


def replay(workspace: Workspace, snapshot: Snapshot, change: IndexChange) -> Evidence | None:
    """With the lexical ranker. None if skills only go to the archive, which leads no request astray."""
    if not (change.written or change.heirs or change.disabled):
        return None
    suite, old, new = suite_for(workspace, snapshot, change), Ranker.of(snapshot.listed), Ranker.of(change.listed)
    before, after = ([ranker.first(request.text) for request in suite.requests] for ranker in (old, new))
    return compare(snapshot, change, suite, before, after, by_model=False)


def trial_basis(workspace: Workspace, snapshot: Snapshot, change: IndexChange) -> str:
    """New conversations are left out, or a running agent would soon outdate every trial."""
    indexes = [
        sorted((skill.name, skill.index.description) for skill in side) for side in (snapshot.listed, change.listed)
    ]
    return digest(ascii((indexes, saved_cases(workspace, snapshot))).encode())


def suite_for(workspace: Workspace, snapshot: Snapshot, change: IndexChange) -> Suite:
    """It has the "when to use" lines of the skills involved and of their nearest rivals.

    A survivor's new description may have been written from those lines, so the merged skills' own are left out.
    """
    old = Ranker.of(snapshot.listed)
    lines = (f"{skill.name} {skill.index.description}" for skill in change.listed if skill.name in change.written)
    near = {name for line in lines for name, _ in old.ranking(line, _RIVALS)}
    near |= {*change.written, *change.heirs, *change.heirs.values()}
    rewritten = change.written.intersection(change.heirs.values(), (skill.name for skill in snapshot.listed))
    quoted = (
        skill
        for skill in snapshot.listed
        if skill.name in near - change.disabled and change.heirs.get(skill.name, skill.name) not in rewritten
    )
    suite = load_suite(workspace, snapshot, quoted)
    known = {*change.heirs, *change.disabled, *(skill.name for skill in change.listed)}
    return Suite(tuple(request for request in suite.requests if request.wanted in known), suite.problem)


def compare(
    snapshot: Snapshot, change: IndexChange, suite: Suite, before: Picks, after: Picks, by_model: bool
) -> Evidence:
    """The lexical ranker on a skill's own lines is a guess about a guess, so those count towards no drop."""
    heirs, listed = change.heirs, {skill.name for skill in snapshot.listed}
    involved = {*change.written, *heirs.values(), *change.disabled}
    rows: list[tuple[Request, bool, bool]] = []
    shifts = []
    for request, picked, first in zip(suite.requests, before, after, strict=True):
        wanted, was = heirs.get(request.wanted, request.wanted), {heirs.get(name, name) for name in picked}
        if wanted not in involved and involved.isdisjoint(first | was):
            continue
        rows.append((request, was == {wanted}, first == {wanted}))
        if (wanted in was or request.wanted not in listed) and (wanted not in first or not first <= was | {wanted}):
            rival, is_saved = min(first - {wanted}, default=None), request.source is RequestSource.SAVED
            shifts.append(Shift(request.text, wanted, rival, is_saved, request.source))
    drop = sum(was - now for request, was, now in rows if by_model or request.source is not RequestSource.SKILL)
    picks = sum(was for _, was, _ in rows), sum(now for _, _, now in rows)
    return Evidence(len(rows), tuple(shifts), suite.problem, *picks, max(drop, 0), by_model)
