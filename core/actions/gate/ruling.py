"""Put a proposal's items through the gate."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from trimtab.core.actions.gate.entries import EntryGate
from trimtab.core.actions.gate.skills import SkillGate
from trimtab.core.domain.errors import Outdated, TrimtabError
from trimtab.core.domain.intents import Intent, RepairMemory, SkillIntent
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Host


class Objection(Struct, frozen=True):
    """Why a proposal cannot be applied. `n` is the item at fault, if it is one item."""

    n: int | None
    message: str
    outdated: bool = False

    def __str__(self) -> str:
        return f"Item {self.n}: {self.message}" if self.n else self.message


class Ruling(Struct, frozen=True):
    objections: tuple[Objection, ...]
    warnings: tuple[str, ...]


def rule_on(items: Sequence[Item], snapshot: Snapshot, host: Host) -> Ruling:
    """Judge the items that are about to be carried out together."""
    intents = [item.intent for item in items]
    entries, skills = EntryGate(intents, snapshot, host), SkillGate(snapshot)
    objections: list[Objection] = []
    warnings: list[str] = []
    for item in items:
        intent = item.intent
        number = item.n if len(items) > 1 or not isinstance(intent, SkillIntent) else None
        try:
            found = skills.check(intent) if isinstance(intent, SkillIntent) else entries.check(intent)
            warnings += [str(Objection(number, warning)) for warning in found]
        except TrimtabError as error:
            objections.append(Objection(number, str(error), isinstance(error, Outdated)))
    return Ruling(tuple(objections or _capacity(intents, snapshot, host)), tuple(warnings))


def _capacity(intents: Sequence[Intent], snapshot: Snapshot, host: Host) -> Iterator[Objection]:
    """A file may shrink while staying over its cap, but not grow past it. A repair is always allowed."""
    deltas = host.measure([intent for intent in intents if not isinstance(intent, RepairMemory)], snapshot)
    for file in snapshot.memory:
        growth = sum(delta.get(file.target, 0) for delta in deltas)
        if growth > 0 and (over := (file.chars or 0) + growth - file.budget.limit) > 0:
            yield Objection(
                None, f"{file.name} would grow to {over:,} over its cap of {file.budget.limit:,}. Free that much first."
            )
