"""Combine entries with no model: their clauses are put together, and what is said twice is said once."""

from collections.abc import Collection, Sequence

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.memory.clauses import as_fact, between_semicolons, by_sentence, clauses, without
from trimtab.core.memory.directives import NEGATION
from trimtab.core.memory.distortions import nearest
from trimtab.core.memory.facts import Words
from trimtab.core.memory.ledger import ledger
from trimtab.core.text.words import has_cjk


def combined(entries: Sequence[Entry]) -> str:
    """The first entry whole, then what each of the others adds. No word is made up."""
    wording = entries[0].text
    for entry in entries[1:]:
        wording = followed_by(wording, without(entry.text, _said_in(entry.text, wording)))
    return wording


def followed_by(first: str, second: str) -> str:
    """As a sentence of its own, or after a semicolon, so that no "never" reaches into it."""
    if not first or not second:
        return first or second
    if second[0].islower():  # it is the rest of a sentence
        return f"{first.removesuffix('.')}; {second}"
    if not first.endswith((".", "!", "?", "。", "！", "？")):
        first += "。" if has_cjk(first[-1]) else "."
    return first + ("" if first.endswith("。") else " ") + second


def with_its_rules(entries: tuple[Entry, ...], wording: str, known: str) -> str | None:
    """The wording with each rule that it loses put back as the entries have it. None if that is no cure.

    What it had of such a rule goes, since half a rule beside the whole would contradict it.
    """
    found, lost, mended = ledger(entries, wording, known), set[str](), None
    while found.rules_gone and not found.faults and not lost.issuperset(found.rules_gone):
        lost.update(found.rules_gone)
        mended = without(wording, _halves_of(lost, entries, wording))
        for entry in entries:
            mended = followed_by(mended, _stretches_with(entry.text, lost, Words.of(mended)))
        found = ledger(entries, mended, known)
    return None if found.rules_gone or found.faults else mended


def _halves_of(rules: Collection[str], entries: Sequence[Entry], wording: str) -> set[int]:
    """The places of the wording's clauses that were made from the stretches which hold these rules."""
    old = [part for entry in entries for part in clauses(entry.text)]
    back = {
        as_fact(part) for entry in entries for part in clauses(_stretches_with(entry.text, rules, Words.of(wording)))
    }
    parts, halves = clauses(wording), set[int]()
    for stretch in (stretch for sentence in by_sentence(parts) for stretch in between_semicolons(parts, sentence)):
        origins = [nearest(parts[index].text, old) for index in stretch]
        if all(origin is None or as_fact(origin) in back for origin in origins) and any(origins):
            halves.update(stretch)
    return halves


def _stretches_with(text: str, facts: Collection[str], beside: Words) -> str:
    """The text cut down to the stretches that hold these facts, under their labels and its own opening.

    The opening is left out if the words that this will stand `beside` have it.
    """
    parts, stays = clauses(text), set[int]()
    for sentence in by_sentence(parts):
        for stretch in between_semicolons(parts, sentence):
            if any(as_fact(parts[index]) in facts for index in stretch):
                stays.update(stretch, (index for index in sentence if parts[index].is_label and index < stretch.start))
    stays |= {0} if stays and beside.share(parts[0].text) < 1 else set()
    return without(text, set(range(len(parts))) - stays)


def _said_in(text: str, wording: str) -> set[int]:
    """The places of the clauses that the wording has already. A label stays for as long as anything under it does."""
    parts, words = clauses(text), Words.of(wording)
    said = {
        index
        for index, part in enumerate(parts)
        if words.share(part.text) == 1 and not ledger((Entry(Target.USER, part.text),), wording, wording).gone
    }
    for sentence in by_sentence(parts):
        if not said.issuperset(sentence):  # its opening may govern the rest: "Never push, merge or tag"
            shared_label = parts[sentence[0]].is_label and wording.startswith(parts[sentence[0]].text)
            said -= set() if shared_label else {sentence[0]}
            said -= {index for index in sentence if NEGATION.search(parts[index].text)}  # the rest may limit it
    return said
