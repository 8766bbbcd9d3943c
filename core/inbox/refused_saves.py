"""The facts that the agent tried to save and could not, because its memory was full."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from trimtab.core.domain.change import Change
from trimtab.core.domain.conversations import SaveAttempt
from trimtab.core.domain.intents import AddEntry, ReplaceEntry
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.staged import Act, EntryWrite
from trimtab.core.memory.facts import Words, values_in
from trimtab.core.text.files import digest, plain

KEPT_FOR = timedelta(days=30)
_RETRIED = 0.6  # the share of a refused text's words that a later one must have to be the same fact, reworded
SOURCE = "refused save"


class RefusedSave(Struct, frozen=True):
    at: datetime
    write: EntryWrite

    @property
    def id(self) -> str:
        return digest(f"refused {self.write.target} {self.write.text}".encode())[:8]


def refused_saves(attempts: Sequence[SaveAttempt], snapshot: Snapshot, changes: Sequence[Change]) -> list[RefusedSave]:
    """Newest first, each fact once. One is left out if it has been saved since, in these words or in others."""
    saved = {*(entry.text for entry in snapshot.entries()), *_saved_by_the_operator(changes)}
    later: list[str] = []
    found = []
    for attempt in (attempt for attempt in reversed(attempts) if snapshot.taken - attempt.at <= KEPT_FOR):
        writes = [write for write in attempt.writes if write.act in (Act.ADD, Act.REPLACE)]
        for write in writes if attempt.refused else ():
            fact = plain(write.text)
            if not any(_has_all(text, fact) for text in saved) and not any(_retries(text, fact) for text in later):
                found.append(RefusedSave(attempt.at, write))
        later += (write.text for write in writes)
    return found


def _has_all(text: str, fact: str) -> bool:
    """An entry that has all the words of a fact may still say its opposite, so only a shortening of one counts."""
    return fact in text or (_is_within(fact.casefold().split(), text.casefold().split()) and len(fact) > len(text) / 2)


def _is_within(words: Iterable[str], others: Iterable[str]) -> bool:
    rest = iter(others)
    return all(word in rest for word in words)


def _retries(text: str, fact: str) -> bool:
    """A retry is mostly shorter, so it is enough that either has most of the other. It keeps some figure or path."""
    shares = Words.of(text).share(fact), Words.of(fact).share(text)
    values = values_in(fact)
    return max(shares) >= _RETRIED and min(shares) > 0 and (not values or any(value in text for value in values))


def _saved_by_the_operator(changes: Sequence[Change]) -> Iterator[str]:
    for item in (item for change in changes if change.in_effect and change.source == SOURCE for item in change.items):
        if isinstance(item.intent, AddEntry | ReplaceEntry):
            yield item.intent.entry.text if isinstance(item.intent, AddEntry) else item.intent.new_text
