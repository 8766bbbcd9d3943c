"""What a new wording changes or makes up, as against what it only leaves out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from rapidfuzz import fuzz

from trimtab.core.memory.clauses import Clause, as_fact, clauses
from trimtab.core.memory.cues import NEGATION, any_of
from trimtab.core.memory.directives import gives_order
from trimtab.core.memory.facts import Words, all_numbers, literals, numbers, units, values_in, without_literals
from trimtab.core.memory.languages import language_of, without_false_friends
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import terms

ENOUGH_WORDS = 0.4  # of a clause's words, for it to count as still there
_SAME_WORD = 70  # how alike "kept" and "keep" are, out of 100
_NEW_WORDS = 0.3  # of a wording, past which it is no longer made from the entries
# These words only say that something is wanted, and a terse rule does without them.
_FRAMING = any_of(
    """users?(?:'s)? agent operator assistant wants? prefers? preferred preferences? likes? expects? requires?
    should must always needs? please explicitly strictly really actually currently note important critical
    make_sure ensure rather instead""",
    "用户 希望 偏好 喜欢 要求 需要 必须 一律 所有 进行 使用 可以 应该 사용자는?",
)
_OPPOSITES = (
    (any_of("before", "(?<![目当提])前"), any_of("after", "(?<![以今最然])后(?![台端备])")),
    (
        any_of("above over more_than at_least minimum", "高于 超过 至少"),
        any_of("below under less_than at_most", "低于 少于"),
    ),
    (any_of("enabled? true on", "开启 启用"), any_of("disabled? false off", "关闭 禁用")),
    (any_of("must always required", "必须 一律"), any_of("optional sometimes", "可选")),
)
_DIRECTION = lazy_regex(r"\b(?:over|than|instead of|before|after|then|from|into|to)\b|→|->|>|优先于|先于|再|到", re.I)
_VERB_LAST = ("ko", "ja")  # their negations follow what they deny
_JOINS = lazy_regex(r"\b(?:and|but|while|whereas)\b|而|但", re.IGNORECASE)
_NEGATIVE = lazy_regex(r"(?<![^\s(:=])[-−]\d+")
_EITHER = any_of("or", "或")


def distortions(texts: Sequence[str], wording: str, also_known: str) -> Iterator[str]:
    """Describe each change of meaning, in words that complete "It …"."""
    source = "\n".join(texts)
    old, new = [part for text in texts for part in clauses(text)], clauses(wording)
    yield from made_up(f"{source}\n{also_known}", wording)
    yield from _negations_changed(texts, wording)
    yield from _figures_changed(source, wording, old, new)
    yield from _swapped_words(old, new)
    words, was_here = Words.of(wording), Words.of(f"{source}\n{also_known}")
    for part in (part for part in new if part.text not in source):
        if (origin := nearest_clause(part.text, old)) is None:
            continue
        for side, opposite in (pair for sides in _OPPOSITES for pair in (sides, sides[::-1])):
            if (was := side.search(origin.text)) and not side.search(wording) and not opposite.search(source):
                yield from (f"changes “{was[0]}” to “{now[0]}”" for now in opposite.finditer(part.text))
        offers_choice = _EITHER.search(part.text) and not NEGATION.search(part.text)
        if offers_choice and not _EITHER.search(source) and re.search(r"\band\b|和|并", origin.text):
            yield "changes “and” to “or”"
        if pivot := _reversed_at(origin.text, part.text):
            yield f"reverses the two sides of “{pivot}”"
        old_words, new_words = _plain_words(origin.text), _plain_words(part.text)
        lost = [word for word in old_words if not words.share(word)]
        added = [word for word in new_words if not was_here.share(word)]
        inflected = lost and added and fuzz.ratio(lost[0].lower(), added[0].lower()) >= _SAME_WORD
        if lost and added and not inflected and len(old_words) == len(new_words):
            yield f"changes “{lost[0]}” to “{added[0]}”"


def _swapped_words(old: Sequence[Clause], new: Sequence[Clause]) -> Iterator[str]:
    """Two words that have changed places between like phrases, as in "tabs in Go and spaces in Python"."""
    before, after = list(_phrases(old)), list(_phrases(new))
    was, now = _phrase_indexes(before), _phrase_indexes(after)
    paths = {(was[term], now[term]): term for term in was if term in now}
    for (a, to_a), (b, to_b) in combinations(paths, 2):
        if a == b or to_a == to_b:
            continue
        (words_a, bans_a), (words_b, bans_b) = before[a], before[b]
        crossed = a < b and to_a > to_b and (a, to_b) in paths and (b, to_a) in paths
        flipped = bans_a != bans_b and (after[to_a][1], after[to_b][1]) == (bans_b, bans_a)
        shared = len(words_a.keys() & words_b.keys())
        if (crossed and (b - a == 1 or shared >= 2)) or (flipped and shared):
            yield f"swaps “{words_a[paths[a, to_a]]}” and “{words_b[paths[b, to_b]]}”"
            return


def _phrases(parts: Sequence[Clause]) -> Iterator[tuple[dict[str, str], bool]]:
    """For each phrase, yield its words by their stems, and whether it denies something."""
    for phrase in (phrase for part in parts for phrase in _JOINS.split(part.text)):
        by_stem = {term: word for word in re.findall(r"\w+", content_words(phrase)) for term in terms(word)}
        yield by_stem, bool(NEGATION.search(phrase))


def _phrase_indexes(phrases: Sequence[tuple[dict[str, str], bool]]) -> dict[str, int]:
    """For each word that is in just one phrase, the index of that phrase."""
    times = Counter(term for words, _ in phrases for term in words)
    return {term: place for place, (words, _) in enumerate(phrases) for term in words if times[term] == 1}


def _reversed_at(old: str, new: str) -> str | None:
    """The word of order or direction whose two sides have changed places, as in "tabs over spaces"."""
    for was in _DIRECTION.finditer(old):
        left, right = set(terms(old[: was.start()])), set(terms(old[was.end() :]))
        for now in (now for now in _DIRECTION.finditer(new) if now[0].lower() == was[0].lower()):
            before, after = set(terms(new[: now.start()])), set(terms(new[now.end() :]))
            once = len(_DIRECTION.findall(old)) == len(_DIRECTION.findall(new))
            if once and (left - right) & (after - before) and (right - left) & (before - after):
                return was[0]
    return None


def _plain_words(text: str) -> list[str]:
    words = re.findall(r"[A-Za-zÀ-ỹ0-9]{2,}", content_words(without_literals(text)))
    return [word for word in words if word.isalpha() and terms(word)]


def nearest_clause(text: str, among: Sequence[Clause]) -> Clause | None:
    """The clause that has most of the text's words. Of two that have as many, it is the shorter."""
    wanted = content_words(text)
    shared = {part: Words.of(part.text).count(wanted)[0] for part in among}
    return max(filter(shared.get, among), key=lambda part: (shared[part], -len(part.text)), default=None)


def made_up(source: str, wording: str) -> Iterator[str]:
    yield from (f"adds {literal}" for literal in new_literals(source, wording))
    figures = all_numbers(source)
    yield from (f"adds the number {number}" for number in numbers(without_literals(wording)) if number not in figures)
    known = Words.of(source)
    for part in clauses(wording):
        here, total = known.count(content_words(part.text))
        new_order = total and not here and (NEGATION.search(part.text) or gives_order(part.text))
        if (new_order or (total - here >= 2 and here < total * ENOUGH_WORDS)) and not part.is_label:
            yield f"adds “{as_fact(part)}”"
            return
    here, total = known.count(content_words(wording))
    if total - here > max(total * _NEW_WORDS, 2):
        yield "is in words that the entries do not have"


@lru_cache(maxsize=1024)
def denials_in(text: str) -> tuple[list[tuple[str, str]], str]:
    """Return each clause that denies something with the words that it denies, and all the words that are not denied."""
    denied, affirmed, verb_last = [], [], language_of(text) in _VERB_LAST
    for part in clauses(without_false_friends(text)):
        for piece in re.split(r"\bbut\b|但|[()（）]", part.text):
            first = NEGATION.search(piece)
            scope = "" if first is None else piece[first.end() :]
            if first and (verb_last or not (scope.strip() or piece.strip() == first[0])):
                scope = piece
            denied += [(as_fact(part), content_words(scope))] if first else []
            affirmed.append(piece.removesuffix(scope))
    return denied, " ".join(affirmed)


def _negations_changed(texts: Sequence[str], wording: str) -> Iterator[str]:
    old = [denials_in(text) for text in texts]
    was_denied, was_affirmed = [denial for denials, _ in old for denial in denials], " ".join(said for _, said in old)
    denied, affirmed = denials_in(wording)
    for clause in _only_affirmed(was_denied, denied, affirmed, was_affirmed):
        yield f"turns “{clause}” round"
    for clause in _only_affirmed(denied, [(clause, clause) for clause, _ in was_denied], was_affirmed, ""):
        yield f"denies what the entries say: “{clause}”"


def _only_affirmed(
    denials: Sequence[tuple[str, str]], others: Sequence[tuple[str, str]], affirmed: str, anyway: str
) -> Iterator[str]:
    """The denials whose words the other text has, but does not deny. Those in `anyway` are passed over."""
    denied, said = Words.of(" ".join(scope for _, scope in others)), Words.of(affirmed)
    for clause, scope in denials:
        here, total = said.count(scope)
        is_affirmed = total and here >= total * ENOUGH_WORDS and denied.count(scope)[0] * 3 < here
        if is_affirmed and Words.of(anyway).share(scope) < 1:
            yield clause


def _figures_changed(source: str, wording: str, old: Sequence[Clause], new: Sequence[Clause]) -> Iterator[str]:
    """A number may keep its digits and still change: by its unit, or by changing places with another."""
    had = units(source)
    for signed in sorted(set(_NEGATIVE.findall(source)) ^ set(_NEGATIVE.findall(wording))):
        if signed[1:] in all_numbers(source) & all_numbers(wording) and not (signed in source and signed in wording):
            yield f"changes the sign of {signed[1:]}"
    for number, unit in sorted(units(wording) - had):
        if any(figure == number and (figure, other) not in units(wording) for figure, other in had if other != unit):
            yield f"changes the unit of {number}"
    for part in (part for part in new if part.text not in source):
        values = _values(part.text)
        for value in values:
            origins = [origin for origin in old if value in _values(origin.text)]
            rival = nearest_clause(_words_only(part.text), old)
            around = Words.of(" ".join(_words_only(origin.text) for origin in origins))
            named = rival and Words.of(rival.text).count(value)[0]  # as "the spec" names `spec/`
            taken_over = rival and not named and _values(rival.text) and set(_values(rival.text)).isdisjoint(values)
            if origins and taken_over and not around.count(_words_only(part.text))[0]:
                yield f"gives {value} to “{as_fact(part)}”"
        for origin in (origin for origin in old if len(values) == 2 and _values(origin.text) == values[::-1]):
            if _word_between_values(origin.text) == _word_between_values(part.text):
                yield f"swaps {values[1]} and {values[0]}"


def _values(text: str) -> tuple[str, ...]:
    return tuple(sorted(set(values_in(text)), key=text.find))


def _words_only(text: str) -> str:
    return re.sub(r"\d+", " ", without_literals(text))


def _word_between_values(text: str) -> list[str]:
    """The word before the text's second value, such as the "to" of "copy A to B"."""
    return re.findall(r"[^\W\d]+|→|->", text[: text.find(_values(text)[1])].replace("`", ""))[-1:]


def content_words(text: str) -> str:
    return NEGATION.sub(" ", _FRAMING.sub(" ", text))


def new_literals(source: str, text: str) -> list[str]:
    """The commands, paths and identifiers of the text that the source does not have."""
    known = source.casefold()
    return [literal for literal in literals(text) if literal.casefold() not in known]
