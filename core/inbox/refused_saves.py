"""The facts that the agent tried to save and could not, because its memory was full."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import lru_cache

from trimtab.core.domain.change import Change
from trimtab.core.domain.conversations import RefusedSave, SaveAttempt
from trimtab.core.domain.intents import AddEntry, ReplaceEntry
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.staged import Act, EntryWrite
from trimtab.core.memory.cues import NEGATION
from trimtab.core.memory.facts import Words, values_in
from trimtab.core.memory.sentences import sentences
from trimtab.core.text.files import plain

SOURCE = "refused save"
_KEPT_FOR = timedelta(days=30)
_MOST = 20  # the newest, which are all that is listed
_RETRIES = 10  # the calls after a refusal that may be the same fact again
_SAME_WORDS = 0.75  # the share of the shorter text's words that the other must have to be the same fact


def refused_saves(attempts: Sequence[SaveAttempt], snapshot: Snapshot, changes: Sequence[Change]) -> list[RefusedSave]:
    """Newest first, each fact once. One is left out if it has been saved since, in these words or in others."""
    recent = [n for n, attempt in enumerate(attempts) if attempt.refused and snapshot.taken - attempt.at <= _KEPT_FOR]
    saved = {*(entry.text for entry in snapshot.entries()), *_saved_by_the_operator(changes)} if recent else ()
    found: dict[str, RefusedSave] = {}
    for n in recent[::-1][: 3 * _MOST]:
        attempt, later = attempts[n], attempts[n + 1 :]
        written = [write for act in (Act.REPLACE, Act.ADD) for write in attempt.writes if write.act is act]
        if not written or _is_overtaken(write := written[-1], later):
            continue
        fact, retries = plain(write.text), (retry.text for each in later[:_RETRIES] for retry in each.writes)
        if not any(_says(text, fact) for text in saved) and not any(_repeats(text, fact) for text in retries):
            refused = RefusedSave(attempt.at, write, attempt.writes)
            found.setdefault(refused.id, refused)
    return list(found.values())[:_MOST]


def _is_overtaken(write: EntryWrite, later: Sequence[SaveAttempt]) -> bool:
    """Whether the agent has since changed the entry that a refused write meant to replace."""
    done = (other for attempt in later if not attempt.refused for other in attempt.writes)
    return bool(write.old) and any(write.old in other.text or write.old in other.old for other in done)


def _says(entry: str, fact: str) -> bool:
    """Whether the entry, or one of its sentences, has every word and value of the fact, and does not deny it."""
    parts = (entry, *sentences(entry)) if _words(entry).share(fact) == 1 else ()
    return any(
        _agree(part, fact) and _words(part).share(fact) == 1 and all(value in part for value in values_in(fact))
        for part in parts
    )


def _repeats(text: str, fact: str) -> bool:
    """A retry is mostly shorter, so it is enough that either has the other's words. It keeps some figure or path."""
    shares, values = (_words(text).share(fact), _words(fact).share(text)), values_in(fact)
    keeps_a_value = not values or any(value in text for value in values)
    return bool(text) and max(shares) >= _SAME_WORDS and min(shares) > 0 and keeps_a_value and _agree(text, fact)


def _agree(first: str, second: str) -> bool:
    return bool(NEGATION.search(first)) == bool(NEGATION.search(second))


_words = lru_cache(maxsize=1024)(Words.of)


def _saved_by_the_operator(changes: Sequence[Change]) -> Iterator[str]:
    for item in (item for change in changes if change.in_effect and change.source == SOURCE for item in change.items):
        if isinstance(item.intent, AddEntry | ReplaceEntry):
            yield item.intent.entry.text if isinstance(item.intent, AddEntry) else item.intent.new_text
