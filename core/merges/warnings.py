"""The lines of a skill that say what not to do."""

import re

from trimtab.core.skills.outline import Section, Unit
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import terms

# "Don't" and "avoid" forbid something only where they open a clause: not in "if you don't", or "to avoid".
_BAN = (
    r"(?:^\W*|[-–—:;,.(*]\s*|\b(?:and|but|so|please) )(?:do not|don['’]t|avoid)\b|(?-i:\bDO NOT\b|\b[Dd]o NOT\b)"
    r"|\b(?:never|must not|mustn['’]t|nunca|não (?:use|usar|faça)|niemals|никогда)\b"
    r"|(?<!要)不要|禁止|切勿|严禁|绝不|不得(?!不)"
)
BAN = lazy_regex(_BAN, re.IGNORECASE)
_WARNING = lazy_regex(
    rf"{_BAN}|\b(?:warning|caution|danger(?:ous)?|beware|deprecated|irreversible)\b|^\W*(?:critical|important)\b"
    r"|⚠|警告|注意[:：]",
    re.IGNORECASE,
)
_CLAUSE_END = r"[.!?;:]\**(?:\s|$)|[。！？；：(（—]| - |\b(?:always|but|instead)\b"
_SENTENCES = lazy_regex(r"(?<=[.!?])\s+(?=[A-Z*`])|(?<=[。！？])")


def warns(text: str) -> bool:
    return _WARNING.search(text) is not None


def banned_words(text: str, lists: bool = False) -> set[str]:
    """The words from each ban to the end of its clause. With `lists`, a comma does not end that."""
    end = _CLAUSE_END if lists else rf"{_CLAUSE_END}|, |，"
    return set(terms(" ".join(re.split(end, text[ban.end() :])[0] for ban in BAN.finditer(text))))


def warnings_in(unit: Unit, section: Section) -> list[str]:
    """Its sentences that warn. Under a heading such as "Never", each item of a list does."""
    if unit.code:
        return []
    forbids = BAN.search(section.title) and unit.is_list_item
    return [unit.key] if forbids else list(filter(warns, _SENTENCES.split(unit.key)))
