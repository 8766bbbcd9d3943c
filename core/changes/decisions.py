"""What the operator has ruled out, so that it is not proposed again, and the requests that they have saved."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.intents import Verdict
from trimtab.core.domain.memory import Entry
from trimtab.core.domain.snapshot import Problem
from trimtab.core.safety.secrets import mask
from trimtab.core.text.files import digest, encodable, read_bytes
from trimtab.core.workspace import Workspace

_FILE = "decisions.json"


class Decisions(Struct, frozen=True):
    overruled: frozenset[tuple[str, Verdict]] = frozenset()  # by the hash of the entry's text
    apart: frozenset[tuple[str, str]] = frozenset()  # the paths of skills that are not duplicates, sorted
    dismissed: frozenset[str] = frozenset()  # the ids of findings
    cases: dict[str, str] = {}  # the name of the skill that each saved request should lead to

    def overrules(self, entry: Entry, verdict: Verdict) -> bool:
        return bool(self.overruled) and _ruling(entry, verdict) in self.overruled

    def keeps_apart(self, a: str, b: str) -> bool:
        return (min(a, b), max(a, b)) in self.apart


def load_decisions(workspace: Workspace) -> tuple[Decisions, list[Problem]]:
    try:
        return _read(workspace), []
    except Unreadable as error:
        return Decisions(), [Problem(f"{workspace.state_label}/{_FILE}", error.cause)]


def overrule(workspace: Workspace, entry: Entry, verdict: Verdict, chosen: Verdict = Verdict.KEEP) -> None:
    """Remember that the operator chose one verdict over another. Read-only, nothing is remembered."""
    if workspace.read_only:
        return
    with workspace.writing():
        known = _read(workspace)
        ruled = {_ruling(entry, verdict)} if verdict is not Verdict.KEEP else set()
        _write(workspace, replace(known, overruled=(known.overruled | ruled) - {_ruling(entry, chosen)}))


def keep_apart(workspace: Workspace, pairs: Iterable[tuple[str, str]], apart: bool = True) -> None:
    """Remember that these skills are not duplicates or, with `apart` false, forget that."""
    with workspace.writing():
        known, given = _read(workspace), {(min(pair), max(pair)) for pair in pairs}
        _write(workspace, replace(known, apart=known.apart | given if apart else known.apart - given))


def dismiss_findings(workspace: Workspace, ids: Iterable[str], dismissed: bool = True) -> None:
    with workspace.writing():
        known = _read(workspace)
        _write(
            workspace,
            replace(known, dismissed=known.dismissed.union(ids) if dismissed else known.dismissed.difference(ids)),
        )


def save_case(workspace: Workspace, request: str, skill: str | None) -> None:
    """Remember which skill a request should lead to or, with no skill, forget the request."""
    if not (request := mask(encodable(" ".join(request.split())))):
        raise Refused("The request is empty.")
    with workspace.writing():
        known = _read(workspace)
        if skill is None and request not in known.cases:
            raise Refused("That request has not been saved. One in Trimtab's config.yaml has to be removed there.")
        cases = {text: name for text, name in (known.cases | {request: skill}).items() if name}
        _write(workspace, replace(known, cases=cases))


def _ruling(entry: Entry, verdict: Verdict) -> tuple[str, Verdict]:
    return digest(entry.text.encode()), verdict


def _read(workspace: Workspace) -> Decisions:
    path = workspace.state.path / _FILE
    data = read_bytes(path)
    return Decisions() if data is None else workspace.state.decode(data, Decisions, path)


def _write(workspace: Workspace, decisions: Decisions) -> None:
    workspace.state.write(_FILE, msgspec.json.format(msgspec.json.encode(decisions, order="deterministic")))
