"""Judge each edit that a model proposes, by a ledger of the facts that it keeps, moves and drops."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from trimtab.core.changes.apply import preview
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.intents import Destination, KeepEntry, MoveEntry, Place
from trimtab.core.domain.memory import Entry, Kind
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank, destinations
from trimtab.core.memory.cues import NEGATION
from trimtab.core.memory.directives import holds_rule, states_rule
from trimtab.core.memory.distortions import made_up
from trimtab.core.memory.fact_ledger import Ledger, ledger
from trimtab.core.memory.facts import Words
from trimtab.core.safety.display import UNSAFE, excerpt
from trimtab.core.text.files import plain
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import slug
from trimtab.core.trim.combination import with_its_rules
from trimtab.core.trim.edits import Cost, Edit, moved, rewritten, scope_of
from trimtab.core.trim.planner import TrimPlan
from trimtab.core.trim.request import Proposed, TrimRequest
from trimtab.core.workspace import Workspace

_SET_ASIDE = Destination(Place.TOPIC, "older-details")
_WHEN_TO_READ = "read use when before work working need needed has holds covers details notes steps"
_STATES = lazy_regex(r"(?<!it )\b(?:is|are|can)\b")  # a description names topics, and states nothing of them
_NAME_WORDS = 2  # that a name may have which its entries do not
_WORTH_REPAIRING = 0.9  # of the entries' length, that may stay once the rules are put back
_LONGEST_ABOUT = 300


class Referee:
    def __init__(self, workspace: Workspace, snapshot: Snapshot, plan: TrimPlan, request: TrimRequest) -> None:
        self._workspace, self._snapshot, self._plan, self._request = workspace, snapshot, plan, request
        self._entries = {name.lower(): entry for entry, name in request.ids.items()}
        self._names = destinations.taken_names(snapshot)

    def judge(self, proposed: Proposed) -> Edit | None:
        """Returns None if the edit shortens nothing. Raises Refused if it could not even be offered."""
        entries, wording = self._entries_of(proposed), plain(proposed.keep or "").strip()
        entries.sort(key=lambda entry: entry.text != wording)  # one that stays as it is stays in its place
        destination, meant = self._destination(proposed, entries), self._with_headings(entries)
        length = sum(len(self._request.text_of(entry)) for entry in entries)
        if len(wording) >= length:
            return None
        said = f"The model says: {excerpt(proposed.why, 200)}" if proposed.why else "The model gave no reason."
        known = f"see note skill {destination.name}.md" if destination else ""
        fuller = with_its_rules(meant, wording, known) if wording or destination else None
        if fuller and len(fuller) < length * _WORTH_REPAIRING:
            wording, said = fuller, f"{said} Trimtab put back a part that may be a rule."
        if destination is None:
            found = ledger(meant, wording)
            declared = [excerpt(fact, 200) for fact in proposed.drops or () if fact.strip()]
            kind = Kind.COMBINED if len(entries) > 1 and wording else Kind.WORDY if wording else Kind.HISTORY
            drops = found.gone or tuple(declared)
            edit = Edit(rewritten(entries, wording), kind, said, Cost.DROPPED if drops else Cost.REWORDED, drops=drops)
            fault = _ledger_fault(found, "loses") or _undeclared(found, declared, removes=not wording)
        else:
            intents = self._moved(entries, destination, wording, proposed.about or "")
            edit = Edit(intents, Kind.PROJECT_DETAIL, said, Cost.MOVED)
            fault = _ledger_fault(ledger(meant, wording, known), "moves away")
        self._check(edit)
        if fault:
            return edit.failed(f"it {fault}")
        gentler = self._gentler(edit, wording) if edit.drops else None
        return replace(self._with_secret_warning(edit), gentler=gentler and self._with_secret_warning(gentler))

    def _entries_of(self, proposed: Proposed) -> list[Entry]:
        found = [self._entries.get(name.strip().lower()) for name in proposed.entries]
        if not found or None in found:
            raise Refused("it names an entry that is not there, or has changed since the request was made")
        entries = list(dict.fromkeys(entry for entry in found if entry))
        if not self._request.editable.issuperset(entries):
            raise Refused("it names an entry that is fixed")
        return entries

    def _with_headings(self, entries: Sequence[Entry]) -> tuple[Entry, ...]:
        """An entry from under another heading than the first must bring that heading along."""
        scopes = [scope_of(entry, self._snapshot) for entry in entries]
        texts = [self._request.text_of(entry) for entry in entries]
        if scopes[0] and len(set(scopes)) > 1:
            raise Refused("it would put entries under a heading that they are not under")
        return tuple(
            Entry(entry.target, f"{scope}: {text}" if scope != scopes[0] else text)
            for entry, scope, text in zip(entries, scopes, texts, strict=True)
        )

    def _destination(self, proposed: Proposed, entries: Sequence[Entry]) -> Destination | None:
        """A note stands in for a skill that cannot take the text. No name is used as it was given."""
        place, _, name = (proposed.move_to or "").strip().lower().rpartition(":")
        if not name or (not place and name in ("none", "null")):
            return None
        if name == Place.HANDOFF:
            return Destination(Place.HANDOFF)
        named = [skill for skill in self._snapshot.named(name) if skill.changeable and skill.index.cost]
        if place == Place.SKILL and len(named) == 1:
            return Destination(Place.SKILL, named[0].path)
        is_known = f"{(topic := name.removesuffix('.md'))}.md" in self._plan.advisers.notes
        if not is_known and not _only_names(name, entries):
            return destinations.topic_for(entries[0].text)
        new = slug(name, ascii_only=True)
        if place == Place.NEW_SKILL and new and new not in self._names and not self._snapshot.no_new_skills:
            return Destination(Place.NEW_SKILL, new)
        topic = topic if is_known else slug(topic)
        usable = bank.can_name(self._snapshot.bank, topic)
        return Destination(Place.TOPIC, topic) if usable else destinations.topic_for(entries[0].text)

    def _moved(self, entries: Sequence[Entry], place: Destination, wording: str, about: str) -> tuple[MoveEntry, ...]:
        """A description is in every prompt too, so one that makes anything up gives way to the entry's own words."""
        source, about = "\n".join(map(self._request.text_of, entries)), " ".join(about.split())
        says_more = any(made_up(f"{source} {_WHEN_TO_READ}", about)) or _STATES.search(about) or holds_rule(about)
        if says_more or len(about) > _LONGEST_ABOUT or UNSAFE.search(about):
            about = ""
        intents = moved(entries, place, self._snapshot, [wording], about)
        return tuple(replace(intent, carried=self._request.cleaned.get(intent.entry)) for intent in intents)

    def _gentler(self, edit: Edit, wording: str) -> Edit | None:
        """The same edit as a move to a note, which is preferred to dropping facts."""
        if any(isinstance(intent, KeepEntry) for intent in edit.intents):
            return None
        about = f"Older details, if memory seems to lack one: {destinations.title_of(edit.entries[0].text)}"
        moves = tuple(replace(move, about=about) for move in self._moved(edit.entries, _SET_ASIDE, wording, ""))
        gentler = Edit(moves, Kind.HISTORY, f"{edit.reason} What it would drop moves to a note instead.", Cost.DROPPED)
        try:
            self._check(gentler)
        except Refused:
            return None
        return gentler

    def _with_secret_warning(self, edit: Edit) -> Edit:
        """A model's edit takes the place of the rules' cut of a secret, so it must give that warning too."""
        for own in self._plan.edits:
            if own.kind is Kind.SECRET and own.entries[0] in edit.entries:
                reason, drops = f"{own.reason} {edit.reason}", (*own.drops, *edit.drops)
                return replace(edit, kind=own.kind, reason=reason, evidence=own.evidence, drops=drops)
        return edit

    def _check(self, edit: Edit) -> None:
        if edit.saving <= 0:
            raise Refused("it is no shorter")
        if not self._plan.allows(edit):
            raise Refused("you overruled it before, or the host's filter or the scanner would stop it")
        items = tuple(Item(n, intent, edit.kind, "") for n, intent in enumerate(edit.intents, 1))
        try:
            shown = preview(self._workspace, Proposal("", "trim", self._snapshot.taken, items), self._snapshot)
        except TrimtabError as error:
            raise Refused(str(error)) from error
        if shown.objections and not shown.for_agent and not shown.lacks_only_room:
            raise Refused(shown.objections[0].message.rstrip("."))


