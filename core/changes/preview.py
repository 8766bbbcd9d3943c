"""What applying a proposal would do."""

from datetime import datetime

from msgspec import Struct

from trimtab.core.changes.differences import Difference
from trimtab.core.changes.gate.objections import Objection
from trimtab.core.changes.index_change import IndexChange
from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.evidence import Evidence
from trimtab.core.domain.findings import Finding
from trimtab.core.domain.memory import Resize, Target
from trimtab.core.domain.proposal import Item


class Preview(Struct, frozen=True):
    """What applying a proposal now would do, or why it cannot be applied."""

    summary: str
    objections: tuple[Objection, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    sizes: tuple[Resize, ...] = ()
    files: tuple[Difference, ...] = ()
    items: tuple[Item, ...] = ()  # those that act
    overflow: dict[Target, int] = {}
    findings: tuple[Finding, ...] = ()
    evidence: Evidence | None = None
    overridden: tuple[str, ...] = ()
    parts: tuple["Preview", ...] = ()  # if it is of several proposals
    for_agent: str = ""  # the change in words, if only the agent may make it
    index: IndexChange | None = None
    conversations: tuple[str, ...] = ()  # the live ones that have loaded a skill which it alters
    waits_until: datetime | None = None  # at the latest, if an approval would wait for those to end

    @property
    def status(self) -> str:
        if any(objection.outdated for objection in self.objections):
            return "outdated"
        return "blocked" if self.objections else "ready"

    @property
    def overridable(self) -> bool:
        return bool(self.objections) and all(objection.overridable for objection in self.objections)

    @property
    def lacks_only_room(self) -> bool:
        return bool(self.overflow) and len(self.objections) == len(self.overflow)

    def refusal(self) -> Refused:
        message = "\n".join(map(str, self.objections)) + (f"\n\n{self.for_agent}" if self.for_agent else "")
        return (
            Outdated(f"Outdated, so nothing was changed. {message}") if self.status == "outdated" else Refused(message)
        )
