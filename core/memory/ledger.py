"""Account for every fact of some entries in the wording that takes their place: kept, moved or dropped."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.memory.clauses import Clause, clauses
from trimtab.core.memory.cues import either
from trimtab.core.memory.directives import NEGATION, protected
from trimtab.core.memory.facts import Words, literals, numbers, spelled_numbers, units, without_literals
from trimtab.core.memory.languages import language_of
from trimtab.core.safety.secrets import mask
from trimtab.core.text.words import terms

_ENOUGH = 0.5  # of a clause's words, for it to count as still there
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
    either("ask\\w* approv\\w+ confirm\\w* permission consent sign-?off ok yes", "同意 批准 确认 问 过目"),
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
_RANKS = re.compile(r"(\b(?:prefer|favou?r|value)\w*\b[^.;]{0,80}?) (?:over|to) | > ", re.IGNORECASE)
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
    words, figures = Words.of(wording), {*numbers(wording), *spelled_numbers(wording)}
    kept, gone, exact, rules = list[str](), list[str](), list[str](), list[str]()
    for entry, text in zip(entries, texts, strict=True):
        guarded = protected(text, entry.target is Target.USER)
        for index, part in enumerate(clauses(text)):
            if not re.search(r"\w", fact := _tidy(part)):
                continue
            missing = [literal for literal in literals(part.text) if literal not in wording]
            missing += [number for number in numbers(without_literals(part.text)) if number not in figures]
            stays = bool(wording) and (fact in wording or _is_said(part, words, wording, index in guarded))
            kept += [fact] if stays else []
            names = [name for name in _NAME.findall(without_literals(part.text)) if not words.share(name)]
            gone += [*missing, *names] if stays else [fact]
            exact += missing
            if index in guarded and (not stays or any(not re.fullmatch(r"\d{4}-.*", lost) for lost in missing)):
                rules.append(fact)
    faults = _faults(texts, wording, also_known) if wording else ()
    return Ledger(*(tuple(dict.fromkeys(found)) for found in (kept, gone, exact, rules, faults)))


def new_literals(source: str, text: str) -> list[str]:
    """The commands, paths and identifiers of the text that the source does not have."""
    known = source.casefold()
    return [literal for literal in literals(text) if literal.casefold() not in known]


def _tidy(part: Clause) -> str:
    return " ".join(part.text.replace("**", "").split()).lstrip("-*•①②③④⑤⑥⑦⑧⑨ ")


def _content(text: str) -> str:
    return NEGATION.sub(" ", _FRAME.sub(" ", text))


def _is_said(part: Clause, words: Words, wording: str, is_rule: bool) -> bool:
    """Each condition of a rule must be there too: "Never migrate" is not "Never migrate without a backup"."""
    if words.share(_content(part.text)) < _ENOUGH:
        return False
    if not words.count(part.text)[1]:
        return not numbers(part.text) or not set(numbers(part.text)).isdisjoint(numbers(wording))
    if not is_rule:
        return True
    denials, still_denied = _denials(part.text)[0], Words.of(" ".join(scope for _, scope in _denials(wording)[0]))
    if any(not NEGATION.search(wording) or not still_denied.share(scope) for _, scope in denials):
        return False
    rule = re.split(r"\bbecause\b", part.text)[0]
    limited = all(limit.search(wording) for limit in _LIMITS if limit.search(without_literals(rule)))
    return limited and all(words.share(_content(piece)) > 0 for piece in _CONDITION.split(rule))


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
        lost = [word for word in _plain_words(origin.text) if not words.share(word)]
        added = [word for word in _plain_words(part.text) if not was_here.share(word)]
        if lost and added and len(_plain_words(origin.text)) == len(_plain_words(part.text)):
            yield f"changes “{lost[0]}” to “{added[0]}”"


def _plain_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[A-Za-zÀ-ỹ]{2,}", _content(without_literals(text))) if terms(word)]


def _nearest(text: str, among: Sequence[Clause]) -> Clause | None:
    """The clause that has most of its words."""
    shared = [(Words.of(part.text).count(_content(text))[0], -len(part.text)) for part in among]
    best = max(range(len(among)), key=shared.__getitem__, default=None)
    return among[best] if best is not None and shared[best][0] else None


def _made_up(source: str, wording: str) -> Iterator[str]:
    yield from (f"adds {literal}" for literal in new_literals(source, wording))
    figures = {*numbers(source), *spelled_numbers(source)}
    figures |= {piece.lstrip("0") for figure in figures if "-" in figure for piece in figure.split("-")}
    yield from (f"adds the number {number}" for number in numbers(without_literals(wording)) if number not in figures)
    known = Words.of(source)
    for part in clauses(wording):
        here, total = known.count(_content(part.text))
        if total - here >= 2 and here < total * _ENOUGH and not part.is_label:
            yield f"adds “{_tidy(part)}”"
            return
    here, total = known.count(_content(wording))
    if total - here > max(total * _NEW_WORDS, 2):
        yield "is in words that the entries do not have"


@lru_cache(maxsize=1024)
def _denials(text: str) -> tuple[list[tuple[str, str]], str]:
    """Each clause that denies something, with the words that it denies. Then all the words that are not denied."""
    denied, affirmed, verb_last = [], [], language_of(text) in _VERB_LAST
    for part in clauses(text):
        said = _RANKS.sub(lambda match: f"{match[1] or ''} not ", part.text)
        for piece in re.split(r"\bbut\b|但", said):
            first = NEGATION.search(piece)
            scope = "" if first is None else piece[first.end() :]
            if first and (verb_last or not Words.of("").count(_content(scope))[1]):
                scope = piece
            denied += [(_tidy(part), _content(scope))] if first else []
            affirmed.append(piece.removesuffix(scope))
    return denied, " ".join(affirmed)


def _turned_round(texts: Sequence[str], wording: str) -> Iterator[str]:
    old = [_denials(text) for text in texts]
    was_denied, was_affirmed = [denial for denials, _ in old for denial in denials], " ".join(said for _, said in old)
    denied, affirmed = _denials(wording)
    for clause in _only_affirmed(was_denied, denied, affirmed, was_affirmed):
        yield f"turns “{clause}” round"
    for clause in _only_affirmed(denied, was_denied, was_affirmed, ""):
        yield f"says “{clause}”, which the entries do not deny"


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
            and denied.count(scope)[0] * 2 < here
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
            taken_over = rival and _values(rival.text) and set(_values(rival.text)).isdisjoint(values)
            if origins and taken_over and not around.count(_words_only(part.text))[0]:
                yield f"gives {value} to “{_tidy(part)}”"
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
