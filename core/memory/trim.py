"""Give every entry a verdict. A pure function of the snapshot: it never cuts to reach a target."""

import re
from collections.abc import Callable, Collection

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.intents import (
    Destination,
    EntryIntent,
    KeepEntry,
    MoveEntry,
    Place,
    RemoveEntry,
    SkillRef,
    TrimEntry,
    Verdict,
    left_behind,
    verdict_of,
)
from trimtab.core.domain.memory import Entry, Kind, Spot, Target
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank, destinations
from trimtab.core.memory.document import DELIMITER
from trimtab.core.memory.gist import gist
from trimtab.core.memory.kinds import is_about_user, lasting_kind, lists_skills, matching_rule
from trimtab.core.memory.markdown import headings_over, is_heading
from trimtab.core.memory.relations import Bond, Relation, relations
from trimtab.core.memory.sentences import directs
from trimtab.core.memory.shorten import shorten, without_secrets
from trimtab.core.memory.steps import split_steps
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import find_secrets
from trimtab.core.skills.outline import warns
from trimtab.core.text.files import digest
from trimtab.core.text.words import weight

_LONG_LINK = 200  # characters of an index line
# Under such a heading, a date or a task is there to stay.
_LASTING = re.compile(
    r"\b(?:important|dates|birthdays?|anniversar\w+|milestones?|checklists?|every|each|always|before)\b|重要|纪念|生日|每",
    re.IGNORECASE,
)
_NOWHERE = Spot(0, 0)
_WORTH_KEEPING = 20
_COVERED_SHARE = 0.8
_COVERED_MIN_WEIGHT = 120  # a short rule stays in memory even if a skill repeats it


class Judgement(Struct, frozen=True):
    intent: EntryIntent
    kind: Kind
    reason: str


class Advisers(Struct, frozen=True):
    """What the planner may ask about the world beyond the snapshot."""

    skill_text: Callable[[Skill], str | None]
    blocked: Callable[[str], str | None]  # why the host would hide this text from the model
    overruled: Callable[[Entry, Verdict], bool]
    approved: Collection[str] = ()  # wordings from earlier trims, which are not shortened again


def plan_trim(snapshot: Snapshot, targets: Collection[Target], advisers: Advisers) -> list[Judgement]:
    """A judgement for each entry of these files, in file order."""
    return _Planner(snapshot, targets, advisers).plan()


