"""How far a trim leaves a file from its target, and what would close the gap."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from msgspec import Struct

from trimtab.core.changes.forecast import SizeForecast
from trimtab.core.changes.gate.limits import check_limit
from trimtab.core.changes.proposal_store import numbered
from trimtab.core.domain.intents import EntryIntent, SetLimit
from trimtab.core.domain.memory import MemoryFile, Resize, Target
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Host
from trimtab.core.memory.edits import MemoryEdits
from trimtab.core.text.words import count
from trimtab.core.trim.edits import is_left_out
from trimtab.core.trim.fit import chars_over, is_needed_every_turn, lines_over
from trimtab.core.workspace import Workspace

_NAMED = 3

Savings = Callable[[Sequence[Item]], int]  # what a group of items would free


class Shortfall(Struct, frozen=True):
    file: MemoryFile
    words: str  # a sentence that says by how much the file misses its target
    fitted: bool = False  # whether a target was asked for
    next_cuts: tuple[tuple[int, int], ...] = ()  # the unselected items that save most: the number and saving of each
    limit: int | None = None  # the cap under which the file would meet that target
    in_lines: bool = False  # whether it is lines that are over, and that the cuts are measured in
    over: str = ""  # by how much a target is missed, such as "272 chars"


def shortfalls(
    host: Host, snapshot: Snapshot, items: Sequence[Item], forecast: SizeForecast, percent: int | None
) -> Iterator[Shortfall]:
    """With no `percent`, the target is each file's soft cap."""
    shown = {item.intent.entry.target for item in items if isinstance(item.intent, EntryIntent)}
    for size in (size for size in forecast.sizes.values() if size.file.target in shown):
        file, (budget, _, after) = size.file, size.gauge
        if percent is None:
            over = count(after - budget.soft_limit, budget.unit[:-1])
            words = f"{file.name} would still be {over} over its recommended size of {budget.soft_limit:,}."
            yield from [Shortfall(file, words)] if after > budget.soft_limit and file.enabled else ()
        elif (lines := lines_over(size, percent)) or chars_over(size, percent):
            over = count(lines, "line") if lines else count(chars_over(size, percent), "char")
            words = f"{file.name} would still be {over} over the target of {percent}%."
            limit = None if lines else -(-size.after // percent) * 100
            measure = partial(_lines_saved, host, snapshot, items) if lines else partial(_chars_saved, forecast)
            cuts = _harmless_cuts(items, snapshot, partial(measure, size))
            yield Shortfall(file, words, True, cuts, limit, bool(lines), over)


def _harmless_cuts(items: Sequence[Item], snapshot: Snapshot, savings: Savings) -> tuple[tuple[int, int], ...]:
    groups: dict[int, list[Item]] = {}
    for item in (item for item in items if not item.selected and not is_left_out(item)):
        groups.setdefault(item.group or item.n, []).append(item)

    def is_needed(n: int) -> bool:
        intents = [item.intent for item in groups[n] if isinstance(item.intent, EntryIntent)]
        return bool(intents) and is_needed_every_turn(intents, snapshot)

    ranked = sorted(((n, savings(group)) for n, group in groups.items()), key=lambda cut: -cut[1])
    return tuple(islice(((n, saved) for n, saved in ranked if saved > 0 and not is_needed(n)), _NAMED))


def _chars_saved(forecast: SizeForecast, size: Resize, group: Sequence[Item]) -> int:
    return -sum(forecast.deltas[item.n].get(size.file.target, 0) for item in group)


def _lines_saved(host: Host, snapshot: Snapshot, items: Sequence[Item], size: Resize, group: Sequence[Item]) -> int:
    """Count the lines that a group saves on top of what is selected, since moves can share a link."""
    memory = MemoryEdits(snapshot, host.document)
    memory.carry_out([item.intent for item in items if item.acts or item in group])
    return size.lines - memory.documents[size.file.target].lines


def propose_limit(workspace: Workspace, snapshot: Snapshot, target: Target, chars: int) -> Proposal:
    """Raises Refused, with the reason, if the cap cannot be changed to this or is this already."""
    file = snapshot.file(target)
    intent = SetLimit(target, file.budget.limit, chars)
    list(check_limit(intent, [intent], snapshot, workspace.host))  # the preview shows the warnings
    reason = f"{'Raise' if chars > intent.was else 'Lower'} the cap of {file.name} from {intent.was:,} to {chars:,}"
    return numbered(workspace, "limit", [(intent, "limit", reason)])
