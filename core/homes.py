"""Every home at a glance. Looking writes nothing in any of them."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.attention import Need, Topic, needs, take_glance
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.memory import MemoryFile
from trimtab.core.domain.skills import Guard
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.hosts.registry import find_homes, other_homes
from trimtab.core.hosts.shared.address import Address
from trimtab.core.hosts.shared.other_homes import OtherHomes
from trimtab.core.safety.occurrences import values_in
from trimtab.core.text.cache import revision_of
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace, open_workspace

_FRESH = 60  # seconds


class KnownHome(Struct, frozen=True):
    """A home, and how to open it: read-only or not."""

    address: Address
    open: Callable[[bool], Workspace]

    @property
    def key(self) -> tuple[object, ...]:
        return self.address.host, self.address.home, self.address.choice

    def leads_to(self, workspace: Workspace) -> bool:
        return self.key == key_of(workspace)


def key_of(workspace: Workspace) -> tuple[object, ...]:
    return workspace.host.name, workspace.host.home, workspace.host.choice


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
    return list({known.key: known for known in found}.values())


class Summaries:
    """Each home's summary, made again only once its memory or its transcripts have changed, or it has grown old."""

    def __init__(self) -> None:
        self._made: dict[tuple[object, ...], _Made] = {}

    def expire(self) -> None:
        self._made = {key: replace(made, revision=None) for key, made in self._made.items()}

    def latest(self, key: tuple[object, ...]) -> HomeSummary | None:
        return made.summary if (made := self._made.get(key)) else None

    def current(self, known: KnownHome, around: OtherHomes | None = None) -> HomeSummary:
        made = self._made.get(known.key)
        try:
            workspace = (made and made.workspace) or known.open(True)
            revision = _revision(workspace)
            if made and made.revision == revision and time.monotonic() < made.at + _FRESH:
                return made.summary
            summary = _summary(known, workspace, around or other_homes())
        except (TrimtabError, OSError) as error:
            workspace, revision, problem = None, None, Problem(str(known.address.home), str(error))
            summary = HomeSummary(known, [Need(True, f"Cannot be opened: {error}", Topic.PROBLEMS)], [problem])
        self._made[known.key] = _Made(workspace, revision, time.monotonic(), summary)
        return summary

    def worst_first(self, found: Sequence[KnownHome]) -> list[HomeSummary]:
        """By what is urgent, then by how full."""
        around = other_homes()

        def badness(home: HomeSummary) -> tuple[object, ...]:
            urgent = sum(need.urgent for need in home.needs)
            return home.skills is None, urgent, bool(home.needs), home.fullest.percent if home.fullest else 0

        return sorted((self.current(known, around) for known in found), key=badness, reverse=True)


class _Made(Struct, frozen=True):
    workspace: Workspace | None
    revision: object
    at: float
    summary: HomeSummary


def summarise_homes(found: Sequence[KnownHome]) -> list[HomeSummary]:
    return Summaries().worst_first(found)


def _revision(workspace: Workspace) -> object:
    host, found = workspace.host, list[object]()
    for path in (*map(host.places.locate, host.layout.memory_paths), host.home, workspace.state.path):
        with suppress(OSError):
            found.append(revision_of(path.stat()))
    return found, host.transcripts.revision()


def _summary(known: KnownHome, workspace: Workspace, around: OtherHomes) -> HomeSummary:
    glance = take_glance(workspace, workspace.snapshot(around if workspace.neighbours else None))
    snapshot, problems = glance.snapshot, glance.problems
    broken = (Need(True, f"{problem.path}: {problem.message}", Topic.PROBLEMS) for problem in problems)
    found = needs(glance, *broken, *_credentials(snapshot))
    shared = tuple(skill.name for skill in snapshot.skills if skill.live and Guard.SHARED in skill.guards)
    return HomeSummary(known, found, problems, snapshot.memory, snapshot.skill_counts(), shared, glance.held)


def _credentials(snapshot: Snapshot) -> Iterator[Need]:
    """Planning a trim for every home would be slow, so this goes by the look of the entries."""
    if secrets := len(values_in(entry.text for entry in snapshot.entries())):
        yield Need(True, f"{count(secrets, 'credential')} in memory", Topic.TRIM, grave=True)
