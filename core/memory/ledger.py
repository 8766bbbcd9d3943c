"""Account for every fact of some entries in the wording that takes their place: kept, moved or dropped."""

import re
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache

from msgspec import Struct
from rapidfuzz import fuzz

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.memory.clauses import Clause, clauses
from trimtab.core.memory.cues import either
from trimtab.core.memory.directives import NEGATION, states_rule
from trimtab.core.memory.facts import Words, all_numbers, literals, numbers, units, without_literals
from trimtab.core.memory.languages import language_of, without_false_friends
from trimtab.core.memory.protection import is_condition, protected
from trimtab.core.safety.secrets import mask
from trimtab.core.text.words import terms

_ENOUGH = 0.4  # of a clause's words, for it to count as still there
_SAME_WORD = 70  # how alike "kept" and "keep" are, out of 100
_NEW_WORDS = 0.3  # of a wording, past which it is no longer made from the entries
# They say that something is wanted, and a terse rule does without them.
_FRAME = either(
    """users?(?:'s)? agent operator assistant wants? prefers? preferred preferences? likes? expects? requires? should must always
    needs? please explicitly strictly really actually currently note important critical make_sure ensure rather instead""",
    "用户 希望 偏好 喜欢 要求 需要 必须 一律 所有 进行 使用 可以 应该 사용자는?",
)
_CONDITION = re.compile(
    r"\b(?:unless|except|without|until|before|after|when|whenever|while|if|but|and|only|than|instead of|because)\b|除非|除了|如果",
    re.IGNORECASE,
)
_LIMITS = (
    either(
        "only unless except just solely exclusively nothing_else solo sólo apenas só seulement nur",
        "只 仅 除 才 만 chỉ",
    ),
    either("ask\\w*(?!_for) approv\\w+ confirm\\w* permission consent sign-?off ok yes", "同意 批准 确认 问 过目"),
)
_OPPOSITES = (
    (either("before", "(?<![目当提])前"), either("after", "(?<![以今最然])后(?![台端备])")),
    (
        either("above over more_than at_least minimum", "高于 超过 至少"),
        either("below under less_than at_most", "低于 少于"),
    ),
    (either("enabled? true on", "开启 启用"), either("disabled? false off", "关闭 禁用")),
    (either("must always required", "必须 一律"), either("optional sometimes", "可选")),
)
_ORDERS = re.compile(
    r"\b(?:over|than|instead of|before|after|then|from|into|to)\b|→|->|>|优先于|先于|再|到", re.IGNORECASE
)
# What follows one of these explains a rule, or names what it is preferred to.
_TAIL = re.compile(r"\b(?:because|since|as it|to avoid|so that|instead of|rather than)\b", re.IGNORECASE)
_BRACKETS = re.compile(r"\([^()]*\)|（[^（）]*）")
_SOFT_DENIAL = re.compile(r"(?i)instead of|rather than|skip|zero|[无未非免没]")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][A-Za-z]{2,40}")
_VERB_LAST = ("ko", "ja")  # their negations follow what they deny


class Ledger(Struct, frozen=True):
    """A fact is a clause, or a literal or number that is missing from a clause which stays."""

    kept: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    literals_gone: tuple[str, ...] = ()  # numbers too, whether alone or with their clause
    rules_gone: tuple[str, ...] = ()  # what may be a preference, a prohibition or a permission
    faults: tuple[str, ...] = ()  # what the wording changes or makes up, each as the end of "It …"


@lru_cache(maxsize=1024)
def ledger(entries: tuple[Entry, ...], wording: str, also_known: str = "") -> Ledger:
    """The wording may use what is in `also_known` without making it up. Secrets are masked first."""
    wording, texts = mask(wording), [mask(entry.text) for entry in entries]
    words, figures = Words.of(wording), all_numbers(wording)
    kept, gone, exact, rules = list[str](), list[str](), list[str](), list[str]()
    for entry, text in zip(entries, texts, strict=True):
        guarded = protected(text, entry.target is Target.USER)
        for index, part in enumerate(clauses(text)):
            if not re.search(r"\w", fact := as_fact(part)):
                continue
            missing = _values_missing(part.text, wording, figures)
            stays = bool(wording) and (fact in wording or _is_said(part, words, wording, index in guarded))
            names = [name for name in _NAME.findall(without_literals(part.text)) if not words.share(name)]
            kept += [fact] if stays else []
            gone += [*missing, *names] if stays else [fact]
            exact += missing
            if index in guarded and (not stays or _values_missing(_core(part), wording, figures)):
                rules.append(fact)
    faults = _faults(texts, wording, also_known) if wording else ()
    return Ledger(*(tuple(dict.fromkeys(found)) for found in (kept, gone, exact, rules, faults)))


