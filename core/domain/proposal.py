"""A proposal: numbered, indivisible items that the operator approves or leaves out."""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.conversations import Quote
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.intents import ClearRecord, Intent, KeepEntry, RecordPass


class Item(Struct, frozen=True):
    n: int
    intent: Intent
    kind: str
    reason: str
    selected: bool = True
    sources: tuple[Quote, ...] = ()

    @property
    def acts(self) -> bool:
        """Whether applying the proposal as it stands carries this item out."""
        return self.selected and not isinstance(self.intent, KeepEntry)


class Proposal(Struct, frozen=True):
    id: str
    source: str
    created: datetime
    items: tuple[Item, ...]
    override: str = ""  # the operator's reason for letting it past the scanner and the evidence

    @property
    def acting(self) -> tuple[Item, ...]:
        return tuple(item for item in self.items if item.acts)

    def only(self, numbers: Collection[int]) -> "Proposal":
        """The same proposal with just these items selected."""
        if unknown := sorted(set(numbers) - {item.n for item in self.items}):
            raise TrimtabError(f"Proposal {self.id} has no item {unknown[0]}. See `trimtab show {self.id}`.")
        if any(isinstance(item.intent, ClearRecord) for item in self.items):
            raise TrimtabError(f"{self.id} is one of the agent's own writes, which applies whole or not at all.")
        chosen = {*numbers, *(item.n for item in self.items if isinstance(item.intent, RecordPass))}
        return replace(self, items=tuple(replace(item, selected=item.n in chosen) for item in self.items))
