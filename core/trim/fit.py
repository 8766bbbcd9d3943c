"""Choose the edits that bring each file down to a share of its cap, the cheapest loss first, and stop there."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence, Set

from msgspec.structs import replace

from trimtab.core.domain.intents import EntryIntent, Intent
from trimtab.core.domain.memory import Entry, Kind, Resize, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory.cues import WHO_THE_USER_IS
from trimtab.core.memory.edits import MemoryEdits
from trimtab.core.memory.formats import Opener
from trimtab.core.memory.kinds import matching_rule
from trimtab.core.trim import moves
from trimtab.core.trim.edits import Cost, Edit, disjoint, entries_of, facts_of
from trimtab.core.trim.planner import TrimPlan

USUAL_PERCENT = 70
_TOGETHER = 3  # entries of one project that move as one, so that a large project does not overshoot the target
_OFFERED = 4
_RECONSIDERED = 40  # chosen edits that are tried again. Each takes a pass over the file

Excess = Callable[[Resize], int]  # how far a file is from where it should be


def chars_over(size: Resize, percent: int) -> int:
    return max(size.after - size.file.budget.limit * percent // 100, 0)


def lines_over(size: Resize, percent: int) -> int:
    return max(size.lines - size.file.line_budget.limit * percent // 100, 0) if size.file.line_budget else 0


def above(percent: int) -> Excess:
    """Measure how far a file is above this share of its cap. A line counts for its share of the cap in characters."""

    def excess(size: Resize) -> int:
        per_line = size.file.budget.limit // size.file.line_budget.limit if size.file.line_budget else 0
        return chars_over(size, percent) + lines_over(size, percent) * per_line

    return excess


def possible_moves(plan: TrimPlan, snapshot: Snapshot, free: Callable[[Entry], bool], careful: bool) -> Iterator[Edit]:
    """Offer a move for each project, then for each other entry. No entry is in two moves."""
    entries = list(filter(free, plan.movable))
    taken = set[Entry]()
    for note, group in moves.projects(entries, snapshot).items():
        if (edit := moves.to_a_note(group, snapshot, careful, note)) and plan.allows(edit):
            taken.update(edit.entries)
            for start in range(0, len(edit.intents), _TOGETHER):
                yield replace(edit, intents=edit.intents[start : start + _TOGETHER])
    for entry in (entry for entry in entries if entry not in taken):
        if (edit := moves.to_a_note([entry], snapshot, careful)) and plan.allows(edit):
            yield replace(edit, kind=rule.kind if (rule := matching_rule(entry.text)) else Kind.ENVIRONMENT)


def is_needed_every_turn(intents: Sequence[EntryIntent], snapshot: Snapshot) -> bool:
    """Whether these take out a rule, or cut into who the user is. The agent would not think to look up either."""
    of_the_user = (intent.entry.text for intent in intents if intent.entry.target is Target.USER)
    return any(map(WHO_THE_USER_IS.search, of_the_user)) or bool(facts_of(intents, snapshot).rules_gone)


def next_cuts(plan: TrimPlan, snapshot: Snapshot, taken: Set[Entry], short: Set[Target]) -> list[Edit]:
    """The few largest moves that take nothing which reads as a rule, to offer where a file misses its target."""
    offers = [
        replace(edit, reason="Moving this would free more than most. Select it if the agent rarely needs it.")
        for edit in possible_moves(plan, snapshot, lambda entry: entry not in taken and entry.target in short, False)
        if not is_needed_every_turn(edit.intents, snapshot)
    ]
    return sorted(offers, key=lambda edit: -edit.saving)[:_OFFERED]


def _rank(edit: Edit) -> tuple[Cost, bool]:
    """Of two moves, that of an entry which looks like detail comes first."""
    return edit.cost, edit.kind is Kind.ENVIRONMENT


def _apply_order(intent: Intent) -> int:
    """Items are applied file by file, which decides the file that gets a pointer."""
    return list(Target).index(intent.entry.target) if isinstance(intent, EntryIntent) else len(Target)


class Fitter:
    """Chooses edits until no excess is left. `given` are the intents that will be applied whatever it chooses."""

    def __init__(self, snapshot: Snapshot, opener: Opener, given: Sequence[Intent], excess: Excess) -> None:
        self._snapshot, self._opener, self._given, self._excess = snapshot, opener, given, excess

    def choose(self, offered: Sequence[Edit]) -> list[Edit]:
        """Facts are dropped only where putting them in a note would miss the target, and dropping them meets it."""
        chosen: list[Edit] = []
        for file in self._snapshot.memory * 2:  # what leaves one file can add to the other, so each gets a second turn
            taken = entries_of(chosen)
            usable = (edit for edit in offered if edit.cost < Cost.UNSURE and taken.isdisjoint(edit.entries))
            own = [edit for edit in usable if any(entry.target is file.target for entry in edit.entries)]
            gentle = [edit.gentler or edit for edit in own if edit.gentler or edit.cost is not Cost.DROPPED]
            best = self._fewest(file.target, chosen, gentle)
            if self._excess_after(file.target, [*chosen, *best]):
                harsher = self._fewest(file.target, chosen, own)
                best = best if self._excess_after(file.target, [*chosen, *harsher]) else harsher
            chosen += best
        return chosen

    def still_over(self, chosen: Sequence[Edit]) -> set[Target]:
        return {file.target for file in self._snapshot.memory if self._excess_after(file.target, chosen)}

    def _fewest(self, target: Target, chosen: Sequence[Edit], offered: Sequence[Edit]) -> list[Edit]:
        ranked = list(disjoint(sorted(offered, key=lambda edit: (_rank(edit), -edit.saving))))

        def excess_with(picks: Sequence[Edit]) -> int:
            return self._excess_after(target, [*chosen, *picks])

        needed = bisect_left(range(len(ranked)), True, key=lambda n: not excess_with(ranked[:n]))
        picks = ranked[:needed]
        for edit in ranked[needed:][::-1][:_RECONSIDERED] if picks else ():  # a smaller last edit may do as well
            if _rank(edit) == _rank(picks[-1]) and not excess_with([*picks[:-1], edit]):
                picks[-1] = edit
                break
        reached = excess_with(picks)
        for edit in picks[::-1][:_RECONSIDERED]:
            rest = [pick for pick in picks if pick is not edit]
            if (over := excess_with(rest)) <= reached:
                picks, reached = rest, over
        return picks if reached < excess_with([]) else []

    def _excess_after(self, target: Target, edits: Sequence[Edit]) -> int:
        memory = MemoryEdits(self._snapshot, self._opener)
        intents = [intent for edit in edits for intent in edit.intents]
        memory.carry_out(sorted((*intents, *self._given), key=_apply_order))
        return sum(self._excess(size) for size in memory.sizes if size.file.target is target)
