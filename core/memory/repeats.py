"""Texts that repeat each other, or disagree."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.memory.clauses import clauses, refers_back
from trimtab.core.memory.cues import any_of
from trimtab.core.memory.directives import gives_order, holds_rule
from trimtab.core.memory.fact_ledger import ledger
from trimtab.core.memory.facts import Words, literals, numbers, without_literals, word_count
from trimtab.core.memory.sentences import sentences
from trimtab.core.safety.secrets import mask
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import fold, stem, terms

_NO_MEANING = lazy_regex(
    r"^(?:[-*•] )?(?:the )?(?:user (?=prefers|likes|wants|is |has |uses|lives|works)|please )?"
    r"|\b(?:the|an|each|every|always)\b|\ba (?=[a-z])|\*\*|`"
)
_TOKEN = lazy_regex(r"\b(?:no|not|never),|\w+|[^\w\s.,;:!。，；：！]")
_NARROWS = any_of("unless except only but otherwise however", "除非 除了 但 否则")
_CHANGED = any_of(
    "now no_longer instead switched moved changed updated replaced", "改[用为成到] 换成 现在 现已 不再 迁[移到]"
)
_SETTING = lazy_regex(r"(.{6,60}?)(?: is (called |named )?|: |是|：)([^\s，。]{2,30}?)[.。]?")
_NOT_SUBJECT = lazy_regex(r"(?i)\b(?:not|no|never|always|don't|run|runs|listens|lives)\b|不要?|别|可以")
_PARTNERS = 8  # per text, so that a huge file is not compared pair by pair
_COMMON = 200
_MOST_WORDS = 0.8
_LONGEST = 2000  # characters: a longer text is a document, and is only matched word for word


def similar_pairs(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The indexes of the pairs that share enough words to be worth comparing, the earlier first."""
    holders: defaultdict[str, list[int]] = defaultdict(list)
    sizes: list[int] = []
    for later, text in enumerate(texts):
        keys = set(terms(text)) or {text}
        shared = Counter(earlier for key in sorted(keys) for earlier in holders[key][-_COMMON:])
        close = (earlier for earlier, n in shared.most_common(_PARTNERS) if n * 3 >= min(len(keys), sizes[earlier]))
        yield from ((earlier, later) for earlier in sorted(close))
        sizes.append(len(keys))
        for key in keys:
            holders[key].append(later)


def word_for_word(text: str, other: str) -> str | None:
    """The passage of `other` that is the whole text, but for case, punctuation, articles and emphasis.

    Of a longer text, it must be whole sentences, and the others must not bear on them.
    """
    wanted, theirs = [_normalised(part) for part in sentences(text)], sentences(other)
    if not any(wanted) or any(literal not in other for literal in literals(text)):
        return None
    if _normalised(text) == _normalised(other):
        return other
    found = [_normalised(part) for part in theirs]
    for start in (index for index, sentence in enumerate(found) if sentence == wanted[0]):
        end = start + len(wanted)
        before, after = "".join(theirs[:start]), "".join(theirs[end:])
        if found[start:end] == wanted and not (_sets_scope(before) or _NARROWS.search(after) or refers_back(after)):
            return "".join(theirs[start:end]).strip()
    return None


@lru_cache(maxsize=2048)  # the dashboard plans again after every change
def says_it_all(text: str, other: str) -> bool:
    """Whether `other` seems to have every fact of the text, in other words or another order. This is no proof."""
    if max(len(text), len(other)) > _LONGEST or Words.of(other).share(body := _body(text)) < _MOST_WORDS:
        return False
    found = ledger((Entry(Target.MEMORY, body),), other, other)
    return word_count(body) >= 2 and not found.gone and not found.faults and not _reordered(body, other)


def disagreement(text: str, other: str) -> str | None:
    """What two texts that are otherwise alike differ in, such as "7001 against 7002"."""
    if max(len(text), len(other)) > _LONGEST:
        return None
    pairs = product(sentences(mask(text)), sentences(mask(other)))
    return next(filter(None, (_differ(ours.strip(), theirs.strip()) for ours, theirs in pairs)), None)


def announces_change(text: str) -> bool:
    return _CHANGED.search(text) is not None


def _differ(ours: str, theirs: str) -> str | None:
    if (set_to := _SETTING.fullmatch(ours)) and (other := _SETTING.fullmatch(theirs)):
        named = fold(set_to[1]) == fold(other[1]) and (len(terms(set_to[1])) > 1 or (set_to[2] and other[2]))
        if named and fold(set_to[3]) != fold(other[3]):
            return f"{set_to[3]} against {other[3]}"
    subject = _subject(ours)
    if len(subject) < 2 or subject != _subject(theirs) or _normalised(ours) == _normalised(theirs):
        return None
    only_ours = [number for number in numbers(ours) if number not in numbers(theirs)]
    only_theirs = [number for number in numbers(theirs) if number not in numbers(ours)]
    if len(only_ours) == len(only_theirs) == 1:
        return f"{only_ours[0]} against {only_theirs[0]}"
    faults = ledger((Entry(Target.MEMORY, ours),), theirs, theirs).faults
    return "one says the opposite of the other" if faults and not only_ours and not only_theirs else None


@lru_cache(maxsize=8192)
def _subject(sentence: str) -> frozenset[str]:
    """The sentence's words, without the figures, the negations and the words of change."""
    bare = _NOT_SUBJECT.sub(" ", _CHANGED.sub(" ", sentence))
    return frozenset(term for term in terms(bare) if not term.isdigit())


@lru_cache(maxsize=8192)
def _normalised(text: str) -> tuple[str, ...]:
    """The text's words and signs in order. Numbers keep their points and commas."""
    words = _TOKEN.findall(_NO_MEANING.sub("", fold(text).strip()))
    return (*(stem(word) if word.endswith("ing") else word for word in words), *numbers(text))


def _sets_scope(before: str) -> bool:
    """Whether this text may limit the sentences after it. Only rules with no label or place surely do not."""
    placed = re.match(r"(?i)\W*(?:in|for|on|when|if|while|during)\b|[在对当]", before)
    apart = all(holds_rule(sentence) or gives_order(sentence) for sentence in sentences(before) if sentence.strip())
    return bool(placed) or not apart or any(part.is_label for part in clauses(before))


def _body(text: str) -> str:
    """The text without a label such as "Notes:", since two notes of one fact seldom have the same label."""
    first, *rest = clauses(text)
    plain = first.is_label and rest and not numbers(first.text) and without_literals(first.text) == first.text
    generic = re.match(r"(?i)\W*(?:about|notes?|context)\b", text)
    return text[len(first.text + first.end) :] if plain and generic else text


def _reordered(text: str, other: str) -> bool:
    """The same words in another order may well say the reverse: "A backs up to B", "B backs up to A"."""
    ours, theirs = re.findall(r"\w", fold(text)), re.findall(r"\w", fold(other))
    return ours != theirs and sorted(ours) == sorted(theirs)
