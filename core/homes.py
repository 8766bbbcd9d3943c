"""Every home at a glance. Looking writes nothing in any of them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from trimtab.core.attention import Need, Topic, needs, take_glance
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.memory import MemoryFile, Pressure
from trimtab.core.domain.skills import Guard
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.hosts.registry import find_homes, other_homes
from trimtab.core.hosts.shared.address import Address
from trimtab.core.hosts.shared.other_homes import OtherHomes
from trimtab.core.safety.occurrences import values_in
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace, open_workspace


class KnownHome(Struct, frozen=True):
    """A home, and how to open it: read-only or not."""

    address: Address
    open: Callable[[bool], Workspace]

    def leads_to(self, workspace: Workspace) -> bool:
        host = workspace.host
        return (self.address.host, self.address.home, self.address.choice) == (host.name, host.home, host.choice)


class HomeSummary(Struct, frozen=True):
    """`skills` is None if the home could not be opened."""

    known: KnownHome
    needs: list[Need]
    problems: list[Problem]
    memory: tuple[MemoryFile, ...] = ()
    skills: dict[str, int] | None = None
    shared: tuple[str, ...] = ()
    waiting: int = 0

    @property
    def fullest(self) -> MemoryFile | None:
        """Of those that the agent loads."""
        loaded = (file for file in self.memory if file.chars is not None and file.enabled)
        return max(loaded, key=lambda file: file.percent, default=None)


def known_homes(host: str | None = None, folder: Path | None = None) -> list[KnownHome]:
    """The homes in the folder, or else in every host's usual places."""
    try:
        found = find_homes(host, folder)
    except OSError as error:
        raise TrimtabError(f"Cannot open {error.filename}: {error.strerror}.") from error
    return [
        KnownHome(address, partial(open_workspace, address.home, address.host, address.choice)) for address in found
    ]


def profiles_beside(workspace: Workspace) -> list[KnownHome]:
    """This home and the other profiles of the same installation. Each opens with this one's clock and operator."""

    def opened(known: KnownHome, read_only: bool) -> Workspace:
        other = known.open(read_only)
        other.clock, other.approver, other.neighbours = workspace.clock, workspace.approver, workspace.neighbours
        return other

    found = known_homes(workspace.host.name, workspace.host.home)
    return [KnownHome(known.address, partial(opened, known)) for known in found]


def homes_around(workspace: Workspace) -> list[KnownHome]:
    """The usual homes, and those beside this one."""
    found = (*known_homes(), *profiles_beside(workspace))
    return list({(known.address.host, known.address.home, known.address.choice): known for known in found}.values())


def summarise_homes(found: Sequence[KnownHome]) -> list[HomeSummary]:
    """The worst first: by what is urgent, then by how full."""
    around = other_homes()

    def badness(home: HomeSummary) -> tuple[object, ...]:
        urgent = sum(need.urgent for need in home.needs)
        return home.skills is None, urgent, bool(home.needs), home.fullest.percent if home.fullest else 0

    return sorted((_summary(known, around) for known in found), key=badness, reverse=True)


def _summary(known: KnownHome, around: OtherHomes) -> HomeSummary:
    try:
        workspace = known.open(True)
        glance = take_glance(workspace, workspace.snapshot(around if workspace.neighbours else None))
    except (TrimtabError, OSError) as error:
        need, problem = (
            Need(True, f"Cannot be opened: {error}", Topic.PROBLEMS),
            Problem(str(known.address.home), str(error)),
        )
        return HomeSummary(known, [need], [problem])
    snapshot, problems = glance.snapshot, glance.problems
    broken = (Need(True, f"{problem.path}: {problem.message}", Topic.PROBLEMS) for problem in problems)
    found = needs(glance, *broken, *_in_memory(snapshot))
    shared = tuple(skill.name for skill in snapshot.skills if skill.live and Guard.SHARED in skill.guards)
    return HomeSummary(known, found, problems, snapshot.memory, snapshot.skill_counts(), shared, glance.held)


def _in_memory(snapshot: Snapshot) -> Iterator[Need]:
    """Planning a trim for every home would be slow, so this goes by the look of the files."""
    if secrets := len(values_in(entry.text for entry in snapshot.entries())):
        yield Need(True, f"{count(secrets, 'credential')} in memory", Topic.TRIM, grave=True)
    for file in snapshot.memory:
        if file.chars is not None and not file.unseen and file.pressure is not Pressure.FINE:
            over = file.pressure is Pressure.HARD
            yield Need(over, f"{file.name} is {file.pressure}", Topic.TRIM, grave=over)
