"""A skill reduced to the terms that it is compared by."""

import re
from collections import Counter
from itertools import filterfalse

from msgspec import Struct

from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.text.words import cjk_share, terms

# Every skill has these, which a small home has too few skills to show.
_SCAFFOLDING = "skill step pitfall verification overview prerequisites note example usage workflow guide user"
_COMMON = frozenset(terms(_SCAFFOLDING))
_TITLE = re.compile(r"\A\s*# .*")
_MAX_CHARS = 60_000  # by then a skill has said what it is about


class Profile(Struct, frozen=True):
    name: frozenset[str]
    head: Counter[str]  # name and description
    whole: Counter[str]
    body: tuple[str, ...]  # in order, without the title or the skill's own name
    cjk: bool


def profile_of(name: str, source: str) -> Profile:
    text = parse_skill(source)
    prose = text.body[:_MAX_CHARS]
    title = _TITLE.match(prose)
    rest = prose[title.end() :] if title else prose
    head = Counter(_terms(f"{name} {text.description}"))
    body = _terms(rest.replace(name, " ") if "-" in name else rest)
    whole = head + Counter(_terms(title[0]) if title else ())
    whole.update(body)
    return Profile(frozenset(_terms(name)), head, whole, tuple(body), cjk_share(prose) > 0.1)


def _terms(text: str) -> list[str]:
    return list(filterfalse(_COMMON.__contains__, terms(text)))
