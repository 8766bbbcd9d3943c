"""A better description from a skill's own words, where they will do."""

import re

from trimtab.core.domain.skills import Skill
from trimtab.core.skills.description import one_line
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import terms

# An opening that every skill could have, and that uses up the part that the model sees.
_FILLER = lazy_regex(
    r"(?:(?:use|load|invoke|trigger)(?: this(?: skill)?)? (?:when(?:ever)?|for|to|if)"
    r"|this skill (?:should be used when|is for|helps(?: you)?(?: to)?|provides|covers)"
    r"|(?:an? )?(?:(?:complete|comprehensive|expert|full|step-by-step|end-to-end) )?"
    r"(?:guide|guidance|skill|workflow|procedure|instructions|playbook) (?:for|to|on)|how to) "
    r"(?:(?:the |a )?(?:user|you) (?:asks?|wants?|needs?)(?: to| for| about)? )?",
    re.IGNORECASE,
)
_BREAK = lazy_regex(r"(?<=\w\w)[.!](?= [A-Z]|$)|[。！；：]|[;:](?= )| [—–-]{1,2} |——| ?[(（]")
_WEAK_BREAK = lazy_regex(r", |(?<!,) (?:and|or|with|using|via|when|while|that) ")  # only worth it to lose a filler
_FEWEST_TERMS = 3


def from_own_words(skill: Skill, room: int) -> str | None:
    """The longest whole statement that opens the description and fits, if it tells the model more than it sees now."""
    text = one_line(skill.description).strip("'\"")
    seen = skill.index.description
    if filler := _FILLER.match(text):
        text, seen = text[filler.end() :], seen[filler.end() :]
    if skill.is_cut:
        seen = re.sub(r"[A-Za-z]*\.\.\.$", "", seen)  # half a word tells it nothing
    ends = [match.start() for match in _BREAK.finditer(text)] + [len(text)]
    ends += [match.start() for match in _WEAK_BREAK.finditer(text)] if filler and text[:1].isalpha() else []
    statement = text[: max((end for end in ends if end <= room), default=0)]
    said = set(terms(statement))
    if len(said) < _FEWEST_TERMS or not said > set(terms(seen)) or statement.count("(") != statement.count(")"):
        return None
    return statement[0].upper() + statement[1:] if statement.partition(" ")[0].isalpha() else statement
