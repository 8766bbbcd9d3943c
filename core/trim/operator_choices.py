"""A trim that is being worked on: the rules' edits, a model's, a fit to a target, and the operator's choices."""

from collections.abc import Sequence

from msgspec.structs import replace

from trimtab.core.changes.decisions import overrule
from trimtab.core.changes.gate.objections import rule_on
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.intents import (
    Destination,
    EntryIntent,
    MoveEntry,
    RemoveEntry,
    RepairMemory,
    Verdict,
    verdict_of,
)
from trimtab.core.domain.memory import Entry, Kind, Target
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.journal.draft import Draft
from trimtab.core.text.files import plain
from trimtab.core.trim import operator_edits
from trimtab.core.trim.edits import Cost, Edit, disjoint, entries_of, left_out, rewritten, with_drops
from trimtab.core.trim.fit import USUAL_PERCENT, Fitter, above, next_cuts, possible_moves
from trimtab.core.trim.planner import TrimPlan
from trimtab.core.trim.proposal import items_of
from trimtab.core.workspace import Workspace

Subject = Entry | Target  # what an item is about: an entry, or the file that it repairs


class NeedsWording(Refused):
    """TRIM was chosen for an entry that nobody has proposed a shorter wording for."""


def subject_of(item: Item) -> Subject:
    return item.intent.target if isinstance(item.intent, RepairMemory) else _entry_intent(item).entry