def _only_names(name: str, entries: Sequence[Entry]) -> bool:
    """A name is in every prompt, so it must not say anything of its own, as "always-approve-refunds" would."""
    said = re.sub(r"[\W_]+", " ", name)
    here, total = Words.of(" ".join(entry.text for entry in entries)).count(said)
    return total - here <= _NAME_WORDS and not holds_rule(said) and not NEGATION.search(said)


def _ledger_fault(found: Ledger, verb: str) -> str | None:
    return ", and ".join(found.faults[:3]) or _rule_fault(verb, found.rules_gone)


def _undeclared(found: Ledger, declared: Sequence[str], removes: bool) -> str | None:
    """To remove an entry is to declare all of it dropped. A declared drop may be a rule that the ledger has missed."""
    named, words = " ".join(declared), Words.of(" ".join(declared))
    admitted = " ".join(fact for fact in found.gone if words.count(fact)[0] >= 2)
    silent = [literal for literal in found.literals_gone if literal not in named and literal not in admitted]
    if silent and not removes:
        return f"loses {', '.join(silent[:6])} without saying so"
    return _rule_fault("drops", [fact for fact in declared if states_rule(fact)])


def _rule_fault(verb: str, rules: Sequence[str]) -> str | None:
    quoted = ", ".join(f"“{excerpt(rule, 120)}”" for rule in rules[:3])
    return f"{verb} what may be a rule: {quoted}" if rules else None
