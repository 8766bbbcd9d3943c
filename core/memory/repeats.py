"""Texts that repeat each other, or disagree."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.memory.clauses import clauses, leans_back
from trimtab.core.memory.cues import either
from trimtab.core.memory.directives import holds_rule, orders
from trimtab.core.memory.facts import Words, literals, numbers, without_literals
from trimtab.core.memory.ledger import ledger
from trimtab.core.memory.sentences import sentences
from trimtab.core.safety.secrets import mask
from trimtab.core.text.words import fold, stem, terms

_NO_MEANING = re.compile(
    r"^(?:[-*•] )?(?:the )?(?:user (?=prefers|likes|wants|is |has |uses|lives|works)|please )?"
    r"|\b(?:the|an|each|every|always)\b|\ba (?=[a-z])|\*\*|`"
)
_TOKEN = re.compile(r"\b(?:no|not|never),|\w+|[^\w\s.,;:!。，；：！]")
_NARROWS = either("unless except only but otherwise however", "除非 除了 但 否则")
_CHANGED = either(
    "now no_longer instead switched moved changed updated replaced", "改[用为成到] 换成 现在 现已 不再 迁[移到]"
)
_SETTING = re.compile(r"(.{6,60}?)(?: is (called |named )?|: |是|：)([^\s，。]{2,30}?)[.。]?")
_PARTNERS = 8  # per text, so that a huge file is not compared pair by pair
_COMMON = 200
_MOST_WORDS = 0.8
_LONGEST = 2000  # characters: a longer text is a document, and is only matched word for word


def alike(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of the pairs that share enough words to be worth comparing, the earlier first."""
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
    wanted, theirs = [_skeleton(part) for part in sentences(text)], sentences(other)
    if not any(wanted) or any(literal not in other for literal in literals(text)):
        return None
    if _skeleton(text) == _skeleton(other):
        return other
    found = [_skeleton(part) for part in theirs]
    for start in (index for index, sentence in enumerate(found) if sentence == wanted[0]):
        end = start + len(wanted)
        before, after = "".join(theirs[:start]), "".join(theirs[end:])
        if found[start:end] == wanted and not (_sets_scope(before) or _NARROWS.search(after) or leans_back(after)):
            return "".join(theirs[start:end]).strip()
    return None


def says_it_all(text: str, other: str) -> bool:
    """Whether `other` seems to have every fact of the text, in other words or another order. This is no proof."""
    if max(len(text), len(other)) > _LONGEST or Words.of(other).share(_body(text)) < _MOST_WORDS:
        return False
    body = _body(text)
    found = ledger((Entry(Target.MEMORY, body),), other, other)
    return Words.of(body).count(body)[1] >= 2 and not found.gone and not found.faults and not _reordered(body, other)


def disagreement(text: str, other: str) -> str | None:
    """What two texts that are otherwise alike differ in, such as "7001 against 7002"."""
    if max(len(text), len(other)) > _LONGEST:
        return None
    for ours in sentences(mask(text)):
        for theirs in sentences(mask(other)):
            if found := _differ(ours.strip(), theirs.strip()):
                return found
    return None


def replaces(later: str) -> bool:
    """Whether the text says that something has changed."""
    return _CHANGED.search(later) is not None


def _differ(ours: str, theirs: str) -> str | None:
    if (set_to := _SETTING.fullmatch(ours)) and (other := _SETTING.fullmatch(theirs)):
        named = fold(set_to[1]) == fold(other[1]) and (len(terms(set_to[1])) > 1 or (set_to[2] and other[2]))
        if named and fold(set_to[3]) != fold(other[3]):
            return f"{set_to[3]} against {other[3]}"
    a, b = _subject(ours), _subject(theirs)
    if len(a) < 2 or a != b or _skeleton(ours) == _skeleton(theirs):
        return None
    only_ours, only_theirs = (
        [number for number in numbers(text) if number not in numbers(rest)]
        for text, rest in ((ours, theirs), (theirs, ours))
    )
    if len(only_ours) == len(only_theirs) == 1:
        return f"{only_ours[0]} against {only_theirs[0]}"
    faults = ledger((Entry(Target.MEMORY, ours),), theirs, theirs).faults
    return "one says the opposite of the other" if faults and not only_ours and not only_theirs else None


@lru_cache(maxsize=8192)
def _subject(sentence: str) -> frozenset[str]:
    """Its words, without the figures, the negations and the words of change."""
    bare = re.sub(
        r"(?i)\b(?:not|no|never|always|don't|run|runs|listens|lives)\b|不要?|别|可以", " ", _CHANGED.sub(" ", sentence)
    )
    return frozenset(term for term in terms(bare) if not term.isdigit())


@lru_cache(maxsize=8192)
def _skeleton(text: str) -> tuple[str, ...]:
    """Its words and signs in order. Numbers keep their points and commas."""
    words = _TOKEN.findall(_NO_MEANING.sub("", fold(text).strip()))
    return (*(stem(word) if word.endswith("ing") else word for word in words), *numbers(text))


def _sets_scope(before: str) -> bool:
    """Only a rule of its own, with no label or place, surely leaves the sentences after it as they would be alone."""
    placed = re.match(r"(?i)\W*(?:in|for|on|when|if|while|during)\b|[在对当]", before)
    apart = all(holds_rule(sentence) or orders(sentence) for sentence in sentences(before) if sentence.strip())
    return bool(placed) or not apart or any(part.is_label for part in clauses(before))


def _body(text: str) -> str:
    """Without a label that has no figure or literal, since two notes of one fact seldom have the same."""
    first, *rest = clauses(text)
    plain = first.is_label and rest and not numbers(first.text) and without_literals(first.text) == first.text
    return (
        text[len(first.text + first.end) :] if plain and re.match(r"(?i)\W*(?:about|notes?|context)\b", text) else text
    )


def _reordered(text: str, other: str) -> bool:
    """The same words in another order may well say the reverse: "A backs up to B", "B backs up to A"."""
    ours, theirs = re.findall(r"\w", fold(text)), re.findall(r"\w", fold(other))
    return ours != theirs and sorted(ours) == sorted(theirs)