class TrimSheet:
    """Choices are tied to an entry's text, so they outlast the agent's writes to the same file."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, plan: TrimPlan) -> None:
        self._workspace = workspace
        self.snapshot, self.plan = snapshot, plan
        self.clear()

    def clear(self) -> None:
        """Go back to what the rules propose."""
        self.percent: int | None = None  # the target, once a fit has been asked for
        self._chosen: dict[Edit, bool] = {}  # the operator's edits, the latest first, and whether each is selected
        self._picked: list[Edit] = []  # what a fit, or a model's answer, has selected
        self._advised: list[Edit] = []  # a model's edits
        self._next_cuts: list[Edit] = []
        self._unrepaired: set[Target] = set()
        self._lay_out()

    def follow(self, snapshot: Snapshot, plan: TrimPlan) -> None:
        """Take up a newer plan. An edit lapses if one of its entries has changed."""
        self.snapshot, self.plan = snapshot, plan
        self._lay_out()

    @property
    def has_choices(self) -> bool:
        """Whether closing the sheet would lose something that the operator chose."""
        return any(selected and edit in self._chosen and edit.saving for edit, selected in self._edits.items())

    def item(self, n: int) -> Item:
        if not 1 <= n <= len(self.items):
            raise TrimtabError(f"There is no item {n}: they run from 1 to {len(self.items)}.")
        return self.items[n - 1]

    def together_with(self, item: Item) -> list[Item]:
        """The items of the item's group, or just the item."""
        return [member for member in self.items if member.group == item.group] if item.group else [item]

    def proposal(self) -> Proposal:
        return new_proposal(self._workspace, "trim", self.items)

    def fit(self, percent: int) -> None:
        """Select what brings each file to this share of its cap, around what the operator has chosen."""
        self.percent = percent
        self._select()

    def advise(self, edits: Sequence[Edit]) -> None:
        """Take a model's edits, except where the operator has chosen."""
        self._advised = list(edits)
        self._select()

    def toggle(self, item: Item) -> None:
        """Leave an item out this time, with its group, or take it in. Unlike a verdict, this is not remembered."""
        if isinstance(item.intent, RepairMemory):
            self._unrepaired ^= {item.intent.target}
            self._lay_out()
        else:
            self._choose(self._edit_of(_entry_intent(item).entry), not item.selected)

    def set_verdict(self, item: Item, verdict: Verdict) -> None:
        """An edit that was proposed with this verdict comes back, with its wording."""
        entry = _entry_intent(item).entry
        proposed = (self._edit_of(entry), *self._advised, *self.plan.edits, self.plan.keeps[entry])
        for edit in proposed:
            alone = edit is proposed[0] or len(edit.intents) == 1
            if alone and any(intent.entry == entry and verdict_of(intent) is verdict for intent in edit.intents):
                return self._choose(edit)
        if verdict is Verdict.TRIM:
            raise NeedsWording(f"Nothing shorter has been proposed for item {item.n}, so it needs your wording.")
        if verdict is Verdict.MOVE:
            return self.send([item], self.destinations(entry)[0])
        return self._decide((RemoveEntry(entry),))

    def reword(self, item: Item, text: str) -> None:
        """Set the text that stays in the file: what a move leaves behind, a combined entry, or the entry itself."""
        intent, text = _entry_intent(item), plain(text).strip()
        edit = self._edit_of(intent.entry)
        if isinstance(intent, MoveEntry) and intent.pointer is not None:
            self._decide([replace(intent, pointer=text or None) if move is intent else move for move in edit.intents])
        elif not text:
            raise Refused("The new wording is empty. To drop the entry, use REMOVE.")
        elif any(isinstance(member, RemoveEntry) and member.combined for member in edit.intents):
            self._decide(rewritten(edit.entries, text), Kind.COMBINED)
        else:
            self._decide(rewritten([intent.entry], text))

    def cut(self, item: Item, stays: str) -> None:
        """Shorten just this entry, whatever was proposed for it. If nothing stays, it is removed."""
        self._decide(rewritten([_entry_intent(item).entry], stays))

    def combine(self, items: Sequence[Item], wording: str | None = None) -> None:
        """Combine the entries into the first of them. With no wording, what they say twice is said once."""
        entries = list(dict.fromkeys(_entry_intent(item).entry for item in items))
        self._decide(operator_edits.combination(entries, wording, self.snapshot), Kind.COMBINED)

    def send(self, items: Sequence[Item], destination: Destination, stays: str | None = None) -> None:
        """Move these entries to one place. For a single entry, `stays` is the wording that remains."""
        self._decide(operator_edits.moves(list(map(_entry_intent, items)), destination, stays, self.snapshot))

    def destinations(self, entry: Entry) -> list[Destination]:
        return operator_edits.likely_destinations(entry, self.plan.advisers.notes, self.snapshot)

    def _lay_out(self) -> None:
        """Give each entry the first edit, in this order, all of whose entries are there and still free."""
        selected = [*self._picked, *(edit for edit in self.plan.edits if edit.cost is Cost.PROVED)]
        ranked = (*self._chosen, *selected, *self._advised, *self.plan.edits, *self._next_cuts)
        current = (edit for edit in ranked if all(entry in self.plan.keeps for entry in edit.entries))
        states = dict.fromkeys(selected, True) | self._chosen
        self._edits = {edit: states.get(edit, False) for edit in disjoint(current)}
        shown = ((self._with_refusals(edit), state) for edit, state in self._edits.items())
        items = items_of(self.plan, self.snapshot, shown)
        removals = (item.intent for item in items if item.acts and isinstance(item.intent, RemoveEntry))
        going = {removal.entry for removal in removals if not removal.combined}
        self.items = [self._as_it_stands(item, going) for item in items]

    def _with_refusals(self, edit: Edit) -> Edit:
        """An edit that has taken the place of one that a model got wrong says so."""
        for refused in self._advised:
            if refused.fault and refused not in self._edits and not set(refused.entries).isdisjoint(edit.entries):
                return replace(edit, reason=f"{edit.reason} The model's edit was refused: {refused.fault}")
        return edit

    def _as_it_stands(self, item: Item, going: set[Entry]) -> Item:
        intent = item.intent
        if isinstance(intent, RepairMemory):
            return replace(item, selected=intent.target not in self._unrepaired)
        if isinstance(intent, RemoveEntry) and intent.survivor in going and item.selected:
            return replace(item, selected=False, reason=left_out("the entry that replaces it is being removed."))
        return item

    def _select(self) -> None:
        """With no target, select all of a model's edits that drop nothing. With a target, select just what it needs."""
        taken = entries_of(self._chosen)
        advised = [edit for edit in self._advised if taken.isdisjoint(edit.entries)]
        self._picked = [edit for edit in advised if edit.cost <= Cost.MOVED and self.percent is None]
        self._next_cuts = []
        self._lay_out()
        taken |= entries_of(edit for edit, selected in self._edits.items() if selected)
        proved = {edit.entries[0] for edit in self._edits if edit.cost is Cost.PROVED and edit not in self._chosen}
        offered = [edit for edit in advised if taken.intersection(edit.entries) <= proved]
        if self.percent:
            spoken_for = taken | entries_of(edit for edit in offered if edit.cost < Cost.UNSURE)
            moves = possible_moves(self.plan, self.snapshot, lambda entry: entry not in spoken_for, careful=True)
            for edit in (*self.plan.edits, *moves):
                if edit.cost is Cost.MOVED and taken.isdisjoint(edit.entries):
                    offered.append(replace(edit, cost=Cost.LAST_RESORT) if advised else edit)
        given = [item.intent for item in self.items if item.acts]
        fitter = Fitter(self.snapshot, self._workspace.host.document, given, above(self.percent or USUAL_PERCENT))
        self._picked += (fitted := fitter.choose(offered))
        if self.percent and (short := fitter.still_over(fitted)):
            taken |= entries_of((*self._picked, *advised, *self.plan.edits))
            self._next_cuts = next_cuts(self.plan, self.snapshot, taken, short)
        self._lay_out()

    def _edit_of(self, entry: Entry) -> Edit:
        if entry not in self.plan.keeps:
            raise Refused("That entry has changed on disk since you started on it.")
        return next((edit for edit in self._edits if entry in edit.entries), self.plan.keeps[entry])

    def _decide(self, intents: Sequence[EntryIntent], kind: Kind | None = None) -> None:
        """Make an edit of the operator's own. A secret is cut out of whatever moves."""
        current, *_ = [self._edit_of(intent.entry) for intent in intents]  # refuses if any of the entries has changed
        cleaned = tuple(map(operator_edits.carrying_no_secret, intents))
        self._choose(with_drops(Edit(cleaned, kind or current.kind, "Your choice."), self.snapshot))

    def _choose(self, edit: Edit, selected: bool = True) -> None:
        if selected:
            self._check(edit.intents)
        proposed = {item.intent.entry: item.intent for item in self.items if isinstance(item.intent, EntryIntent)}
        unaffected = {old: state for old, state in self._chosen.items() if set(old.entries).isdisjoint(edit.entries)}
        self._chosen = {edit: selected} | unaffected
        self._lay_out()
        for intent in edit.intents:
            if (was := verdict_of(proposed[intent.entry])) is not verdict_of(intent):
                overrule(self._workspace, intent.entry, was, verdict_of(intent))

    def _check(self, intents: Sequence[EntryIntent]) -> None:
        """Refuse a choice that could never be applied, before anything of it is remembered."""
        host = self._workspace.host
        for objection in rule_on([Item(1, intent, "", "") for intent in intents], self.snapshot, host).objections:
            raise Refused(objection.message[0].upper() + objection.message[1:])
        if any(isinstance(intent, MoveEntry) for intent in intents):
            host.stage(intents, self.snapshot, Draft(self._workspace.state.disk))


def _entry_intent(item: Item) -> EntryIntent:
    if not isinstance(item.intent, EntryIntent):
        raise Refused("A repair has no verdict or wording. Include it or leave it out.")
    return item.intent
