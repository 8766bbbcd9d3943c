"""A throwaway home to try things on."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from trimtab.core.actions.applying import apply
from trimtab.core.actions.inbox import new_proposal, save
from trimtab.core.actions.record.looking import look
from trimtab.core.actions.trimming import trim_items
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.intents import RemoveEntry
from trimtab.core.domain.memory import Entry, Kind, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.hosts.protocol import Host
from trimtab.core.hosts.registry import kind_for

_OPERATOR = "you"


def make_demo(folder: Path, now: datetime, host: str | None = None) -> Host:
    """Fill an empty folder with the demo home, a past trim, the agent's changes since, and a waiting proposal."""
    demo = kind_for(host).build_demo(folder, now)
    earlier = Workspace(demo.host, clock=lambda: now - timedelta(days=9), approver=_OPERATOR)
    look(Workspace(demo.host, clock=lambda: now - timedelta(days=30)))
    reason = "Tells of one occasion and sets no lasting rule."
    items = [
        Item(n, RemoveEntry(Entry(Target.MEMORY, text)), Kind.DATED_EVENT.value, reason)
        for n, text in enumerate(demo.removed, 1)
    ]
    apply(earlier, new_proposal(earlier, "trim", items))
    look(earlier)
    demo.carry_on()
    look(lately := Workspace(demo.host, clock=lambda: now - timedelta(days=2)))
    save(lately, new_proposal(lately, "trim", trim_items(lately, lately.snapshot(), [Target.USER])))
    return demo.host


@contextmanager
def demo_workspace(host: str | None = None, read_only: bool = False) -> Iterator[Workspace]:
    with TemporaryDirectory(prefix="trimtab-demo-") as folder:
        yield Workspace(make_demo(Path(folder), datetime.now(UTC), host), read_only, approver=_OPERATOR)
