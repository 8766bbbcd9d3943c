"""Which language an entry is in, as far as the word lists need to know."""

import re
from functools import lru_cache

from trimtab.core.memory.facts import without_literals
from trimtab.core.text.patterns import lazy_regex

ENGLISH, CHINESE, UNKNOWN = "en", "zh", ""
_SCRIPTS = (
    ("ja", "[\u3040-\u30ff]"),
    ("ko", "[\uac00-\ud7af]"),
    (CHINESE, "[\u3400-\u9fff]"),
    ("ru", "[ыэъё]"),
    ("vi", "[ơưđ\u1ea0-\u1ef9]"),
)
_SMALL_WORDS = {
    ENGLISH: "the and with for from that this when not are has uses use via only is to on at in of by as it or if never"
    " always should must was be all my his her their user prefers wants no unless first after before but each can",
    "es": "el la los las del que con para por una se y en de sin nunca siempre está",
    "pt": "o os da do das dos que com para por uma não em de é está ao na minha meu",
    "fr": "le la les des du est et pour avec dans une ne pas sur de à aux",
    "de": "der die das und ist nicht mit für von den dem ein eine auf bei nie nur",
    "it": "il di che per con non una gli della sono è mai",
    UNKNOWN: "yang dan untuk dengan tidak jangan di ke dari ini itu het een niet van voor geen ang ng mga och inte att",
}
_WORDS = {language: frozenset(words.split()) for language, words in _SMALL_WORDS.items()}
_ENGLISH_SPELLING = lazy_regex("(?:[^i]ed|tion|ly|ck)s?$|th|wh")
_TERSE = 6  # plain words. A shorter text may well have no small word
_LEAST_SHARE = 0.07


@lru_cache(maxsize=4096)
def language_of(text: str) -> str:
    """A note that is all names and figures counts as English."""
    text = without_literals(text)
    for language, script in _SCRIPTS:
        if len(re.findall(script, text)) >= 2:
            return language
    words = re.findall(r"(?<![\w-])[^\W\d_]+(?![\w-])", text)
    hits = {language: sum(word.lower() in small for word in words) for language, small in _WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    plain = [word for word in words if not word[0].isupper()]
    accented = sum(not word.isascii() for word in plain)
    if best != ENGLISH and hits[best] + accented >= 2:
        return best
    if accented > hits[ENGLISH] / 2:
        return UNKNOWN
    signs = hits[ENGLISH] + sum(bool(_ENGLISH_SPELLING.search(word)) for word in plain) / 2
    return ENGLISH if len(plain) < _TERSE or signs >= len(plain) * _LEAST_SHARE else UNKNOWN


def without_false_friends(text: str) -> str:
    """Replace the words that would be misread as English. In Portuguese, "no" means "in the"."""
    return re.sub(r"(?i)\bno\b", "em", text) if language_of(text) == "pt" else text


def is_readable(text: str) -> bool:
    """Whether the rules know enough of the text's language to act with no model."""
    return language_of(text) in (ENGLISH, CHINESE)
