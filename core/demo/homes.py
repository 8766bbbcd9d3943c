"""A throwaway home to try things on."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from trimtab.core.changes.apply import apply
from trimtab.core.changes.proposal_store import new_proposal, save
from trimtab.core.demo import claude_code, hermes, openclaw
from trimtab.core.demo.shared_skills import write_folder_demo
from trimtab.core.domain.intents import RemoveEntry
from trimtab.core.domain.memory import Entry, Kind, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.history.last_look import note_look
from trimtab.core.history.recorder import record_versions
from trimtab.core.homes import KnownHome
from trimtab.core.hosts.protocol import Host
from trimtab.core.hosts.registry import KINDS, kind_for
from trimtab.core.hosts.shared.address import Address
from trimtab.core.trim.proposal import trim_items
from trimtab.core.workspace import Workspace

_OPERATOR = "you"
_WRITERS = {
    "hermes": hermes.write_demo,
    "openclaw": openclaw.write_demo,
    "claude-code": claude_code.write_demo,
    "folder": write_folder_demo,
}


def make_demo(folder: Path, now: datetime, host: str | None = None) -> Host:
    """Fill an empty folder with the demo home, a past trim, the agent's changes since, and a waiting proposal."""
    demo = _WRITERS[kind_for(host).NAME](folder, now)
    earlier = _on(demo.host, now - timedelta(days=9))
    for n, grow in enumerate(demo.growth or [lambda: None]):
        grow()
        record_versions(_on(demo.host, now - timedelta(days=30 - 5 * n)))
    reason = "Tells of one occasion and sets no lasting rule."
    items = [
        Item(n, RemoveEntry(Entry(Target.MEMORY, text)), Kind.DATED_EVENT.value, reason)
        for n, text in enumerate(demo.removed, 1)
    ]
    if items:
        apply(earlier, new_proposal(earlier, "trim", items))
    record_versions(earlier)
    note_look(_on(demo.host, now), now - timedelta(days=3))
    demo.carry_on()
    record_versions(lately := _on(demo.host, now - timedelta(days=2)))
    if trim := trim_items(lately, lately.snapshot(), [Target.USER]):
        save(lately, new_proposal(lately, "trim", trim))
    return demo.host


def _on(host: Host, day: datetime) -> Workspace:
    return Workspace(host, clock=lambda: day, approver=_OPERATOR)


def make_whole_demo(folder: Path, now: datetime, host: str | None = None) -> Host:
    """With other profiles beside it, where the demo has those."""
    made = make_demo(folder, now, host)
    if kind_for(host).NAME == "hermes":
        hermes.write_profiles(folder, now)
    return made


class Demos:
    """A demo of each host, made when it is first opened."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._hosts = folder, dict[str, Host]()

    def open(self, host: str | None, read_only: bool) -> Workspace:
        if (name := kind_for(host).NAME) not in self._hosts:
            self._hosts[name] = make_whole_demo(self._folder / name, datetime.now(UTC), name)
        return Workspace(self._hosts[name], read_only, approver=_OPERATOR)

    def homes(self) -> list[KnownHome]:
        hosts = (self.open(kind.NAME, True).host for kind in KINDS)
        return [
            KnownHome(Address(host.name, host.home, "demo", host.choice), partial(self.open, host.name))
            for host in hosts
        ]


@contextmanager
def demos() -> Iterator[Demos]:
    with TemporaryDirectory(prefix="trimtab-demo-") as folder:
        yield Demos(Path(folder).resolve())
