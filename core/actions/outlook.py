"""What a set of items does to the size of each memory file."""

from collections.abc import Sequence

from msgspec import Struct

from trimtab.core.domain.memory import Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Deltas, Host


class Outlook(Struct, frozen=True):
    """Each item's effect, by its number, and each file's size once the selected items are applied."""

    deltas: dict[int, Deltas]
    after: dict[Target, int]


def outlook(host: Host, snapshot: Snapshot, items: Sequence[Item]) -> Outlook:
    """An item that is left out shows the effect that it would have."""
    acting = [item for item in items if item.acts]
    deltas: dict[int, Deltas] = {}
    for group in (items, acting) if any(not item.selected for item in items) else (items,):
        deltas |= zip((item.n for item in group), host.measure([item.intent for item in group], snapshot), strict=True)
    after = {
        f.target: (f.chars or 0) + sum(deltas[item.n].get(f.target, 0) for item in acting) for f in snapshot.memory
    }
    return Outlook(deltas, after)
