"""What a set of items does to the size of each memory file."""

from collections.abc import Sequence

from msgspec import Struct

from trimtab.core.domain.memory import Resize, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Host
from trimtab.core.memory.edits import MemoryEdits

Deltas = dict[Target, int]  # the characters that each memory file gains


class SizeForecast(Struct, frozen=True):
    """Each item's effect, by its number, and each file's size once the selected items are applied."""

    deltas: dict[int, Deltas]
    sizes: dict[Target, Resize]

    @property
    def after(self) -> dict[Target, int]:
        return {target: size.after for target, size in self.sizes.items()}


def forecast_sizes(host: Host, snapshot: Snapshot, items: Sequence[Item]) -> SizeForecast:
    """An item that is left out shows the effect that it would have."""
    acting = [item for item in items if item.acts]
    deltas: dict[int, Deltas] = {}
    for group in (items, acting) if any(not item.selected for item in items) else (items,):
        edits = MemoryEdits(snapshot, host.document)
        deltas |= zip((item.n for item in group), edits.apply_all([item.intent for item in group]), strict=True)
    return SizeForecast(deltas, {size.file.target: size for size in edits.sizes})
