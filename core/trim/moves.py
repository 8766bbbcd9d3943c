"""Moves that lose nothing: the entry goes whole to a note or a skill, and its rules stay in memory."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from trimtab.core.domain.intents import Destination, Place
from trimtab.core.domain.memory import Entry, Kind, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank, destinations
from trimtab.core.memory.clauses import Clause, by_sentence, clauses, has_label, joined, refers_back, without
from trimtab.core.memory.directives import RuleLevel, holds_rule, rule_level, rule_levels
from trimtab.core.memory.facts import values_in
from trimtab.core.memory.kinds import is_everyday
from trimtab.core.memory.languages import is_readable
from trimtab.core.memory.procedures import split_steps
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.stop_words import STOP_WORDS
from trimtab.core.text.words import slug
from trimtab.core.trim.edits import Cost, Edit, moved

_PROJECT_NAME = lazy_regex(
    r"(?<![\w./-])(?:[a-z][a-z0-9]{1,20}(?:-[a-z0-9]{2,20}){1,3}|[A-Z][A-Za-z0-9]{1,20})(?![\w./])", re.ASCII
)
_NOT_A_NAME = lazy_regex(r"(?i)users?|about|context|notes?|never|always|prefers?|key|name|the|todo")
_LEAST_SAVING = 45  # characters: less is eaten by the pointer


def what_stays(text: str, careful: bool) -> str:
    """The sentences that read as rules, under the entry's opening words.

    If `careful`, the whole first sentence stays with them, and so does any other that is not a plain fact.
    """
    parts, levels = clauses(text), rule_levels(text)
    sentences = by_sentence(parts)
    stays = [
        max(levels[index] for index in sentence) >= (RuleLevel.MAYBE if careful else RuleLevel.RULE)
        or (careful and not all(_is_plain_fact(parts[index]) for index in sentence))
        for sentence in sentences
    ]
    if not any(stays):
        return ""
    stays[0] |= careful
    for at in range(len(sentences) - 1, 0, -1):
        stays[at - 1] |= stays[at] and refers_back(joined(parts, sentences[at]))
    return without(text, {index for at, sentence in enumerate(sentences) if not stays[at] for index in sentence} - {0})


def _is_plain_fact(part: Clause) -> bool:
    """A clause with no figure or literal could be a rule, in words that no list has."""
    return part.is_label or bool(values_in(part.text))


def to_a_note(
    entries: Sequence[Entry], snapshot: Snapshot, careful: bool, destination: Destination | None = None
) -> Edit | None:
    """Move the entries to a note, unless too little would leave. A `careful` move may be selected to reach a target."""
    if careful and not (entries := list(filter(_may_leave, entries))):
        return None
    stays = {entry: what_stays(entry.text, careful) for entry in entries}
    if not (going := [entry for entry in entries if len(stays[entry]) <= len(entry.text) * 0.7]):
        return None
    meant = snapshot.file(going[0].target).standalone(going[0].text)
    topic, destination = destination, destination or destinations.topic_for(meant)
    about = destinations.about(meant, topic.name) if topic and topic.place is Place.TOPIC else ""
    intents = moved(going, destination, snapshot, [stays[entry] for entry in going], about)
    what = "What may be a rule stays. The rest moves" if any(map(stays.get, going)) else "It moves"
    reason = (
        f"{what} to a note, word for word. Nothing that moves is worded like a preference, prohibition or permission."
    )
    edit = Edit(intents, Kind.PROJECT_DETAIL, reason, Cost.MOVED if careful else Cost.UNSURE)
    return edit if edit.saving >= _LEAST_SAVING else None


def _may_leave(entry: Entry) -> bool:
    """What is about the user stays. So does what the agent needs before it knows to look: its own setup, or a trap."""
    parts = clauses(entry.text)
    instructs = rule_level(parts[0].text + parts[0].end) > RuleLevel.NONE
    one_topic = len(by_sentence(parts)) == 1 or has_label(entry.text)  # otherwise its note's name would mislead
    plain = one_topic and not instructs and not is_everyday(entry.text)
    return plain and entry.target is Target.MEMORY and is_readable(entry.text)


def to_a_skill(entry: Entry, snapshot: Snapshot, taken: set[str]) -> Edit | None:
    """Move a procedure to the skill that it is about, or else to a new one, whose name is added to `taken`."""
    meant = snapshot.file(entry.target).standalone(entry.text)
    if existing := [skill for skill in destinations.skills_about(meant, snapshot) if skill.changeable]:
        destination = Destination(Place.SKILL, existing[0].path)
    elif snapshot.no_new_skills:
        destination = destinations.topic_for(meant)
    else:
        taken.add((destination := destinations.new_skill_for(meant, taken)).name)
    procedure = split_steps(entry.text)
    rules = [step for step in (procedure.steps[:-1] if procedure else ()) if holds_rule(step)]
    stays = " ".join(filter(None, (*rules, destinations.closing_rules(entry.text))))
    edit = Edit(moved([entry], destination, snapshot, [stays]), Kind.PROCEDURE, "")
    return edit if edit.saving > 0 else None


def projects(entries: Sequence[Entry], snapshot: Snapshot) -> dict[Destination, list[Entry]]:
    """The entries of the agent's notes that open with the same name, under the note that would take them."""
    found: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in (entry for entry in entries if entry.target is Target.MEMORY):
        opening = destinations.title_of(snapshot.file(entry.target).standalone(entry.text)).split()[:3]
        first = next((word for word in opening if word.lower() not in ("in", "for", "on", "the")), "")
        name = _PROJECT_NAME.match(first)
        is_name = name and first.lower() not in STOP_WORDS and not _NOT_A_NAME.fullmatch(name[0])
        if name and is_name and ("-" in name[0] or is_readable(entry.text)):
            found[slug(name[0])].append(entry)
    named = {_shared_opening(group) or name: group for name, group in found.items() if len(group) > 1}
    return {Destination(Place.TOPIC, name): named[name] for name in named if bank.can_name(snapshot.bank, name)}


def _shared_opening(entries: Sequence[Entry]) -> str:
    titles = (slug(destinations.title_of(entry.text), words=3).split("-") for entry in entries)
    return "-".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*titles, strict=False)))
