"""The requests that the skills index is tried on."""

from collections.abc import Iterable

from msgspec import Struct

from trimtab.core.changes.decisions import load_decisions
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.evidence import Request, RequestSource
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.when_to_use import when_to_use
from trimtab.core.workspace import Workspace


class Suite(Struct, frozen=True):
    requests: tuple[Request, ...]
    problem: str | None = None  # why the transcripts could not be read


def saved_cases(workspace: Workspace, snapshot: Snapshot) -> list[tuple[str, str]]:
    """Each request, with its skill."""
    configured = ((case.request, case.skill) for case in snapshot.settings.cases)
    return [*configured, *load_decisions(workspace)[0].cases.items()]


def load_suite(workspace: Workspace, snapshot: Snapshot, quoted: Iterable[Skill]) -> Suite:
    """The saved cases, the past requests, and the "when to use" lines of the `quoted` skills, in that order."""
    try:
        past, problem = [(request.text, request.skill) for request in workspace.host.transcripts.requests()], None
    except Unreadable as error:
        past, problem = [], str(error)
    own = [(line, skill.name) for skill in quoted for line in when_to_use(skill)]
    live = [skill for skill in snapshot.skills if skill.live]
    names = {key: skill.name for skill in live for key in (skill.folder.name, skill.path)}
    names |= {skill.name: skill.name for skill in live}
    requests: dict[tuple[str, str], Request] = {}
    for source, found in zip(RequestSource, (saved_cases(workspace, snapshot), past, own), strict=True):
        for text, skill in found:
            wanted = names.get(skill, skill)
            requests.setdefault((text, wanted), Request(text, wanted, source))
    return Suite(tuple(requests.values()), problem)
