"""The facts that the agent tried to save and could not, because its memory was full."""

from collections.abc import Iterable, Iterator, Sequence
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
        retries = [retry.text for each in later[:_RETRIES] for retry in each.writes]
        facts = _facts(attempt)
        settled = [write for write in facts if _is_settled(plain(write.text), saved, retries)]
        writes = tuple(write for write in attempt.writes if write not in settled and not _is_overtaken(write, later))
        for write in (write for write in reversed(facts) if write in writes):
            refused = RefusedSave(attempt.at, write, writes)
            found.setdefault(refused.id, refused)
    return list(found.values())[:_MOST]


def _facts(attempt: SaveAttempt) -> list[EntryWrite]:
    """The writes that bring something new. Beside an addition, a replacement is there to make room."""
    added, replaced = ([write for write in attempt.writes if write.act is act] for act in (Act.ADD, Act.REPLACE))
    return added or replaced[-1:]


def _is_settled(fact: str, saved: Iterable[str], retries: Iterable[str]) -> bool:
    return any(_says(text, fact) for text in saved) or any(_repeats(text, fact) for text in retries)


def _is_overtaken(write: EntryWrite, later: Sequence[SaveAttempt]) -> bool:
    """Whether the agent has since changed the entry that a refused write meant to replace or remove."""
    done = (other for attempt in later if not attempt.refused for other in attempt.writes)
    changed = (other for other in done if other.target is write.target and other.act is not Act.ADD)
    return bool(write.old) and any(write.old in other.text or write.old in other.old for other in changed)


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
