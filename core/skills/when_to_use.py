"""What a skill says under its own "when to use" heading. Those lines stand in for requests."""

import re
from functools import lru_cache
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.text.files import read_text
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import terms

_TITLE = (
    r"when to (?:use|load|apply|activate)|use (?:this skill |this |it )?when|trigger(?:s| conditions?| phrases?)?\W*$"
    r"|何时使用|什么时候用|使用场景|适用场景|触发(?:条件|场景|词)"
    r"|quando usar|cu[aá]ndo usar|quand l.utiliser|wann verwenden|когда использовать"
)
_SECTION = lazy_regex(
    rf"^#{{1,6}} [^\w\n]*(?:\d+\. )?(?:{_TITLE})[^\n]*(?:\n(?!#{{1,6}} )[^\n]*)*", re.IGNORECASE | re.MULTILINE
)
_WHEN_NOT = lazy_regex(
    r"^\W*(?:do not|don.t|not (?:for|when)|when not|never|avoid|skip\b|except|不要|不适用|não use|no uses?\b)"
    r"|instead\W*$|❌",
    re.IGNORECASE,
)
_ITEM = lazy_regex(r"\s*(?:[-*+]|\d{1,3}[.)])\s+(.*)")
_LEAD_IN = lazy_regex(  # no user says this part, and it would match every description that has it too
    r"^(?:(?:use|load)(?: this(?: skill)?| it)? )?(?:when(?:ever)? |if )?(?:the |a )?"
    r"user (?:asks?|wants?|says?|mentions?|needs?|requests?)(?: you)?(?: to| for| about)?:? ",
    re.IGNORECASE,
)
_MOST_LINES, _LONGEST = 4, 300


def when_to_use(skill: Skill) -> tuple[str, ...]:
    return _read(skill.key, skill.file.revision)


def without_when_to_use(body: str) -> str:
    """For whoever writes a description, which must not be scored on lines that it was written from."""
    return _SECTION.sub("", body)


@lru_cache(maxsize=10_000)
def _read(folder: str, revision: tuple[int, ...]) -> tuple[str, ...]:
    try:
        text = read_text(Path(folder, SKILL_FILE)) or ""
    except Unreadable:
        return ()
    section = _SECTION.search(parse_skill(text).body)
    items, prose = list[str](), list[str]()
    for line in section[0].partition("```")[0].split("\n")[1:] if section else ():
        item = _ITEM.match(line)
        if _WHEN_NOT.search(line):
            if item:
                continue
            break  # what follows says when not to use it
        said = _LEAD_IN.sub("", (item[1] if item else line).replace("**", "").strip())
        if len(terms(said)) > 1 and not said.endswith((":", "：")) and not said.startswith("|"):
            (items if item else prose).append(said)
    return tuple(line for line in items or prose if len(line) <= _LONGEST)[:_MOST_LINES]
