"""Words and terms, for comparing texts in any script."""

import sys
import threading
import unicodedata
from functools import lru_cache
from itertools import chain

from Stemmer import Stemmer

from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.stop_words import STOP_WORDS

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
# Vowel signs and accents that are characters of their own. To a pattern they are not letters, so they would end a word.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3\u0e31-\u0e3a\u0e47-\u0e4e"
WORD = rf"[^\W_{CJK}]+(?:[{_MARKS}][^\W_{CJK}]*)*"
CJK_PARTICLES = lazy_regex("[的了吗呢吧啊]")

_CJK_CHARACTER = lazy_regex(f"[{CJK}]")
_RUN = lazy_regex(rf"([{CJK}]+)|{WORD}")
_STEMMER = Stemmer("english", 0)
_STEMMING = threading.Lock()  # a stemmer holds the word that it is working on, so threads must take turns


def has_cjk(text: str) -> bool:
    return _CJK_CHARACTER.search(text) is not None


def cjk_share(text: str) -> float:
    return len(_CJK_CHARACTER.findall(text)) / max(len(text), 1)


def weight(text: str) -> int:
    """Length in Latin-sized characters: one CJK character says about as much as three letters."""
    return len(text) + 2 * len(_CJK_CHARACTER.findall(text))


def fold(text: str) -> str:
    """The text without differences of case or character width."""
    return unicodedata.normalize("NFKC", text).casefold()


def stem(word: str) -> str:
    if len(word) < 4 or not (word.isascii() and word.isalpha()):
        return word
    with _STEMMING:
        return str(_STEMMER.stemWord(word))


def terms(text: str) -> list[str]:
    """Stemmed content words. Scripts that are written without spaces give pairs of characters."""
    return list(chain.from_iterable(map(_terms_between_spaces, fold(text).split())))


@lru_cache(maxsize=50_000)
def _terms_between_spaces(text: str) -> tuple[str, ...]:
    found: list[str] = []
    for match in _RUN.finditer(text):
        if match[1]:
            for run in CJK_PARTICLES.split(match[1]):
                found.extend(run[i : i + 2] for i in range(len(run) - 1))
        elif match[0] not in STOP_WORDS:
            found.append(stem(match[0]))
    return tuple(map(sys.intern, found))


def slug(text: str, words: int = 4, ascii_only: bool = False) -> str:
    """A short file name made of the text's first content words. May be empty."""
    if ascii_only:
        text = _RUN.sub(lambda run: " " if run[1] else run[0], text)
        text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    kept = [run[0][:20] for run in _RUN.finditer(fold(text)) if run[0] not in STOP_WORDS and not run[0].isdigit()]
    return "-".join(list(dict.fromkeys(kept))[:words])[:48].strip("-")


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
