"""Every home at a glance. Looking writes nothing in any of them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from trimtab.core.changes.decisions import load_decisions
from trimtab.core.changes.proposal_store import waiting_ids
from trimtab.core.curator.passes import due
from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.memory import MemoryFile, Pressure
from trimtab.core.domain.skills import Guard
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.history.alerts import headline, watch
from trimtab.core.history.events import AgentHistory
from trimtab.core.hosts.registry import find_homes, neighbourhood
from trimtab.core.hosts.shared.address import Address
from trimtab.core.hosts.shared.neighbours import Neighbourhood
from trimtab.core.safety.secrets import has_secret
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace, open_workspace


class KnownHome(Struct, frozen=True):
    """A home, and how to open it: read-only or not."""

    address: Address
    open: Callable[[bool], Workspace]

    def leads_to(self, workspace: Workspace) -> bool:
        host = workspace.host
        return (self.address.host, self.address.home, self.address.choice) == (host.name, host.home, host.choice)


class Concern(Struct, frozen=True):
    urgent: bool
    text: str


class HomeSummary(Struct, frozen=True):
    """`skills` is None if the home could not be opened."""

    door: KnownHome
    concerns: tuple[Concern, ...]
    problems: tuple[Problem, ...]
    memory: tuple[MemoryFile, ...] = ()
    skills: dict[str, int] | None = None
    shared: tuple[str, ...] = ()
    waiting: int = 0

    @property
    def fullest(self) -> MemoryFile | None:
        return max(
            (file for file in self.memory if file.chars is not None), key=lambda file: file.percent, default=None
        )


def known_homes(host: str | None = None, folder: Path | None = None) -> list[KnownHome]:
    """The homes in the folder, or else in every host's usual places."""
    try:
        found = find_homes(host, folder)
    except OSError as error:
        raise TrimtabError(f"Cannot open {error.filename}: {error.strerror}.") from error
    return [
        KnownHome(address, partial(open_workspace, address.home, address.host, address.choice)) for address in found
    ]


def homes_around(workspace: Workspace) -> list[KnownHome]:
    """The usual homes, and those beside this one."""
    found = (*known_homes(workspace.host.name, workspace.host.home), *known_homes())
    return list({(door.address.host, door.address.home, door.address.choice): door for door in found}.values())


def summarise_homes(found: Sequence[KnownHome]) -> list[HomeSummary]:
    """The worst first: by what is urgent, then by how full."""
    around = neighbourhood()

    def badness(home: HomeSummary) -> tuple[object, ...]:
        urgent = sum(concern.urgent for concern in home.concerns)
        return home.skills is None, urgent, bool(home.concerns), home.fullest.percent if home.fullest else 0

    return sorted((_glance(door, around) for door in found), key=badness, reverse=True)


def _glance(door: KnownHome, around: Neighbourhood) -> HomeSummary:
    try:
        workspace = door.open(True)
        snapshot, history = workspace.snapshot(around if workspace.neighbours else None), workspace.history()
        problems, waiting = (
            workspace.problems(snapshot, history),
            len(waiting_ids(workspace)) + len(workspace.staged()),
        )
        dismissed = load_decisions(workspace)[0].dismissed
        alarms = [
            alert.finding for alert in watch(workspace, snapshot, AgentHistory(workspace).events, history.changes)
        ]
    except (TrimtabError, OSError) as error:
        return HomeSummary(
            door, (Concern(True, f"Cannot be opened: {error}"),), (Problem(str(door.address.home), str(error)),)
        )
    concerns = [
        *(Concern(True, f"{problem.path}: {problem.message}") for problem in problems),
        *_in_memory(snapshot),
        *(Concern(True, headline(finding)) for finding in alarms if finding.id not in dismissed),
        *[Concern(False, f"{waiting:,} waiting in the inbox")] * bool(waiting),
        *_in_skills(snapshot),
    ]
    shared = tuple(skill.name for skill in snapshot.skills if skill.live and Guard.SHARED in skill.guards)
    ranked = tuple(sorted(concerns, key=lambda concern: not concern.urgent))
    return HomeSummary(door, ranked, tuple(problems), snapshot.memory, snapshot.skill_counts(), shared, waiting)


def _in_memory(snapshot: Snapshot) -> Iterator[Concern]:
    if secrets := sum(has_secret(entry.text) for entry in snapshot.entries()):
        yield Concern(True, f"{count(secrets, 'credential')} in memory")
    for file in (file for file in snapshot.memory if file.chars is not None):
        if file.unseen:
            yield Concern(True, f"The model never sees {file.unseen_words} of {file.name}")
        elif file.pressure is not Pressure.FINE:
            yield Concern(file.pressure is Pressure.HARD, f"{file.name} is {file.pressure}")
        if file.strays:
            yield Concern(False, f"{file.name}: {file.strays}")


def _in_skills(snapshot: Snapshot) -> Iterator[Concern]:
    if snapshot.index_remark:
        yield Concern(False, f"The skills index is over its budget: {snapshot.index_remark}")
    if snapshot.curator.pause is not Pause.ALL and (changes := due(snapshot)):
        yield Concern(False, f"{count(len(changes), 'skill')} due for a curator pass")
