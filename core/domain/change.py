"""A change: an approved proposal, and the steps that carried it out. It is stored, so part of the state format."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from trimtab.core.domain.intents import UndoChange
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.steps import Step


class Outcome(StrEnum):
    UNFINISHED = "unfinished"
    APPLIED = "applied"
    ROLLED_BACK = "rolled back"
    NEEDS_ATTENTION = "needs attention"
    DISMISSED = "dismissed"  # it needed attention, and the operator left its files as they were
    UNDONE = "undone"


class Change(Struct, frozen=True):
    id: str
    at: datetime
    source: str
    summary: str
    items: tuple[Item, ...]
    steps: tuple[Step, ...]
    notes: tuple[str, ...] = ()
    outcome: Outcome = Outcome.UNFINISHED
    approver: str = ""
    override: str = ""  # why the operator let it through, in spite of
    overridden: tuple[str, ...] = ()  # these objections

    @property
    def undoes(self) -> str | None:
        return next((item.intent.change for item in self.items if isinstance(item.intent, UndoChange)), None)

    @property
    def in_effect(self) -> bool:
        return self.outcome in (Outcome.APPLIED, Outcome.NEEDS_ATTENTION, Outcome.DISMISSED)
