"""A proposal: numbered, indivisible items that the operator approves or leaves out."""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.conversations import Quote
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.evidence import Evidence
from trimtab.core.domain.intents import (
    ClearRecord,
    Intent,
    KeepEntry,
    RecordPass,
    RestoreEntry,
    RevertFiles,
    UndoChange,
)


class Item(Struct, frozen=True):
    """Items with the same `group` apply together or not at all. It is the number of the first of them."""

    n: int
    intent: Intent
    kind: str
    reason: str
    selected: bool = True
    sources: tuple[Quote, ...] = ()
    group: int | None = None
    drops: tuple[str, ...] = ()  # the facts that it gives up
    evidence: str = ""  # the words or the date that bear its reason out

    @property
    def goes_back(self) -> bool:
        return isinstance(self.intent, UndoChange | RevertFiles | RestoreEntry)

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
    skipped: tuple[str, ...] = ()  # why each skill that was asked for, and is not eligible, has no item
    trial: Evidence | None = None  # a model's picks before and after the items that are selected
    trial_basis: str = ""  # a digest of what it picked from, so that a trial that is out of date is not used

    @property
    def acting(self) -> tuple[Item, ...]:
        return tuple(item for item in self.items if item.acts)

    @property
    def goes_back(self) -> bool:
        """Whether it only brings back what was there before."""
        return all(item.goes_back for item in self.acting)

    @property
    def broken_group(self) -> str | None:
        """Says which items belong together, if only some of them are selected."""
        chosen = {item.group for item in self.items if item.acts}
        group = next((item.group for item in self.items if item.group in chosen - {None} and not item.selected), None)
        numbers = ",".join(str(item.n) for item in self.items if item.group == group)
        return f"Items {numbers} are one change, which applies whole or not at all." if group else None

    def only(self, numbers: Collection[int]) -> "Proposal":
        """The same proposal with just these items selected."""
        if unknown := sorted(set(numbers) - {item.n for item in self.items}):
            raise TrimtabError(f"Proposal {self.id} has no item {unknown[0]}. See `trimtab show {self.id}`.")
        if any(isinstance(item.intent, ClearRecord) for item in self.items):
            raise TrimtabError(f"{self.id} is one of the agent's own writes, which applies whole or not at all.")
        chosen = {*numbers, *(item.n for item in self.items if isinstance(item.intent, RecordPass))}
        narrowed = replace(self, items=tuple(replace(item, selected=item.n in chosen) for item in self.items))
        if narrowed.broken_group:
            raise TrimtabError(narrowed.broken_group)
        return narrowed if narrowed.acting == self.acting else replace(narrowed, trial=None)
