"""An entry reduced to what it says, so that two wordings can be compared."""

import re
from functools import cache, lru_cache
from itertools import islice

from msgspec import Struct

from trimtab.core.memory import cues
from trimtab.core.memory.sentences import literals, numbers, prose
from trimtab.core.text.words import fold, stem, terms

# Words that agents swap freely when they write the same note twice.
_SYNONYMS = """short brief concise terse succinct; answer reply response respond; prefer like want favor favour love
    ; delete remove erase wipe purge; approve approval confirm confirmation permission consent; run execute
    ; check verify validate; folder directory dir; repo repository; database db; message msg; phone mobile
    ; store keep kept save live locate; change edit modify alter; config configuration settings; production prod
    ; long lengthy verbose wordy; separator delimiter delimited separated; picture image photo; error failure fail
    ; show display; start begin launch; make create; tell inform notify; need require; doc docs documentation
    ; big large; fast quick; password passphrase; machine box computer; email mail; client customer; timezone tz"""
_CHINESE_SYNONYMS = """回答 回复 答复; 简洁 简短 简练 精简; 喜欢 偏好 偏爱 希望; 确认 同意 批准 点头; 运行 执行
    ; 目录 文件夹; 删除 删掉"""
_CHINESE = {word: group.split()[0] for group in _CHINESE_SYNONYMS.split(";") for word in group.split()}

# Emphasis and framing, which add no fact.
_EMPTY = """always never not no don doesn ever user operator remember reminder note important please sure make ensure
    prefer need take first avoid dislike hate without"""
_EMPTY_CHINESE = re.compile(
    "用户|一定要|必须|务必|记得|总是|每次|一律|都要|请|不要|不得|禁止|使用|喜欢|应该|不?可以|不能|[之以](?=[前后])|[要都先再把是用不]"
)
_PIVOT = re.compile(
    r"\b(?:before|after|over|than|instead of|not|from|into|to|then|above|below|under|unless|until|only|except)\b"
    r"|→|->|之前|之后|而不是|然后|[再到给]",
    re.IGNORECASE,
)
_ONLY_WITH = re.compile(r"\bwithout\b|\bw/o\b")  # "never A without B" asks for B, it does not forbid A
# Scripts and small words of the languages whose negations and synonyms are not known here.
_FOREIGN = re.compile(
    r"(?![\u3400-\u9fff])[^\W\x00-\x7f]|\b(?:der|das|und|ist|le|les|des|est|el|los|las|para|que|una|het|een|non|och)\b"
)
_SIDES = (
    "before 前",
    "after 后",
    "above over more 高于 超过",
    "below under less 低于",
    "on enable",
    "off disable",
    "only 只",
    "unless except 除",
)


class Gist(Struct, frozen=True):
    words: tuple[str, ...]  # in order, without numbers
    terms: frozenset[str]
    numbers: frozenset[str]
    literals: frozenset[str]
    negated: frozenset[str]  # the terms that a negation applies to
    sides: frozenset[int]  # which of before/after, above/below and so on it uses
    figures: tuple[str, ...]  # its numbers, in order
    pivots: dict[str, tuple[frozenset[str], frozenset[str]]]  # the terms on each side of a word of order or direction
    foreign: bool


@lru_cache(maxsize=256)  # each survey asks about the same skills again
def gist(text: str) -> Gist:
    words = _words(text)
    negated = {
        word
        for clause in re.split(r"[,;，；。:：(（]|\.\s|\bbut\b", text)
        if (negation := cues.NEGATION.search(clause)) and not _ONLY_WITH.search(clause, negation.end())
        for word in _words(clause[negation.start() :]) or _words(clause)
    }
    folded = fold(text)
    tokens = set(re.findall(r"[a-z]+", folded)) | {
        word.rstrip("sd") for word in re.findall(r"(?:en|dis)able\w?", folded)
    }
    sides = {
        i for i, side in enumerate(_SIDES) if any(w in tokens if w.isascii() else w in folded for w in side.split())
    }
    pivots = {
        pivot[0].lower(): (frozenset(_words(text[: pivot.start()])), frozenset(_words(text[pivot.end() :])))
        for pivot in islice(_PIVOT.finditer(text), 4)
    }
    return Gist(
        words=tuple(words),
        terms=frozenset(words),
        numbers=frozenset(numbers(text)),
        literals=frozenset(literals(text)),
        negated=frozenset(negated),
        sides=frozenset(sides),
        figures=tuple(re.findall(r"\d+", text)),
        pivots=pivots,
        foreign=_FOREIGN.search(prose(text)) is not None,
    )


def _words(text: str) -> list[str]:
    text = re.sub(r"(?<=[a-z] )A\b", "alpha", text)  # a label, as in "server A", and no article
    for word, canonical in _CHINESE.items():
        text = text.replace(word, f" {canonical} ")
    text = _EMPTY_CHINESE.sub(lambda match: "" if match[0] in "之以" else " ", text)
    found = (_canonical().get(term, term) for term in terms(text.replace("++", "plus").replace("#", "sharp ")))
    return [term for term in found if term and not term.isdigit()]


@cache
def _canonical() -> dict[str, str]:
    """The stem that stands for each synonym, which is empty for a word that adds no fact."""
    heads = {stem(word): stem(group.split()[0]) for group in _SYNONYMS.split(";") for word in group.split()}
    empty = set(terms(_EMPTY))
    return dict.fromkeys(empty, "") | {word: "" if head in empty else head for word, head in heads.items()}
