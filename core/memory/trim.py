"""Give every entry a verdict. A pure function of the snapshot: it never cuts to reach a target."""

from collections.abc import Callable, Collection

from msgspec import Struct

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
from trimtab.core.domain.memory import Entry, Kind, Target
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import destinations
from trimtab.core.memory.bank import is_pointer
from trimtab.core.memory.document import DELIMITER
from trimtab.core.memory.gist import gist
from trimtab.core.memory.kinds import is_about_user, lasting_kind, lists_skills, matching_rule
from trimtab.core.memory.markdown import headings_over, is_heading
from trimtab.core.memory.relations import Bond, Relation, relations
from trimtab.core.memory.shorten import shorten, without_secrets
from trimtab.core.memory.steps import split_steps
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import find_secrets
from trimtab.core.text.files import digest
from trimtab.core.text.words import weight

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
        self._room = user.budget.soft_limit - user.chars if user.enabled and user.chars is not None else 0

    def plan(self) -> list[Judgement]:
        # The user's file goes first, so that of two equal entries its copy is the one that stays.
        entries = sorted(self._snapshot.entries(), key=lambda entry: entry.target is not Target.USER)
        judged = {entry: self._allowed(self._alone(entry)) for entry in entries}
        comparable = [e for e in entries if judged[e].kind not in (Kind.SECRET, Kind.HEADING, Kind.POINTER)]
        under = {
            Entry(file.target, text): heading
            for file in self._snapshot.memory
            if file.misreading
            for text, heading in headings_over(file.entries).items()
        }
        # "Backups run nightly" under one heading and under another are two facts.
        found = [one for one in relations(comparable) if under.get(one.other) in (None, under.get(one.entry))]
        self._relate(judged, found)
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
        if is_pointer(text):
            return Judgement(KeepEntry(entry), Kind.POINTER, "Tells the agent where its moved notes are.")
        if lists_skills(text, self._names):
            return Judgement(
                RemoveEntry(entry),
                Kind.SKILL_INVENTORY,
                "A list of skills. The agent is given the current list anyway.",
            )
        if covered := self._covered(entry):
            return covered
        if rule := matching_rule(text):
            if rule.kind is Kind.DATED_EVENT:
                return Judgement(RemoveEntry(entry), rule.kind, rule.reason)
            intent = destinations.move(entry, self._destination(text, rule.kind), self._snapshot)
            if len(intent.pointer or "") < len(text):
                return Judgement(intent, rule.kind, rule.reason)
        kind, reason = lasting_kind(text, about_user=entry.target is Target.USER)
        if text not in self._advisers.approved and (shorter := shorten(text)):
            return Judgement(TrimEntry(entry, shorter), kind, "Wordy: the rule holds without the story around it.")
        if entry.target is Target.MEMORY and is_about_user(text):
            return Judgement(
                MoveEntry(entry, Destination(Place.USER)),
                Kind.USER_FACT,
                "A fact about the user, which has a file of its own.",
            )
        return Judgement(KeepEntry(entry), kind, reason)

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
            unseen = self._advisers.blocked(other.text) or not self._snapshot.file(other.target).enabled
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
