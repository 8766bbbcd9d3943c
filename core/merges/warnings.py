"""The lines of a skill that say what not to do."""

import re

from trimtab.core.skills.outline import Section, Unit
from trimtab.core.text.patterns import lazy_regex

_BAN = (
    r"\b(?:never|do not|don['’]t|must not|mustn['’]t|avoid|nunca|não (?:use|usar|faça)|niemals|никогда)\b"
    r"|不要|禁止|切勿|严禁|绝不|不得"
)
BAN = lazy_regex(_BAN, re.IGNORECASE)
_WARNING = lazy_regex(
    rf"{_BAN}|\b(?:warning|caution|danger(?:ous)?|beware|deprecated|irreversible)\b|^\W*(?:critical|important)\b|⚠|警告|注意[:：]",
    re.IGNORECASE,
)
_SENTENCES = lazy_regex(r"(?<=[.!?])\s+(?=[A-Z*`])|(?<=[。！？])")


def warns(text: str) -> bool:
    return _WARNING.search(text) is not None


def warnings_in(unit: Unit, section: Section) -> list[str]:
    """Its sentences that warn. Under a heading such as "Never", all of it does."""
    if unit.code:
        return []
    return [unit.key] if BAN.search(section.title) else list(filter(warns, _SENTENCES.split(unit.key)))
