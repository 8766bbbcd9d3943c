"""An open home: its host, Trimtab's state in it, and the clock."""

import getpass
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.errors import Busy, Refused, TrimtabError, Unreadable
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Problem, Snapshot, Update
from trimtab.core.domain.staged import Staged
from trimtab.core.domain.steps import Step
from trimtab.core.hosts.capabilities import HasCurator, HasEditableConfig, StagesWrites, SuggestsSettings
from trimtab.core.hosts.protocol import Host
from trimtab.core.hosts.registry import open_home, other_homes
from trimtab.core.hosts.shared.frontmatter_cache import HeaderCache
from trimtab.core.hosts.shared.other_homes import OtherHomes
from trimtab.core.journal.disk import Disk, holding
from trimtab.core.journal.log import History, Log
from trimtab.core.journal.state import StateFolder
from trimtab.core.journal.transaction import recover
from trimtab.core.journal.versions import Versions
from trimtab.core.safety.secrets import has_secret
from trimtab.core.settings_file import settings_in
from trimtab.core.text.cache import Cache
from trimtab.core.text.files import digest, read_bytes

if TYPE_CHECKING:
    from trimtab.core.hosts.shared.config_file import ConfigFile

LOCK_TIMEOUT = 10.0

_RECOVERED = {
    Outcome.APPLIED: "had been written in full, and is now recorded as applied",
    Outcome.ROLLED_BACK: "has been rolled back",
    Outcome.NEEDS_ATTENTION: "needs attention: its files have been written to since. Both versions are kept",
}
_UNHOOKED = {
    False: "the hook is not set up, with consent, for the agent's terminal. See `trimtab hook --print-config`",
    None: "Trimtab has no hook for this agent's terminal",
}


