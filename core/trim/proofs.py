"""The edits that can be proved to lose nothing of use. With no model, only these are selected."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from trimtab.core.domain.intents import Passage, RemoveEntry, TrimEntry
from trimtab.core.domain.memory import Entry, Kind, Spot
from trimtab.core.domain.snapshot import Instructions, Snapshot
from trimtab.core.memory import bank, destinations
from trimtab.core.memory.clauses import clauses, joined, refers_back, without
from trimtab.core.memory.dates import ending_of
from trimtab.core.memory.directives import gives_order, holds_rule, is_specific
from trimtab.core.memory.facts import literals, numbers, word_count
from trimtab.core.memory.markdown_file import Dialect, MarkdownFile
from trimtab.core.memory.repeats import similar_pairs, word_for_word
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import find_secrets, mask, replace_secrets
from trimtab.core.trim.edits import Cost, Edit, with_drops

_SECRET_GONE = "[removed]"
_LABEL_WORDS = 5  # a clause with no more words than this only names its secret
_PLAIN_MARKDOWN = Dialect(lambda pieces: "", len)


def secret(entry: Entry) -> Edit | None:
    if not (found := find_secrets(entry.text)):
        return None
    rest = without_secrets(entry.text)
    intent, rules = TrimEntry(entry, rest) if rest else RemoveEntry(entry), dict.fromkeys(s.rule for s in found)
    sure = any(value.sure for value in found)
    holds = "Holds a secret" if sure else "May hold a secret"
    reason = f"{holds} ({found[0].rule}) that goes to the model on every turn."
    reason += " Change it, and keep it in a secret store."
    quote = excerpt(next(part.text for part in clauses(mask(entry.text)) if "••••" in part.text), 200)
    cost = Cost.PROVED if sure else Cost.UNSURE
    return Edit((intent,), Kind.SECRET, reason, cost, evidence=quote, drops=tuple(f"the {r}" for r in rules))


def without_secrets(text: str) -> str:
    """Cut the secrets out. A clause goes too only if it just names its secret, and nothing later refers to it."""
    text = replace_secrets(text, lambda _: _SECRET_GONE).replace(f":{_SECRET_GONE}@", "@")
    parts, cut = clauses(text), set[int]()
    for index, part in enumerate(parts):
        labels = list(takewhile(lambda before: parts[before].is_label, range(index - 1, -1, -1)))
        said = " ".join(parts[at].text for at in (*labels, index)).replace(_SECRET_GONE, "")
        later = joined(parts[index + 1 :])
        alone = not later or (part.pause == 3 and is_specific(parts[index + 1].text) and not refers_back(later))
        if _SECRET_GONE in part.text and alone and _only_names_it(said):
            cut |= {*labels, index}
    rest = without(text, cut)
    return rest if re.search(r"\w", rest) else ""


def _only_names_it(said: str) -> bool:
    has_detail = re.search(r"[,，]|\b(?:root|admin)\b(?! pass)", said) or literals(said) or numbers(said)
    return not has_detail and not holds_rule(said) and word_count(said) <= _LABEL_WORDS


def expired(entry: Entry, snapshot: Snapshot) -> Edit | None:
    ending = ending_of(entry.text, snapshot.taken.astimezone().date())
    if ending is None or not ending.proved:
        return None
    reason = f"It is about a time that ended on {ending.day}."
    return with_drops(Edit((RemoveEntry(entry),), Kind.EXPIRED, reason, Cost.PROVED, ending.written), snapshot)


def by_markup(entry: Entry, spot: Spot) -> Edit | None:
    """Remove what the host's own marks condemn: an entry that it calls superseded, or a link to a file that is gone."""
    if spot.kind not in (Kind.SUPERSEDED, Kind.DEAD_LINK):
        return None
    hint = destinations.hint_of(entry.text) if spot.kind is Kind.DEAD_LINK else ""
    evidence = bank.links(entry.text)[0] if spot.kind is Kind.DEAD_LINK else "status: superseded"
    if hint and (literals(hint) or numbers(hint) or gives_order(hint) or holds_rule(hint)):
        reason = f"{spot.reason} The text beside the link is kept, since it has a fact or a rule of its own."
        return Edit((TrimEntry(entry, hint),), spot.kind, reason, Cost.PROVED, evidence)
    return Edit((RemoveEntry(entry),), spot.kind, spot.reason, Cost.PROVED, evidence, (mask(entry.text),))


def repeat(entry: Entry, survivor: Entry, snapshot: Snapshot) -> Edit | None:
    if (passage := word_for_word(entry.text, survivor.text)) is None:
        return None
    reason = f"Repeats “{excerpt(passage, 90)}” in {snapshot.file(survivor.target).name}, which stays."
    return Edit((RemoveEntry(entry, survivor=survivor),), Kind.DUPLICATE, reason, Cost.PROVED, passage)


def said_in(entry: Entry, passage: Passage) -> Edit | None:
    if (words := word_for_word(entry.text, passage.text)) is None:
        return None
    reason = f"{passage.path} says all of it in the same words, and is loaded on every turn."
    return Edit((RemoveEntry(entry, said_in=passage),), Kind.DUPLICATE, reason, Cost.PROVED, words)


def passages_like(
    entries: Sequence[Entry], files: Sequence[Instructions], text_of: Callable[[Entry], str]
) -> Iterator[tuple[Entry, Passage, str]]:
    """Each passage of these files that shares words with an entry, and the headings that narrow it."""
    spots = ((file, spot) for file in files for spot in MarkdownFile(file.text, _PLAIN_MARKDOWN).spots.values())
    found = [(Passage(file.path, spot.text), spot.scope) for file, spot in spots]
    texts = [*(passage.text for passage, _ in found), *map(text_of, entries)]
    for earlier, later in similar_pairs(texts) if found else ():
        if earlier < len(found) <= later:
            yield entries[later - len(found)], *found[earlier]
