"""Whether a memory file's cap may be changed."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import Intent, SetLimit
from trimtab.core.domain.memory import Resize
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import HasEditableCaps
from trimtab.core.hosts.protocol import Host

LARGEST_CAP = 2_000_000  # Trimtab could not read a memory file that grew much larger


def check_limit(intent: SetLimit, intents: Sequence[Intent], snapshot: Snapshot, host: Host) -> Iterator[str]:
    """Raises an objection, and yields warnings."""
    file = snapshot.file(intent.target)
    if file not in snapshot.memory:
        raise Refused(f"This kind of home has no {file.name}.")
    if sum(isinstance(other, SetLimit) for other in intents) > 1:
        raise Refused("Only one cap can be changed at a time.")
    if not 1 <= intent.chars <= LARGEST_CAP:
        raise Refused(f"A cap is a number of characters from 1 to {LARGEST_CAP:,}.")
    if file.budget.limit != intent.was:
        raise Outdated(f"The cap of {file.name} is {file.budget.limit:,} now, and no longer {intent.was:,}.")
    if intent.chars == intent.was:
        raise Refused(f"The cap of {file.name} is {intent.chars:,} already.")
    if not isinstance(host, HasEditableCaps):
        raise Refused(f"The cap is fixed in {host.title}, and no setting changes it.")
    yield from host.edit_cap(intent.target, intent.chars).warnings
    if file.chars and file.chars > intent.chars:
        effect = "The model will not get all of it" if file.budget.cuts else "The agent cannot add to it"
        over = file.chars - intent.chars
        yield f"{file.name} has {file.chars:,} characters, {over:,} over the new cap. {effect} until it is trimmed."
    if not file.enabled:
        yield f"{file.name} is not loaded, so its cap has no effect for now."


def under_new_cap(size: Resize, intents: Sequence[Intent]) -> Resize:
    """A file's size against the cap that it has once these are carried out."""
    caps = (intent.chars for intent in intents if isinstance(intent, SetLimit) and intent.target is size.file.target)
    budget = replace(size.file.budget, limit=next(caps, size.file.budget.limit))
    return replace(size, file=replace(size.file, budget=budget))