class Workspace:
    def __init__(
        self,
        host: Host,
        read_only: bool = False,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        lock_timeout: float = LOCK_TIMEOUT,
        approver: str | None = None,
        neighbours: Callable[[], OtherHomes] | None = None,
    ) -> None:
        self.host = host
        self.read_only = read_only
        self.clock = clock
        self.neighbours = neighbours
        self.state_label = host.places.spelled(host.layout.state_folder)
        self.lock_timeout = lock_timeout
        self.state = StateFolder(Disk(host.places), host.layout.state_folder, has_secret, read_only)
        self.log = Log(self.state)
        self.versions = Versions(self.state)
        self.cache = Cache(host.home, read_only)
        self._headers: HeaderCache | None = None
        self.approver = approver or os.environ.get("SUDO_USER") or _login_name()

    def snapshot(self, around: OtherHomes | None = None, update: Update | None = None) -> Snapshot:
        """With no `neighbours`, as in a demo, no home is looked at but those in this one's folder.

        An `update` makes it quick, but leaves the ageing of unchanged skills as it was worked out earlier.
        """
        self.state.check_home()
        settings, problems = self.read_settings()
        self._headers = self._headers or HeaderCache(self.cache)
        snapshot = self.host.read(settings, self.clock(), around or (self.neighbours or OtherHomes)(), update)
        if update is None:
            self._headers.keep(f"{skill.key}/{SKILL_FILE}" for skill in snapshot.skills)
        if settings.policies.sandbox_scripts and not snapshot.terminal_hooked:
            cause = _UNHOOKED[snapshot.terminal_hooked]
            problems.append(Problem(f"{self.state_label}/config.yaml", f"`sandbox_scripts` is not enforced: {cause}"))
        return replace(snapshot, problems=(*snapshot.problems, *problems))

    def settings(self) -> Settings:
        return self.read_settings()[0]

    def blob(self, name: str) -> bytes:
        """Out of Trimtab's copies, or else the host's."""
        try:
            return self.state.blob(name)
        except Unreadable:
            data = self.host.curator_history().blob(name) if isinstance(self.host, HasCurator) else None
            if data is None or digest(data) != name:
                raise
            return data

    def staged(self) -> list[Staged]:
        """The agent's writes that its host holds for approval, oldest first."""
        return self.host.staged() if isinstance(self.host, StagesWrites) else []

    def config_file(self, path: str) -> "ConfigFile | None":
        """The host's config at this stored path. It holds keys, so it is never shown or scanned whole."""
        return self.host.config_file(path) if isinstance(self.host, HasEditableConfig) else None

    def history(self) -> History:
        """For showing. Whatever writes must read the log itself, and so stops if that fails."""
        try:
            return self.log.read()
        except Unreadable as error:
            return History((), (Problem(error.path, error.cause),))

    def out_of_reach(self) -> list[Problem]:
        """Why Trimtab's own records cannot be read, as by another user, if they cannot."""
        try:
            read_bytes(self.state.path / "format")
            self.log.read()
        except Unreadable as error:
            lacking = f"{error.cause}. What Trimtab has stored is left out, and nothing can be changed"
            return [Problem(self.host.places.spelled(error.path), lacking)]
        return []

    def problems(self, snapshot: Snapshot, history: History) -> list[Problem]:
        """Everything that is wrong with the home's files or with Trimtab's."""
        journal = f"{self.state_label}/journal.jsonl"
        unsettled = [
            Problem(journal, f"change {change.id}: {change.outcome}. See `trimtab show {change.id}`")
            for change in history.changes
            if change.outcome in (Outcome.UNFINISHED, Outcome.NEEDS_ATTENTION)
        ]
        return [*snapshot.problems, *(Problem(journal, problem.message) for problem in history.problems), *unsettled]

    def writing(self) -> AbstractContextManager[None]:
        """Hold Trimtab's lock."""
        return self.state.writing(self.lock_timeout)

    @contextmanager
    def alone(self, job: str, otherwise: str, patience: float = 0) -> Iterator[None]:
        """Be the only one doing this job on the home. Raises Busy, saying `otherwise`, if another is."""
        path = self.state.path / f"{job}.lock"
        if self.read_only or not path.exists():
            with self.writing():
                pass  # it makes the folder, or says why not
        with ExitStack() as held:
            try:
                held.enter_context(holding(self.state.disk, [path], patience))
            except Refused as error:
                raise Busy(otherwise) from error
            yield

    @contextmanager
    def agent_locked(self, steps: Sequence[Step]) -> Iterator[set[Path]]:
        """Inside `writing`, hold the agent's locks too: its general ones, and those for these steps."""
        locks = self.host.locks(steps)
        with holding(self.state.disk, locks, self.lock_timeout):
            yield set(locks)

    def recover(self) -> list[str]:
        """Settle what a crash interrupted, unless read-only. Returns what to tell the operator."""
        if self.read_only or not self.history().unfinished:
            return []
        with self.writing():
            return [_told(change) for change in self.settle()]

    def recover_on_opening(self) -> list[str]:
        """A failure is one more thing to tell: the home can still be looked at."""
        try:
            return self.recover()
        except TrimtabError as error:
            return [f"An interrupted change could not be finished or rolled back. {error}"]

    def settle(self) -> list[Change]:
        """Likewise, for a caller that is inside `writing`."""
        if not (unfinished := self.log.read().unfinished):
            return []
        with self.agent_locked([step for change in unfinished for step in change.steps]):
            return recover(self.state)

    def settings_as_written(self) -> Settings:
        """Raises Unreadable, where `settings` falls back on the defaults."""
        defaults = self.host.defaults() if isinstance(self.host, SuggestsSettings) else {}
        return settings_in(self.state.path / "config.yaml", defaults)

    def read_settings(self) -> tuple[Settings, list[Problem]]:
        try:
            return self.settings_as_written(), []
        except Unreadable as error:
            return Settings(), [Problem(f"{self.state_label}/config.yaml", f"{error.cause}; using the defaults")]


def open_workspace(
    home: Path | None = None, host: str | None = None, profile: str | None = None, read_only: bool = False
) -> Workspace:
    """Open the given home, or the host's default one. Call `recover` before relying on what it holds."""
    try:
        workspace = Workspace(open_home(host, home, profile), read_only, neighbours=other_homes)
    except OSError as error:
        raise TrimtabError(f"Cannot open {error.filename}: {error.strerror}.") from error
    if not workspace.out_of_reach():  # a write checks it again
        workspace.state.check_format()
    return workspace


def _told(change: Change) -> str:
    return f"Change {change.id} was interrupted and {_RECOVERED[change.outcome]}. See `trimtab show {change.id}`."


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a user who has no name
        return f"user {os.getuid()}"