def new_literals(source: str, text: str) -> list[str]:
    """The commands, paths and identifiers of the text that the source does not have."""
    known = source.casefold()
    return [literal for literal in literals(text) if literal.casefold() not in known]


def _values_missing(text: str, wording: str, figures: Set[str]) -> list[str]:
    missing = [literal for literal in literals(text) if literal not in wording]
    return missing + [number for number in numbers(without_literals(text)) if number not in figures]


def as_fact(part: Clause) -> str:
    return " ".join(part.text.replace("**", "").split()).lstrip("-*•①②③④⑤⑥⑦⑧⑨ ")


def _content(text: str) -> str:
    return NEGATION.sub(" ", _FRAME.sub(" ", text))


def _is_said(part: Clause, words: Words, wording: str, is_rule: bool) -> bool:
    """Each condition of a rule must be there too: "Never migrate" is not "Never migrate without a backup"."""
    if not words.count(part.text)[1]:
        return not numbers(part.text) or not all_numbers(wording).isdisjoint(numbers(part.text))
    core = _core(part) if is_rule else part.text
    if words.share(_content(core)) < (0.01 if is_rule and is_condition(core) and not states_rule(core) else _ENOUGH):
        return False
    if not is_rule:
        return True
    still_denied, denial = Words.of(" ".join(scope for _, scope in _denials(wording)[0])), NEGATION.search(core)
    firm = [scope for _, scope in _denials(core)[0]] if denial and not _SOFT_DENIAL.fullmatch(denial[0]) else []
    if any(not NEGATION.search(wording) or not still_denied.share(scope) for scope in firm):
        return False
    limited = all(limit.search(wording) for limit in _LIMITS if limit.search(without_literals(core)))
    return limited and all(words.share(_content(piece)) > 0 for piece in _CONDITION.split(core))


def _core(rule: Clause) -> str:
    """Without its reason, and without what stands in brackets unless that limits it."""

    def unless_it_limits(aside: re.Match[str]) -> str:
        return aside[0] if _LIMITS[0].search(aside[0]) or states_rule(aside[0]) else " "

    return _TAIL.split(rule.text if rule.is_aside else _BRACKETS.sub(unless_it_limits, rule.text))[0]


def _faults(texts: Sequence[str], wording: str, also_known: str) -> Iterator[str]:
    source = "\n".join(texts)
    old, new = [part for text in texts for part in clauses(text)], clauses(wording)
    yield from _made_up(f"{source}\n{also_known}", wording)
    yield from _turned_round(texts, wording)
    yield from _figures_changed(source, wording, old, new)
    words, was_here = Words.of(wording), Words.of(f"{source}\n{also_known}")
    for part in (part for part in new if part.text not in source):
        if (origin := _nearest(part.text, old)) is None:
            continue
        for side, other in (pair for sides in _OPPOSITES for pair in (sides, sides[::-1])):
            if (was := side.search(origin.text)) and not side.search(wording) and not other.search(source):
                yield from (f"changes “{was[0]}” to “{now[0]}”" for now in other.finditer(part.text))
        if pivot := _reversed_at(origin.text, part.text):
            yield f"reverses the two sides of “{pivot}”"
        lost = [word for word in _plain_words(origin.text) if not words.share(word)]
        added = [word for word in _plain_words(part.text) if not was_here.share(word)]
        inflected = lost and added and fuzz.ratio(lost[0].lower(), added[0].lower()) >= _SAME_WORD
        if lost and added and not inflected and len(_plain_words(origin.text)) == len(_plain_words(part.text)):
            yield f"changes “{lost[0]}” to “{added[0]}”"


def _reversed_at(old: str, new: str) -> str | None:
    """The word of order or direction whose two sides have changed places, as in "tabs over spaces"."""
    for was in _ORDERS.finditer(old):
        left, right = set(terms(old[: was.start()])), set(terms(old[was.end() :]))
        for now in (now for now in _ORDERS.finditer(new) if now[0].lower() == was[0].lower()):
            before, after = set(terms(new[: now.start()])), set(terms(new[now.end() :]))
            once = len(_ORDERS.findall(old)) == len(_ORDERS.findall(new))
            if once and (left - right) & (after - before) and (right - left) & (before - after):
                return was[0]
    return None


def _plain_words(text: str) -> list[str]:
    return [
        word
        for word in re.findall(r"[A-Za-zÀ-ỹ0-9]{2,}", _content(without_literals(text)))
        if word.isalpha() and terms(word)
    ]


