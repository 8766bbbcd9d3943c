"""Recognise a replace that the agent meant for one clause, though it takes the place of the whole entry."""

from collections.abc import Iterable

from msgspec import Struct
from rapidfuzz import fuzz

from trimtab.core.memory.clauses import clauses
from trimtab.core.memory.facts import Words, word_count
from trimtab.core.text.words import terms

_REWORDED = 55  # the similarity, of 100, of a clause and a new wording of it
_FEW_WORDS = 2
_CLOSING = ".;。；"


class ClauseReplace(Struct, frozen=True):
    entry: str  # with only that clause changed
    others: tuple[str, ...]  # the clauses that a whole replace would lose


def clause_replace(entry: str, quoted: str, text: str) -> ClauseReplace | None:
    """None if the new text seems to be meant for the whole entry, or loses no other clause."""
    if (start := entry.find(quoted := quoted.strip().rstrip(_CLOSING))) < 0 or not quoted:
        return None
    end = start + len(quoted)
    first, last, position, others = start, end, 0, []
    for part in clauses(entry):
        at = entry.find(part.text, position)
        position = at + len(part.text)
        if at < end and start < position:
            first, last = min(first, at), max(last, position)
        else:
            others.append(part.text.strip())
    new, clause = text.strip().rstrip(_CLOSING), entry[first:last]
    likeness = fuzz.ratio(new, quoted), fuzz.ratio(new, clause)
    swaps_a_word = max(word_count(new), word_count(quoted)) <= _FEW_WORDS
    is_reworded = max(likeness) >= max(_REWORDED, fuzz.ratio(new, entry))
    subjects = set(terms(new)) & set(terms(entry))
    is_about_it = bool(subjects) and subjects <= set(terms(clause)) and len(new) < len(entry) * 0.6
    if not (swaps_a_word or is_reworded or is_about_it) or not (lost := missing_from(text, others)):
        return None
    if swaps_a_word or likeness[0] > max(likeness[1], _REWORDED):
        first, last = start, end
    return ClauseReplace(entry[:first] + new + entry[last:], lost)


def missing_from(text: str, parts: Iterable[str]) -> tuple[str, ...]:
    said = Words.of(text)
    return tuple(part for part in parts if said.share(part) < 1)
