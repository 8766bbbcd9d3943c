"""A trim that is being worked on: the rules' edits, a model's, a fit to a target, and the operator's choices."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from trimtab.core.changes.decisions import overrule
from trimtab.core.changes.gate.objections import rule_on
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.intents import (
    Destination,
    EntryIntent,
    Intent,
    MoveEntry,
    Place,
    RemoveEntry,
    RepairMemory,
    Verdict,
    verdict_of,
)
from trimtab.core.domain.memory import Entry, Kind, Target
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.journal.draft import Draft
from trimtab.core.memory import bank, destinations
from trimtab.core.memory.steps import split_steps
from trimtab.core.safety.secrets import has_secret
from trimtab.core.skills.lookup import find_skill
from trimtab.core.text.files import plain
from trimtab.core.trim.combination import combined
from trimtab.core.trim.edits import Cost, Edit, dropped_by, moved, rewritten
from trimtab.core.trim.fit import USUAL_PERCENT, Fitter, above, next_cuts, possible_moves
from trimtab.core.trim.planner import TrimPlan
from trimtab.core.trim.proofs import without_secrets
from trimtab.core.trim.proposal import items_of
from trimtab.core.workspace import Workspace

Subject = Entry | Target  # what an item is about: an entry, or the file that it repairs
_YOURS = "Your choice."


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
        """Back to what the rules propose."""
        self.percent: int | None = None  # the target, once a fit has been asked for
        self._chosen: dict[Edit, bool] = {}  # the operator's, the latest first, and whether each is selected
        self._picked: list[Edit] = []  # what a fit, or a model's answer, has selected
        self._advised: list[Edit] | None = None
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
        """Its group, or just itself."""
        return [other for other in self.items if other.group == item.group] if item.group else [item]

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
            self._choose(self._edit_of(item), not item.selected)

    def set_verdict(self, item: Item, verdict: Verdict) -> None:
        """An edit that was proposed with this verdict comes back, with its wording."""
        entry = _entry_intent(item).entry
        proposed = (self._edit_of(item), *(self._advised or ()), *self.plan.edits, self.plan.keeps[entry])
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
        intent, edit, text = _entry_intent(item), self._edit_of(item), plain(text).strip()
        if isinstance(intent, MoveEntry) and intent.pointer is not None:
            self._decide([replace(intent, pointer=text or None) if each is intent else each for each in edit.intents])
        elif not text:
            raise Refused("The new wording is empty. To drop the entry, use REMOVE.")
        elif any(isinstance(each, RemoveEntry) and each.combined for each in edit.intents):
            self._decide(rewritten(edit.entries, text), Kind.COMBINED)
        else:
            self._decide(rewritten([intent.entry], text))

    def cut(self, item: Item, stays: str) -> None:
        """Shorten just this entry, whatever was proposed for it. If nothing stays, it is removed."""
        self._decide(rewritten([_entry_intent(item).entry], stays))

    def combine(self, items: Sequence[Item], wording: str | None = None) -> None:
        """Into the first of them. With no wording, what they say twice is said once."""
        entries = list(dict.fromkeys(_entry_intent(item).entry for item in items))
        if len(entries) < 2:
            raise Refused("It takes two or more entries to combine.")
        first, *rest = (replace(entry, text=self._clean(entry)) for entry in entries)
        meant = (replace(entry, text=self._meant_beside(entry, first)) for entry in rest)
        self._decide(rewritten(entries, wording or combined([first, *meant])), Kind.COMBINED)

    def send(self, items: Sequence[Item], destination: Destination, stays: str | None = None) -> None:
        """Move these entries to one place. Of a single one, `stays` is the wording that remains."""
        if destination.place is Place.SKILL:
            skill = find_skill(self.snapshot.skills, destination.name)
            if skill.locked:
                raise Refused(f"{skill.name} cannot be changed: {skill.locked}.")
            destination = Destination(Place.SKILL, skill.path)
        intents = [_entry_intent(item) for item in items]
        wordings = [self._left_by(intent, destination) for intent in intents] if stays is None else [stays]
        moves = moved([intent.entry for intent in intents], destination, self.snapshot, wordings)
        only_links = self.snapshot.bank.linked and all(bank.links(move.entry.text) for move in moves)
        if only_links and destination.place in bank.PLACES and Edit(moves, Kind.POINTER, "").saving <= 0:
            raise Refused("That line is a link to a note already, so moving it frees nothing. Shorten or remove it.")
        self._decide(moves)

    def destinations(self, entry: Entry) -> list[Destination]:
        """Where an entry could go, the likeliest first."""
        related = [s for s in destinations.skills_about(entry.text, self.snapshot, widely=True) if s.changeable]
        new = destinations.new_skill_for(entry.text, destinations.taken_names(self.snapshot))
        skills = [new, *(Destination(Place.SKILL, skill.path) for skill in related)]
        known = (Destination(Place.TOPIC, name[:-3]) for name in self.plan.advisers.notes if name != "handoff.md")
        notes = [destinations.topic_for(entry.text), *known, Destination(Place.HANDOFF)]
        if entry.target is not self.snapshot.place_for(Target.USER):
            notes.append(Destination(Place.USER))
        return list(dict.fromkeys(skills + notes if split_steps(entry.text) else notes + skills))

    def _lay_out(self) -> None:
        """Each entry gets the first edit, in this order, all of whose entries are there and still free."""
        proved = [edit for edit in self.plan.edits if edit.cost is Cost.PROVED]
        others = (*(self._advised or ()), *self.plan.edits, *self._next_cuts)
        self._edits = dict(
            self._apart(
                (
                    *self._chosen.items(),
                    *((edit, True) for edit in (*self._picked, *proved)),
                    *((edit, False) for edit in others),
                )
            )
        )
        items = items_of(
            self.plan, self.snapshot, ((self._with_refusals(edit), on) for edit, on in self._edits.items())
        )
        removals = (item.intent for item in items if item.acts and isinstance(item.intent, RemoveEntry))
        going = {removal.entry for removal in removals if not removal.combined}
        self.items = [self._as_it_stands(item, going) for item in items]

    def _with_refusals(self, edit: Edit) -> Edit:
        """An edit that has taken the place of one that a model got wrong says so."""
        hidden = (other for other in self._advised or () if other.fault and other not in self._edits)
        faults = [other.fault for other in hidden if not set(other.entries).isdisjoint(edit.entries)]
        return replace(edit, reason=f"{edit.reason} The model's edit was refused: {faults[0]}") if faults else edit

    def _apart(self, edits: Iterable[tuple[Edit, bool]]) -> Iterator[tuple[Edit, bool]]:
        free = set(self.plan.keeps)
        for edit, selected in edits:
            if free.issuperset(edit.entries):
                free.difference_update(edit.entries)
                yield edit, selected

    def _as_it_stands(self, item: Item, going: set[Entry]) -> Item:
        intent = item.intent
        if isinstance(intent, RepairMemory):
            return replace(item, selected=intent.target not in self._unrepaired)
        if isinstance(intent, RemoveEntry) and intent.survivor in going and item.selected:
            return replace(item, selected=False, reason="Left out: the entry that it gives way to is being removed.")
        return item

    def _select(self) -> None:
        """With no target, all of a model's edits that drop nothing. With one, just what it needs."""
        self._picked, self._next_cuts = [], []
        spoken_for = {entry for edit in self._chosen for entry in edit.entries}
        advised = [edit for edit in self._advised or () if spoken_for.isdisjoint(edit.entries)]
        self._picked = [edit for edit in advised if edit.cost <= Cost.MOVED and self.percent is None]
        self._lay_out()
        spoken_for |= {entry for edit, selected in self._edits.items() if selected for entry in edit.entries}

        def free(entry: Entry) -> bool:
            return entry not in spoken_for

        cut_only = {edit.entries[0] for edit in self._edits if edit.cost is Cost.PROVED and edit not in self._chosen}
        offered = [edit for edit in advised if all(free(entry) or entry in cut_only for entry in edit.entries)]
        if self.percent:
            sound = {entry for edit in offered if edit.cost < Cost.UNSURE for entry in edit.entries}
            own = (
                *self.plan.edits,
                *possible_moves(self.plan, self.snapshot, lambda e: free(e) and e not in sound, True),
            )
            offered += [
                replace(edit, cost=Cost.LAST_RESORT) if advised else edit
                for edit in own
                if edit.cost is Cost.MOVED and all(map(free, edit.entries))
            ]
        given = [item.intent for item in self.items if item.acts]
        fitter = Fitter(self.snapshot, self._workspace.host.document, given, above(self.percent or USUAL_PERCENT))
        self._picked += (fitted := fitter.choose(offered))
        spoken_for |= {entry for edit in self._picked for entry in edit.entries}
        if self.percent and (short := fitter.still_over(fitted)):
            guessed = {entry for edit in (*advised, *self.plan.edits) for entry in edit.entries}
            self._next_cuts = next_cuts(self.plan, self.snapshot, spoken_for | guessed, short)
        self._lay_out()

    def _edit_of(self, item: Item) -> Edit:
        entry = _entry_intent(item).entry
        if entry not in self.plan.keeps:
            raise Refused("That entry has changed on disk since you started on it.")
        return next((edit for edit in self._edits if entry in edit.entries), self.plan.keeps[entry])

    def _decide(self, intents: Sequence[EntryIntent], kind: Kind | None = None) -> None:
        """Make an edit of the operator's own. A secret is cut out of whatever moves."""
        if any(intent.entry not in self.plan.keeps for intent in intents):
            raise Refused("That entry has changed on disk since you started on it.")
        intents = [
            replace(intent, carried=self._clean(intent.entry) or None)
            if isinstance(intent, MoveEntry) and has_secret(intent.entry.text)
            else intent
            for intent in intents
        ]
        was = next(
            (edit for edit in self._edits if intents[0].entry in edit.entries), self.plan.keeps[intents[0].entry]
        )
        self._choose(Edit(tuple(intents), kind or was.kind, _YOURS, drops=dropped_by(intents, self.snapshot)))

    def _choose(self, edit: Edit, selected: bool = True) -> None:
        if selected:
            self._check(edit.intents)
        proposed = {item.intent.entry: item.intent for item in self.items if isinstance(item.intent, EntryIntent)}
        others = {other: on for other, on in self._chosen.items() if set(other.entries).isdisjoint(edit.entries)}
        self._chosen = {edit: selected} | others
        self._lay_out()
        for intent in edit.intents:
            if (was := verdict_of(proposed[intent.entry])) is not verdict_of(intent):
                overrule(self._workspace, intent.entry, was, verdict_of(intent))

    def _check(self, intents: Sequence[Intent]) -> None:
        """Refuse a choice that could never be applied, before anything of it is remembered."""
        host = self._workspace.host
        for objection in rule_on([Item(1, intent, "", "") for intent in intents], self.snapshot, host).objections:
            raise Refused(objection.message[0].upper() + objection.message[1:])
        if any(isinstance(intent, MoveEntry) for intent in intents):
            host.stage(intents, self.snapshot, Draft(self._workspace.state.disk))

    def _clean(self, entry: Entry) -> str:
        return without_secrets(entry.text) if has_secret(entry.text) else entry.text

    def _meant_beside(self, entry: Entry, first: Entry) -> str:
        """An entry that comes from under another heading brings that along."""
        spots = (self.snapshot.file(each.target).spots.get(each.text) for each in (entry, first))
        same = len({spot.scope if spot else "" for spot in spots}) == 1
        return entry.text if same else self.snapshot.file(entry.target).standalone(entry.text)

    def _left_by(self, intent: EntryIntent, destination: Destination) -> str:
        """The rules that a proposed move leaves behind stay, wherever the rest is sent."""
        if isinstance(intent, MoveEntry) and intent.pointer:
            lead = destinations.move(intent.entry, intent.destination, self.snapshot, described=intent.about).pointer
            return intent.pointer.removeprefix(lead or "").strip()
        to_skill = destination.place in (Place.SKILL, Place.NEW_SKILL)
        return destinations.closing_rules(self._clean(intent.entry)) if to_skill else ""


def _entry_intent(item: Item) -> EntryIntent:
    if not isinstance(item.intent, EntryIntent):
        raise Refused("A repair has no verdict or wording. Include it or leave it out.")
    return item.intent
