"""A skill reduced to the terms that it is compared by.

Profiles are cached, and a skill may hold a secret. So they have no words and no word order, only short hashes.
"""

import re
from array import array
from bisect import bisect_left
from collections import Counter
from hashlib import blake2b
from itertools import filterfalse

from msgspec import Struct

from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.text.words import cjk_share, terms

# Every skill has these, which a small home has too few skills to show.
_SCAFFOLDING = "skill step pitfall verification overview prerequisites note example usage workflow guide user"
_COMMON = frozenset(terms(_SCAFFOLDING))
_MAX_CHARS = 60_000  # by then a skill has said what it is about
ASCII_BIT = 1  # set in the id of a term that is all ASCII


class Profile(Struct, frozen=True, array_like=True, gc=False):
    name: list[int]
    purpose: dict[int, tuple[int, int]]  # each term of the name and description: its count there, and in the body
    term_ids: bytes  # of the whole skill, as 32-bit numbers in ascending order
    term_counts: bytes  # the matching counts
    length: int  # of the body, in terms
    cjk: bool

    def count(self, term: int) -> int:
        ids = memoryview(self.term_ids).cast("I")
        position = bisect_left(ids, term)
        return memoryview(self.term_counts).cast("I")[position] if term in ids[position : position + 1] else 0


class TermIds(dict[str, int]):
    """Gives each term's hash, and remembers it."""

    def __missing__(self, term: str) -> int:
        hashed = int.from_bytes(blake2b(term.encode(), digest_size=4).digest())
        self[term] = hashed | ASCII_BIT if term.isascii() else hashed & ~ASCII_BIT
        return self[term]


def profile_of(name: str, source: str, ids: TermIds) -> tuple[Profile, list[int]]:
    """The profile, and the body's terms in order, without the title or the skill's own name."""

    def term_ids(text: str) -> list[int]:
        return list(map(ids.__getitem__, filterfalse(_COMMON.__contains__, terms(text))))

    text = parse_skill(source)
    prose = text.body[:_MAX_CHARS]
    title = match[0] if (match := re.match(r"\s*# .*", prose)) else ""
    rest = prose.removeprefix(title)
    body = term_ids(rest.replace(name, " ") if "-" in name else rest)
    stated, counts = term_ids(f"{name} {text.description}"), Counter(body)
    purpose = {term: (count, counts[term]) for term, count in sorted(Counter(stated).items())}
    counts.update(stated + term_ids(title))
    ordered = sorted(counts)
    packed = array("I", ordered).tobytes(), array("I", map(counts.__getitem__, ordered)).tobytes()
    cjk = not prose.isascii() and cjk_share(prose) > 0.1
    return Profile(sorted(term_ids(name)), purpose, *packed, len(body), cjk), body
