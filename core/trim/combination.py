"""Combine entries with no model: their clauses are put together, and what is said twice is said once."""

from collections.abc import Sequence

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.memory.clauses import by_sentence, clauses, without
from trimtab.core.memory.facts import Words
from trimtab.core.memory.ledger import ledger
from trimtab.core.text.words import has_cjk


def combined(entries: Sequence[Entry]) -> str:
    """The first entry whole, then what each of the others adds. No word is made up."""
    wording = entries[0].text
    for entry in entries[1:]:
        if rest := without(entry.text, _said_in(entry.text, wording)):
            stop = "" if wording.endswith((".", "!", "?", "。", "！", "？")) else "。" if has_cjk(wording[-1]) else "."
            wording += stop + ("" if (wording + stop).endswith("。") else " ") + rest
    return wording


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
