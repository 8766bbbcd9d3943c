"""What the rules make of every entry: a proof, a guess, a remark, or nothing. A pure function of its arguments."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.intents import MoveEntry, RemoveEntry, Verdict, left_behind, verdict_of
from trimtab.core.domain.memory import Entry, Kind, Spot, Target
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank, destinations
from trimtab.core.memory.facts import Words
from trimtab.core.memory.kinds import lasting_kind
from trimtab.core.memory.repeats import announces_change, disagreement, says_it_all, similar_pairs, word_for_word
from trimtab.core.memory.sections import headings_over
from trimtab.core.safety.display import excerpt
from trimtab.core.text.markdown import is_heading, warns
from trimtab.core.trim import moves, proofs, remarks
from trimtab.core.trim.combination import combined
from trimtab.core.trim.edits import Cost, Edit, keep, rewritten, with_drops
from trimtab.core.trim.guesses import Guesser

_NOWHERE = Spot(0, 0)
_BLOCKED = "The agent never sees this entry: {}. Reword it or remove it."
_SAME_TOPIC = 0.55  # of the shorter entry's words
_LONGEST_READ = 5000  # characters. The longest real entries have a quarter of that
_LONGEST_COMBINED = 1200  # characters


class Advisers(Struct, frozen=True):
    """What the planner may ask about the world beyond the snapshot."""

    skill_text: Callable[[Skill], str | None]
    blocked: Callable[[str], str | None]  # why the host would hide this text from the model
    dangerous: Callable[[str], str | None]  # why the scanner would not let this text move
    overruled: Callable[[Entry, Verdict], bool]
    notes: Mapping[str, str] = {}  # the texts of the notes that memory leads to, by their names
    missing: Callable[[Entry], Edit | None] = lambda entry: None  # a remark, if a path or command in it is gone


class TrimPlan(Struct, frozen=True):
    """No entry is in two `edits`. Every entry has one of `keeps`, which says why it stays if nothing changes it."""

    targets: frozenset[Target]
    edits: tuple[Edit, ...]
    keeps: dict[Entry, Edit]
    movable: tuple[Entry, ...]  # the entries that a note could take, if a target called for it
    advisers: Advisers

    def allows(self, edit: Edit) -> bool:
        return _obstacle(edit, self.advisers) is None


def plan_trim(snapshot: Snapshot, targets: Collection[Target], advisers: Advisers) -> TrimPlan:
    planner = _Planner(snapshot, advisers)
    planner.prove()
    planner.guess()
    edits = tuple(edit for edit in planner.edits if all(entry.target in targets for entry in edit.entries))
    keeps = {entry: planner.keep(entry) for entry in snapshot.entries() if entry.target in targets}
    movable = tuple(entry for entry in planner.movable() if entry.target in targets)
    return TrimPlan(frozenset(targets), edits, keeps, movable, advisers)


def _obstacle(edit: Edit, advisers: Advisers) -> tuple[Entry, str] | None:
    """The entry that rules the edit out, and why."""
    for intent in edit.changing:
        entry, verdict = intent.entry, verdict_of(intent)
        if advisers.overruled(entry, verdict):
            return entry, f"You turned down {verdict} for this entry before."
        carried = (intent.carried or entry.text) if isinstance(intent, MoveEntry) else ""
        if why := advisers.blocked(carried) or advisers.blocked(left_behind(intent) or ""):
            return entry, _BLOCKED.format(why)
        if carried and (why := advisers.dangerous(carried)):
            return entry, f"Not moved: {why} Reword it or remove it."
    return None


class _Planner:
    """Each entry is taken by the first edit that is offered for it."""

    def __init__(self, snapshot: Snapshot, advisers: Advisers) -> None:
        self._snapshot, self._advisers = snapshot, advisers
        self.edits: list[Edit] = []
        self._taken: set[Entry] = set()
        self._survivors: set[Entry] = set()
        self._remarks: dict[Entry, Edit] = {}
        # The user's file goes first, so that of two equal entries its copy is the one that stays.
        self._entries = sorted(snapshot.entries(), key=lambda entry: entry.target is not Target.USER)
        self._spots = {entry: snapshot.file(entry.target).spots.get(entry.text, _NOWHERE) for entry in self._entries}
        self._scopes = {
            Entry(file.target, text): heading
            for file in snapshot.memory
            if file.misreading
            for text, heading in headings_over(file.entries).items()
        } | {entry: spot.scope for entry, spot in self._spots.items() if spot.scope}
        self._fixed = {entry: edit for entry in self._entries if (edit := self._structural_keep(entry))}
        self._plain = [entry for entry in self._entries if entry not in self._fixed and not self._spots[entry].repeats]
        pairs = similar_pairs([entry.text for entry in self._plain])
        self._pairs = [(self._plain[earlier], self._plain[later]) for earlier, later in pairs]

    def prove(self) -> None:
        for entry in self._entries:
            self._offer(proofs.secret(entry) or proofs.by_markup(entry, self._spots[entry]))
        for entry in self._plain:
            self._offer(proofs.expired(entry, self._snapshot))
        self._against_instructions()
        for entry in (entry for entry in self._entries if self._spots[entry].repeats):
            self._offer(self._remove_copy(entry))
        for entry, survivor in self._pairs_with_survivor():
            self._offer(proofs.repeat(entry, survivor, self._snapshot))

    def guess(self) -> None:
        guesser = Guesser(self._snapshot, self._advisers.skill_text)
        for earlier, later in self._pairs:
            self._compare(earlier, later)
        for entry, survivor in self._pairs_with_survivor():
            if says_it_all(entry.text, survivor.text):
                reason = f"Another entry of {self._snapshot.file(survivor.target).name} seems to say all of this."
                self._offer(Edit((RemoveEntry(entry, survivor),), Kind.DUPLICATE, reason, evidence=survivor.text))
        for entry in self._entries:
            self._offer(guesser.by_markup(entry, self._spots[entry]))
        for entry in self._free():
            self._offer(guesser.whole(entry, self._spots[entry]))
        for earlier, later in self._pairs:
            self._offer(self._combination(earlier, later))
        for note, entries in moves.projects(list(self._free()), self._snapshot).items():
            self._offer(guesser.project(entries, note))
        for entry in self._free():
            self._offer(guesser.part(entry))
        self._remark_on_equal_notes()

    def keep(self, entry: Entry) -> Edit:
        edit = self._remarks.get(entry) or self._fixed.get(entry)
        edit = edit or keep(entry, *lasting_kind(entry.text, about_user=entry.target is Target.USER))
        why = self._advisers.blocked(entry.text)
        return keep(entry, edit.kind, _BLOCKED.format(why)) if why else edit

    def movable(self) -> Iterator[Entry]:
        """An entry that a repeat gives way to must stay as it is."""
        intents = [intent for edit in self.edits if edit.cost is Cost.PROVED for intent in edit.intents]
        survivors = (intent.survivor for intent in intents if isinstance(intent, RemoveEntry))
        proved = {*(intent.entry for intent in intents), *survivors}
        disputed = {entry for entry, remark in self._remarks.items() if remark.kind is Kind.CONFLICT}
        return (entry for entry in self._plain if entry not in proved and entry not in disputed)

    def _structural_keep(self, entry: Entry) -> Edit | None:
        """Keep an entry that is no note of its own, or whose fate the markup around it settles."""
        spot = self._spots[entry]
        if is_heading(entry.text):
            return keep(entry, Kind.HEADING, "A heading for the entries below it.")
        if len(entry.text) > _LONGEST_READ:
            return keep(entry, Kind.REFERENCE, "It is too long for Trimtab to judge. Move it to a note, or edit it.")
        if spot.kind:
            return keep(entry, spot.kind, spot.reason)
        if warns(spot.scope):
            return keep(entry, Kind.CONVENTION, f"It makes sense only under “{excerpt(spot.scope)}”.")
        if bank.is_pointer(self._snapshot.bank, entry.text):
            return keep(entry, Kind.POINTER, "Tells the agent where its notes are.")
        return None

    def _offer(self, edit: Edit | None) -> None:
        if edit is None or not self._taken.isdisjoint(edit.entries):
            return
        removals = [intent for intent in edit.intents if isinstance(intent, RemoveEntry)]
        if any(intent.entry in self._survivors for intent in removals):
            return
        if obstacle := _obstacle(edit, self._advisers):
            self._remarks.setdefault(obstacle[0], keep(obstacle[0], edit.kind, obstacle[1]))
            self._taken.add(obstacle[0])
            return
        self.edits.append(edit)
        self._taken.update(edit.entries)
        self._survivors.update(intent.survivor for intent in removals if intent.survivor)

    def _free(self) -> Iterator[Entry]:
        """Yield the entries that no edit has taken. One that names something which is gone gets a remark instead."""
        for entry in self._plain:
            if entry not in self._taken and entry not in self._survivors:
                if remark := self._advisers.missing(entry):
                    self._remark(remark)
                else:
                    yield entry

    def _remark(self, remark: Edit) -> None:
        if self._taken.isdisjoint(remark.entries):
            self._remarks[remark.entries[0]] = remark
            self._taken.update(remark.entries)

    def _pairs_with_survivor(self) -> Iterator[tuple[Entry, Entry]]:
        """Pair each entry with one that it could give way to: one that stays, is seen, and applies as widely."""
        for entry, other in chain.from_iterable(((later, earlier), (earlier, later)) for earlier, later in self._pairs):
            file, own = self._snapshot.file(other.target), self._snapshot.file(entry.target)
            unseen = not file.enabled or (file.hides(other.text) and not own.hides(entry.text))
            as_wide = self._scopes.get(other) in (None, self._scopes.get(entry))
            is_open = as_wide and not unseen and self._taken.isdisjoint((entry, other))
            if is_open and not self._advisers.blocked(other.text):
                yield entry, other

    def _remove_copy(self, entry: Entry) -> Edit | None:
        """Remove an entry that is in a Markdown file twice, byte for byte."""
        original, file = Entry(entry.target, self._spots[entry].repeats), self._snapshot.file(entry.target)
        for edit in self.edits:
            if edit.entries == (original,) and isinstance(edit.intents[0], RemoveEntry):
                return replace(edit, intents=(replace(edit.intents[0], entry=entry),))
        if file.hides(original.text) and not file.hides(entry.text):
            self._remark(keep(entry, Kind.DUPLICATE, "A repeat, but the only copy that the model sees."))
            return None
        reason = f"Repeats line {self._spots[original].first} word for word."
        return Edit((RemoveEntry(entry, original),), Kind.DUPLICATE, reason, Cost.PROVED, original.text)

    def _against_instructions(self) -> None:
        """Compare with the instruction files. An index line is compared by its hint, and stays for its link's sake."""

        def said(entry: Entry) -> str:
            return destinations.hint_of(entry.text) or entry.text

        entries = [entry for entry in self._entries if entry in self._plain or destinations.hint_of(entry.text)]
        for entry, passage, scope in proofs.passages_like(entries, self._snapshot.instructions, said):
            text, as_wide = said(entry), scope in ("", self._scopes.get(entry))
            if text == entry.text and as_wide and (proved := proofs.said_in(entry, passage)):
                self._offer(proved)
            elif difference := disagreement(text, passage.text):
                self._remark(remarks.conflict(entry, passage.path, passage.text, difference))
            elif word_for_word(text, passage.text) or says_it_all(text, passage.text):
                under = f", under “{excerpt(scope)}”," if scope else ""
                reason = f"{passage.path}{under} seems to say this too, and is loaded on every turn."
                if text == entry.text:
                    removal = RemoveEntry(entry, said_in=passage)
                    self._offer(Edit((removal,), Kind.DUPLICATE, reason, evidence=passage.text))
                else:
                    self._remark(keep(entry, Kind.DUPLICATE, reason, passage.text))

    def _compare(self, earlier: Entry, later: Entry) -> None:
        if self._scopes.get(earlier) != self._scopes.get(later) or not self._taken.isdisjoint((earlier, later)):
            return
        if (difference := disagreement(earlier.text, later.text)) is None:
            return
        if earlier.target is later.target and announces_change(later.text) and not announces_change(earlier.text):
            intents = (RemoveEntry(earlier, survivor=later),)
            reason = f"A later entry seems to replace this one ({difference})."
            self._offer(with_drops(Edit(intents, Kind.SUPERSEDED, reason, evidence=later.text), self._snapshot))
            return
        for entry, other in ((earlier, later), (later, earlier)):
            self._remark(remarks.conflict(entry, self._snapshot.file(other.target).name, other.text, difference))

    def _combination(self, earlier: Entry, later: Entry) -> Edit | None:
        longer, shorter = sorted((earlier, later), key=lambda entry: -len(entry.text))
        apart = earlier.target is not later.target or self._scopes.get(earlier) != self._scopes.get(later)
        if apart or not self._taken.isdisjoint((earlier, later)) or len(longer.text) > _LONGEST_COMBINED:
            return None
        here, total = Words.of(longer.text).count(shorter.text)
        if here < max(total * _SAME_TOPIC, 5) or Words.of(shorter.text).share(longer.text) < _SAME_TOPIC / 2:
            return None
        intents = rewritten((earlier, later), combined((earlier, later)))
        edit = Edit(intents, Kind.COMBINED, "These entries share many words, so they may be about one thing.")
        return with_drops(edit, self._snapshot) if edit.saving > 0 else None

    def _remark_on_equal_notes(self) -> None:
        files = self._snapshot.bank
        for name, twin in remarks.same_notes(self._advisers.notes):
            for entry in (entry for entry in self._fixed if bank.is_pointer(files, entry.text)):
                if not files.linked or name in bank.links(entry.text):
                    self._remark(keep(entry, Kind.DUPLICATE, f"{name} has the same text as {twin}.", twin))