def _nearest(text: str, among: Sequence[Clause]) -> Clause | None:
    """The clause that has most of its words."""
    shared = [(Words.of(part.text).count(_content(text))[0], -len(part.text)) for part in among]
    best = max(range(len(among)), key=shared.__getitem__, default=None)
    return among[best] if best is not None and shared[best][0] else None


def _made_up(source: str, wording: str) -> Iterator[str]:
    yield from (f"adds {literal}" for literal in new_literals(source, wording))
    figures = all_numbers(source)
    yield from (f"adds the number {number}" for number in numbers(without_literals(wording)) if number not in figures)
    known = Words.of(source)
    for part in clauses(wording):
        here, total = known.count(_content(part.text))
        if total - here >= 2 and here < total * _ENOUGH and not part.is_label:
            yield f"adds “{as_fact(part)}”"
            return
    here, total = known.count(_content(wording))
    if total - here > max(total * _NEW_WORDS, 2):
        yield "is in words that the entries do not have"


@lru_cache(maxsize=1024)
def _denials(text: str) -> tuple[list[tuple[str, str]], str]:
    """Each clause that denies something, with the words that it denies. Then all the words that are not denied."""
    denied, affirmed, verb_last = [], [], language_of(text) in _VERB_LAST
    for part in clauses(without_false_friends(text)):
        for piece in re.split(r"\bbut\b|但|[()（）]", part.text):
            first = NEGATION.search(piece)
            scope = "" if first is None else piece[first.end() :]
            if first and (verb_last or not (scope.strip() or piece.strip() == first[0])):
                scope = piece
            denied += [(as_fact(part), _content(scope))] if first else []
            affirmed.append(piece.removesuffix(scope))
    return denied, " ".join(affirmed)


def _turned_round(texts: Sequence[str], wording: str) -> Iterator[str]:
    old = [_denials(text) for text in texts]
    was_denied, was_affirmed = [denial for denials, _ in old for denial in denials], " ".join(said for _, said in old)
    denied, affirmed = _denials(wording)
    for clause in _only_affirmed(was_denied, denied, affirmed, was_affirmed):
        yield f"turns “{clause}” round"
    for clause in _only_affirmed(denied, [(clause, clause) for clause, _ in was_denied], was_affirmed, ""):
        yield f"denies what the entries say: “{clause}”"


def _only_affirmed(
    denials: Sequence[tuple[str, str]], others: Sequence[tuple[str, str]], affirmed: str, anyway: str
) -> Iterator[str]:
    """The denials whose words the other text has, but does not deny. Those in `anyway` may be there for another reason."""
    denied, said = Words.of(" ".join(scope for _, scope in others)), Words.of(affirmed)
    for clause, scope in denials:
        here, total = said.count(scope)
        if (
            total
            and here >= total * _ENOUGH
            and denied.count(scope)[0] * 3 < here
            and Words.of(anyway).share(scope) < 1
        ):
            yield clause


def _figures_changed(source: str, wording: str, old: Sequence[Clause], new: Sequence[Clause]) -> Iterator[str]:
    """A number may keep its digits and still change: by its unit, or by changing places with another."""
    had = units(source)
    for number, unit in sorted(units(wording) - had):
        if any(figure == number and (figure, other) not in units(wording) for figure, other in had if other != unit):
            yield f"changes the unit of {number}"
    for part in (part for part in new if part.text not in source):
        values = _values(part.text)
        for value in values:
            origins = [origin for origin in old if value in _values(origin.text)]
            rival = _nearest(_words_only(part.text), old)
            around = Words.of(" ".join(_words_only(origin.text) for origin in origins))
            named = rival and Words.of(rival.text).count(value)[0]  # as "the spec" names `spec/`
            taken_over = rival and not named and _values(rival.text) and set(_values(rival.text)).isdisjoint(values)
            if origins and taken_over and not around.count(_words_only(part.text))[0]:
                yield f"gives {value} to “{as_fact(part)}”"
        for origin in old:
            if len(values) == 2 and _values(origin.text) == values[::-1] and _shape(origin.text) == _shape(part.text):
                yield f"swaps {values[1]} and {values[0]}"


def _values(text: str) -> tuple[str, ...]:
    return tuple(sorted({*literals(text), *numbers(without_literals(text))}, key=text.find))


def _words_only(text: str) -> str:
    return re.sub(r"\d+", " ", without_literals(text))


def _shape(text: str) -> list[str]:
    """The word before its second value, such as the "to" of "copy A to B"."""
    return re.findall(r"[^\W\d]+|→|->", text[: text.find(_values(text)[1])].replace("`", ""))[-1:]
