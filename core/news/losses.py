"""What a removal or a rewrite by the agent took out of memory, and how to bring it back."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache

from trimtab.core.domain.change import Change
from trimtab.core.domain.intents import EntryIntent, ReplaceEntry
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.events import Event
from trimtab.core.memory.clauses import as_fact, clauses
from trimtab.core.memory.cues import NEGATION
from trimtab.core.memory.directives import RuleLevel, rule_levels, states_rule
from trimtab.core.memory.distortions import content_words
from trimtab.core.memory.fact_ledger import ledger
from trimtab.core.memory.facts import Words, all_numbers, literals, numbers, without_literals
from trimtab.core.memory.sentences import sentences
from trimtab.core.news.records import Loss
from trimtab.core.safety.secrets import ERASED, MASK, mask

_STILL_SAID = 0.7  # the share of a clause's words that a sentence must have to be saying it in other words
_PERHAPS_SAID = 0.25  # the share that an entry must have for the loss to be in doubt
_MOST_CUTS = 50
_SAME_CLAUSE = 0.5


def losses(events: Sequence[Event], snapshot: Snapshot, changes: Sequence[Change] = ()) -> list[Loss]:
    """Newest first. The events come oldest first. What the agent still reads on every turn is not lost.

    Nor is what came back, and the operator then took out.
    """
    cuts = [
        (change.at, mask(item.intent.entry.text))
        for change in changes
        for item in (change.items if change.in_effect else ())
        if isinstance(item.intent, EntryIntent | ReplaceEntry)
    ]
    known, heirs, told, found = _Known(snapshot, cuts), dict[tuple[Target, str], str](), set[str](), []
    for event in reversed(events):
        if not (event.target and event.before) or snapshot.file(event.target).problem or ERASED in event.before:
            continue
        present = snapshot.file(event.target).entries
        heir = event.after if event.after in present else heirs.get((event.target, event.after), "")
        rest_removed = not heir and (event.target, event.after) in heirs
        heirs.setdefault((event.target, event.before), heir)
        rules, values = _dropped(Entry(event.target, event.before), event.after)
        cut_later = "\n".join(text for at, text in cuts if at > event.seen)
        rules = tuple(rule for rule in rules if rule not in told and rule not in cut_later and not known.says(rule))
        values = tuple(value for value in values if not (value in told or _has(cut_later, value) or known.has(value)))
        if (rules or values) and event.before not in present:
            told.update(rules, values)
            rules = tuple(sorted(rules, key=lambda rule: not states_rule(rule)))
            nearest = known.nearest(" ".join(sentences_with(rules, mask(event.before))), event) if rules else ""
            found.append(Loss(event, rules, values, heir, nearest, rest_removed))
    return found


@lru_cache(maxsize=2048)
def _dropped(entry: Entry, successor: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The rules that left with an entry, and the values that its rewrite dropped.

    In the agent's own notes, a clause that only may be a rule is mostly a technical remark, so it raises no alarm.
    """
    gone, text = ledger((entry,), successor), mask(entry.text)
    sure = {
        as_fact(part) for part, level in zip(clauses(text), rule_levels(text), strict=True) if level is RuleLevel.RULE
    }
    rules = (rule for rule in gone.rules_gone if entry.target is Target.USER or rule in sure)
    values = (value for value in gone.literals_gone if successor and MASK not in value)
    return tuple(rules), tuple(value for value in values if not _is_updated(value, entry.text, successor))


def _is_updated(value: str, before: str, after: str) -> bool:
    """Whether its clause is still there with another value of the same sort, as when 7 days becomes 14."""
    sort = literals if value in literals(before) else lambda text: numbers(without_literals(text))
    old = [part.text for part in clauses(before) if value in sort(part.text)]
    new = [part.text for part in clauses(after) if set(sort(part.text)) - set(sort(before))]
    return any(Words.of(later).share(without_literals(earlier)) >= _SAME_CLAUSE for earlier in old for later in new)


class _Known:
    """All that the agent reads on every turn."""

    def __init__(self, snapshot: Snapshot, cuts: Sequence[tuple[datetime, str]]) -> None:
        """What the operator `cuts` later still casts doubt on a loss, or their trim would seem to be its cause."""
        entries = [mask(entry.text) for entry in snapshot.entries()]
        self._entries = [(entry, _words(entry)) for entry in entries]
        self._cuts = cuts[-_MOST_CUTS:]
        texts = [*entries, *(file.text for file in snapshot.instructions)]
        self._text = "\n".join(texts)
        self._sentences = [pair for text in texts for pair in _words_by_sentence(text)]

    def has(self, value: str) -> bool:
        return _has(self._text, value)

    def says(self, rule: str) -> bool:
        """Whether one sentence has most of its words. A ban is kept only by a sentence that still denies something."""
        wanted, denies = content_words(rule), NEGATION.search(rule)
        near = (text for text, words in self._sentences if words.share(wanted) >= _STILL_SAID)
        return any(NEGATION.search(text) or not denies for text in near)

    def nearest(self, text: str, event: Event) -> str:
        """The entry that may be saying this in other words. One word in common is no sign of that."""
        wanted, later = (
            content_words(text),
            ((f"{cut} (cut since)", _words(cut)) for at, cut in self._cuts if at > event.seen),
        )
        counts = ((*words.count(wanted), entry) for entry, words in (*self._entries, *later))
        here, total, entry = max(counts, default=(0, 0, ""))
        return entry if here >= max(total * _PERHAPS_SAID, 2) else ""


def _has(text: str, value: str) -> bool:
    """A number is not found inside a longer one."""
    return value in (_numbers(text) if value.replace(".", "").isdecimal() else text)


_words = lru_cache(maxsize=1024)(Words.of)
_numbers = lru_cache(maxsize=8)(all_numbers)


@lru_cache(maxsize=1024)
def _words_by_sentence(text: str) -> list[tuple[str, Words]]:
    return [(sentence, Words.of(sentence)) for line in text.splitlines() for sentence in sentences(line)]


def sentences_with(facts: Iterable[str], text: str) -> list[str]:
    def has(sentence: str, fact: str) -> bool:
        return fact in (*map(as_fact, clauses(sentence)), *literals(sentence), *numbers(without_literals(sentence)))

    return [sentence.strip() for sentence in sentences(text) if any(has(sentence, fact) for fact in facts)]
