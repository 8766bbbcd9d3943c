"""Combine entries with no model: their clauses are put together, and what is said twice is said once."""

from collections.abc import Collection, Mapping, Sequence

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.memory.clauses import as_fact, between_semicolons, by_sentence, clauses, without
from trimtab.core.memory.cues import NEGATION
from trimtab.core.memory.distortions import nearest_clause
from trimtab.core.memory.fact_ledger import ledger
from trimtab.core.memory.facts import Words
from trimtab.core.text.words import has_cjk


def combined(entries: Sequence[Entry]) -> str:
    """Keep the first entry whole, and append what each of the others adds. No word is made up."""
    wording = entries[0].text
    for entry in entries[1:]:
        wording = followed_by(wording, without(entry.text, _said_in(entry.text, wording)))
    return wording


def followed_by(first: str, second: str) -> str:
    """Append a text as a sentence of its own, or after a semicolon, so that no "never" reaches into it."""
    if not first or not second:
        return first or second
    if second[0].islower():  # it is the rest of a sentence
        return f"{first.removesuffix('.')}; {second}"
    if not first.endswith((".", "!", "?", "。", "！", "？")):
        first += "。" if has_cjk(first[-1]) else "."
    return first + ("" if first.endswith("。") else " ") + second


def with_its_rules(entries: tuple[Entry, ...], wording: str, known: str) -> str | None:
    """Put each rule that the wording loses back, as the entries have it. Returns None if that does not help.

    What the wording had of such a rule goes, since half a rule beside the whole would contradict it.
    """
    found, lost, repaired = ledger(entries, wording, known), set[str](), None
    while found.rules_gone and not found.faults and not lost.issuperset(found.rules_gone):
        lost.update(found.rules_gone)
        restored = {entry.text: _stretches_with(entry.text, lost) for entry in entries}
        repaired = without(wording, _made_from(restored, wording))
        for text in (entry.text for entry in entries):
            stays = _with_opening(text, restored[text], repaired)
            repaired = followed_by(repaired, without(text, set(range(len(clauses(text)))) - stays))
        found = ledger(entries, repaired, known)
    return None if found.rules_gone or found.faults else repaired


def _made_from(restored: Mapping[str, set[int]], wording: str) -> set[int]:
    """The indexes of the wording's stretches that were made only from the clauses being restored."""
    old = [part for text in restored for part in clauses(text)]
    facts = {as_fact(clauses(text)[at]) for text in restored for at in _with_opening(text, restored[text], wording)}
    parts, found = clauses(wording), set[int]()
    for stretch in (stretch for sentence in by_sentence(parts) for stretch in between_semicolons(parts, sentence)):
        origins = [origin for index in stretch if (origin := nearest_clause(parts[index].text, old))]
        if origins and all(as_fact(origin) in facts for origin in origins):
            found.update(stretch)
    return found


def _stretches_with(text: str, facts: Collection[str]) -> set[int]:
    """The indexes of the stretches that hold these facts, and of the labels over them."""
    parts, found = clauses(text), set[int]()
    for sentence in by_sentence(parts):
        for stretch in between_semicolons(parts, sentence):
            if any(as_fact(parts[index]) in facts for index in stretch):
                found.update(stretch, (index for index in sentence if parts[index].is_label and index < stretch.start))
    return found


def _with_opening(text: str, indexes: set[int], beside: str) -> set[int]:
    """Add the text's first clause, unless the wording that these clauses will stand `beside` has its words."""
    return indexes | {0} if indexes and Words.of(beside).share(clauses(text)[0].text) < 1 else indexes


def _said_in(text: str, wording: str) -> set[int]:
    """The indexes of the clauses that the wording has already. A label stays for as long as anything under it does."""
    parts, words = clauses(text), Words.of(wording)
    alike = ((index, Entry(Target.USER, part.text)) for index, part in enumerate(parts) if words.share(part.text) == 1)
    said = {index for index, entry in alike if not ledger((entry,), wording, wording).gone}
    for sentence in by_sentence(parts):
        if not said.issuperset(sentence):  # its opening may govern the rest: "Never push, merge or tag"
            shared_label = parts[sentence[0]].is_label and wording.startswith(parts[sentence[0]].text)
            said -= set() if shared_label else {sentence[0]}
            said -= {index for index in sentence if NEGATION.search(parts[index].text)}  # the rest may limit it
    return said