class _Planner:
    def __init__(self, snapshot: Snapshot, targets: Collection[Target], advisers: Advisers) -> None:
        self._snapshot = snapshot
        self._targets = targets
        self._advisers = advisers
        self._names = destinations.taken_names(snapshot)
        user = snapshot.file(Target.USER)
        self._has_user = user in snapshot.memory
        self._spots = {Entry(file.target, text): spot for file in snapshot.memory for text, spot in file.spots.items()}
        self._room = user.budget.soft_limit - user.chars if user.enabled and user.chars is not None else 0

    def plan(self) -> list[Judgement]:
        # The user's file goes first, so that of two equal entries its copy is the one that stays.
        entries = sorted(self._snapshot.entries(), key=lambda entry: entry.target is not Target.USER)
        judged = {entry: self._allowed(self._alone(entry)) for entry in entries}
        settled = (Kind.SECRET, Kind.HEADING, Kind.POINTER, Kind.DEAD_LINK, Kind.SUPERSEDED)
        spots = {entry: self._spots.get(entry, _NOWHERE) for entry in entries}
        comparable = [
            e for e in entries if judged[e].kind not in settled and not (spots[e].repeats or warns(spots[e].scope))
        ]
        under = {
            Entry(file.target, text): heading
            for file in self._snapshot.memory
            if file.misreading
            for text, heading in headings_over(file.entries).items()
        } | {entry: spot.scope for entry, spot in spots.items() if spot.scope}
        # "Backups run nightly" under one heading and under another are two facts.
        found = [one for one in relations(comparable) if under.get(one.other) in (None, under.get(one.entry))]
        self._relate(judged, found)
        for entry in (entry for entry in entries if spots[entry].repeats and judged[entry].kind is not Kind.SECRET):
            judged[entry] = self._allowed(self._repeat(entry, judged[Entry(entry.target, spots[entry].repeats)]))
        return [self._placed(judged[entry]) for entry in self._snapshot.entries() if entry.target in self._targets]

    def _alone(self, entry: Entry) -> Judgement:
        text = entry.text
        if secrets := find_secrets(text):
            reason = (
                f"Holds a secret ({secrets[0].rule}) that goes to the model on every turn. "
                "Change it, and keep it in a secret store."
            )
            if weight(rest := without_secrets(text) or "") > _WORTH_KEEPING:
                reason += f" Choose TRIM instead to keep “{excerpt(rest)}”."
            return Judgement(RemoveEntry(entry), Kind.SECRET, reason)
        if is_heading(text):
            return Judgement(KeepEntry(entry), Kind.HEADING, "A heading for the entries below it.")
        if marked := self._by_markup(entry, self._spots.get(entry, _NOWHERE)):
            return marked
        if bank.is_pointer(self._snapshot.bank, text):
            return self._pointer(entry)
        if lists_skills(text, self._names):
            return Judgement(
                RemoveEntry(entry),
                Kind.SKILL_INVENTORY,
                "A list of skills. The agent is given the current list anyway.",
            )
        if covered := self._covered(entry):
            return covered
        rule, scope = matching_rule(text), self._spots.get(entry, _NOWHERE).scope
        if rule and not (rule.kind in (Kind.DATED_EVENT, Kind.TODO) and _LASTING.search(scope)):
            if rule.kind is Kind.DATED_EVENT:
                return Judgement(RemoveEntry(entry), rule.kind, rule.reason)
            meant = self._snapshot.file(entry.target).standalone(text)
            intent = destinations.move(entry, self._destination(meant, rule.kind), self._snapshot)
            if len(intent.pointer or "") < len(text):
                return Judgement(intent, rule.kind, rule.reason)
        kind, reason = lasting_kind(text, about_user=entry.target is Target.USER)
        if text not in self._advisers.approved and (shorter := shorten(text)):
            return Judgement(TrimEntry(entry, shorter), kind, "Wordy: the rule holds without the story around it.")
        if self._has_user and entry.target is Target.MEMORY and is_about_user(text):
            return Judgement(
                MoveEntry(entry, Destination(Place.USER)),
                Kind.USER_FACT,
                "A fact about the user, which has a file of its own.",
            )
        return Judgement(KeepEntry(entry), kind, reason)

    def _by_markup(self, entry: Entry, spot: Spot) -> Judgement | None:
        if spot.kind is Kind.PROMOTED:
            intent = destinations.move(entry, Destination(Place.TOPIC, "promoted"), self._snapshot)
            return Judgement(intent, spot.kind, spot.reason)
        if spot.kind is Kind.DEAD_LINK and directs(hint := destinations.hint_of(entry.text)):
            return Judgement(
                TrimEntry(entry, hint), spot.kind, f"{spot.reason} Its hint reads as a rule, so that stays."
            )
        if spot.kind in (Kind.SUPERSEDED, Kind.DEAD_LINK):
            return Judgement(RemoveEntry(entry), spot.kind, spot.reason)
        if spot.kind:
            return Judgement(KeepEntry(entry), spot.kind, spot.reason)
        if warns(spot.scope):
            return Judgement(KeepEntry(entry), Kind.CONVENTION, f"It takes its meaning from “{excerpt(spot.scope)}”.")
        return None

    def _pointer(self, entry: Entry) -> Judgement:
        files, (name, *others) = self._snapshot.bank, bank.links(entry.text) or [""]
        topic = name.removesuffix(".md")
        if files.linked and len(entry.text) > _LONG_LINK and entry.text[0] == "[" and bank.can_name(files, topic):
            intent = destinations.move(entry, Destination(Place.TOPIC, topic), self._snapshot)
            if not others and len(intent.pointer or "") < _LONG_LINK:
                return Judgement(intent, Kind.POINTER, "Too long for an index line. The detail belongs in its file.")
        return Judgement(KeepEntry(entry), Kind.POINTER, "Tells the agent where its moved notes are.")

    def _repeat(self, entry: Entry, first: Judgement) -> Judgement:
        original, file = first.intent.entry, self._snapshot.file(entry.target)
        if isinstance(first.intent, RemoveEntry):
            return Judgement(replace(first.intent, entry=entry), first.kind, first.reason)
        if file.hides(original.text) and not file.hides(entry.text):
            return Judgement(KeepEntry(entry), Kind.DUPLICATE, "A repeat, but the only copy that the model sees.")
        reason = f"Repeats line {self._spots[original].first} word for word."
        return Judgement(RemoveEntry(entry, survivor=original), Kind.DUPLICATE, reason)

    def _destination(self, text: str, kind: Kind) -> Destination:
        if kind is Kind.TODO:
            return Destination(Place.HANDOFF)
        if kind is Kind.HISTORY:
            return Destination(Place.TOPIC, "history")
        if kind is not Kind.PROCEDURE:
            return destinations.topic_for(text)
        existing = [skill for skill in destinations.skills_about(text, self._snapshot) if skill.changeable]
        if existing:
            return Destination(Place.SKILL, existing[0].path)
        if self._snapshot.no_new_skills:
            return destinations.topic_for(text)
        destination = destinations.new_skill_for(text, self._names)
        self._names.add(destination.name)
        return destination

    def _covered(self, entry: Entry) -> Judgement | None:
        if weight(entry.text) < _COVERED_MIN_WEIGHT and not split_steps(entry.text):
            return None
        said = gist(entry.text)
        wanted = said.terms - gist("skill see covered now").terms
        for skill in destinations.skills_about(entry.text, self._snapshot, widely=True):
            text = self._advisers.skill_text(skill)
            if text is None or not wanted or any(literal not in text for literal in said.literals):
                continue
            has = gist(text)
            if (
                len(wanted & has.terms) >= len(wanted) * _COVERED_SHARE
                and said.numbers <= has.numbers
                and said.negated & wanted <= has.negated
            ):
                intent = RemoveEntry(entry, covered_by=SkillRef(skill.path, digest(text.encode())))
                return Judgement(intent, Kind.COVERED, f"The skill {skill.name} already says this.")
        return None

    def _relate(self, judged: dict[Entry, Judgement], found: list[Relation]) -> None:
        """An entry is removed only in favour of one that stays, and that the model gets to see."""
        survivors: set[Entry] = set()
        disputed = {relation.entry for relation in found if relation.bond is Bond.CONFLICT}
        for relation in sorted(found, key=lambda relation: relation.bond is Bond.CONFLICT):
            entry, other = relation.entry, relation.other
            if any(isinstance(judged[one].intent, RemoveEntry) for one in (entry, other)):
                continue
            quoted = f"“{excerpt(other.text, 90)}”"
            if other.target is not entry.target:
                quoted += f" in {self._snapshot.file(other.target).name}"
            if relation.bond is Bond.CONFLICT:
                judged[entry] = Judgement(
                    KeepEntry(entry), Kind.CONFLICT, f"Disagrees with {quoted}. Only you know which is right."
                )
                continue
            leaves = isinstance(judged[other].intent, MoveEntry) and not isinstance(judged[entry].intent, MoveEntry)
            file, own = self._snapshot.file(other.target), self._snapshot.file(entry.target)
            cut_off = file.hides(other.text) and not own.hides(entry.text)
            unseen = self._advisers.blocked(other.text) or not file.enabled or cut_off
            if (
                entry in survivors
                or leaves
                or unseen
                or (entry in disputed and other not in disputed and relation.bond is Bond.DUPLICATE)
            ):
                continue
            kind, verb = (
                (Kind.DUPLICATE, "Repeats")
                if relation.bond is Bond.DUPLICATE
                else (Kind.SUPERSEDED, "Replaced by the later")
            )
            removal = Judgement(RemoveEntry(entry, survivor=other), kind, f"{verb} {quoted}, which stays.")
            judged[entry] = self._allowed(removal)
            if judged[entry] is removal:
                survivors.add(other)

    def _allowed(self, judgement: Judgement) -> Judgement:
        """Fall back to KEEP where the operator, or the host's filter, rules the verdict out."""
        intent = judgement.intent
        entry, verdict = intent.entry, verdict_of(intent)
        if self._advisers.overruled(entry, verdict):
            return Judgement(KeepEntry(entry), judgement.kind, f"You overruled {verdict} for this text.")
        blocked = self._advisers.blocked(entry.text)
        if blocked and (verdict in (Verdict.KEEP, Verdict.MOVE) or self._advisers.blocked(left_behind(intent) or "")):
            return Judgement(
                KeepEntry(entry),
                judgement.kind,
                f"The agent never sees this entry: {blocked}. Reword it or remove it.",
            )
        return judgement

    def _placed(self, judgement: Judgement) -> Judgement:
        """A fact about the user moves only while their file has room under its soft cap."""
        if judgement.kind is not Kind.USER_FACT or not isinstance(judgement.intent, MoveEntry):
            return judgement
        entry = judgement.intent.entry
        needed = len(entry.text) + len(DELIMITER)
        if needed > self._room:
            return Judgement(
                KeepEntry(entry), Kind.USER_FACT, "A fact about the user, but their file has no room for it."
            )
        self._room -= needed
        return judgement
