"""Combine entries with no model: their clauses are put together, and what is said twice is said once."""

from collections.abc import Collection, Sequence

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.memory.clauses import between_semicolons, by_sentence, clauses, without
from trimtab.core.memory.facts import Words
from trimtab.core.memory.ledger import as_fact, ledger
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


def stretches_with(text: str, facts: Collection[str], beside: Words) -> str:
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
    return said
