"""Cut an entry into sentences and clauses, and put it together again without some of them."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from trimtab.core.text.patterns import lazy_regex

_QUOTED = lazy_regex(
    r"`[^`\n]{0,400}`|「[^「」\n]{0,200}」|\"[^\"\n]{0,200}\"|“[^“”\n]{0,200}”|\[[^\[\]\n]{0,200}\]\([^()\n]{0,300}\)"
    r"|\b(?:e\.g|i\.e|etc|vs|approx|Dr|Mrs?|Ms|Fig|No)\.|(?:^|(?<=\n)|(?<=[.:;] ))\d{1,2}\.(?= )|(?<!\S)\d{1,2}\)|\(\d{1,2}\)"
)
_BRACKETED = lazy_regex(r"\([^()\n]{0,300}\)|（[^（）\n]{0,300}）")
_END = lazy_regex(
    r"(?:[.!?](?:\*\*)?(?=\s|$)|[。！？])\s*|\n\s*"  # of a sentence
    r"|[;；]\s*|(?:,(?!\d)|(?<!\d),|，)\s*| [—–|] |——"  # of a clause
    r"|(?::(?:\*\*)?(?=\s)|：|(?<=[\u3400-\u9fff)])(?<!\d):|(?<!\d):(?=[\u3400-\u9fff①]))\s*"  # of a label
    r"|(?<=\S)(?=[②-⑳])|(?<=\S) (?=[②-⑳])"
)
_ASIDE = lazy_regex(r"(?<=\S)(?: (?=\()|(?=（)|(?<=[^\x00-\x7f])(?=\())(?:\([^()]{8,300}\)|（[^（）]{4,300}）)$")
_LEANS_BACK = lazy_regex(
    r"^Not\b|\b(?:it|its|this|that|these|those|them|there|then|otherwise|instead)\b|[这那它该此]|否则", re.IGNORECASE
)


class Clause(Struct, frozen=True):
    """A clause's `text`, and the punctuation and space that `end` it."""

    text: str
    end: str

    @property
    def is_label(self) -> bool:
        return self.end.startswith((":", "："))

    @property
    def is_aside(self) -> bool:
        return self.text.startswith(("(", "（")) and self.text.endswith((")", "）"))

    @property
    def pause(self) -> int:
        """How strong the break after it is: none, a comma, a semicolon, or the end of a sentence."""
        if re.search(r"[.!?。！？\n]", self.end):
            return 3
        return 2 if re.search("[;；]", self.end) else 1 if self.end.strip() else 0


@lru_cache(maxsize=4096)
def clauses(text: str) -> tuple[Clause, ...]:
    """Split the text so that it joins back. Code, quotations and brackets stay whole. A closing aside is a clause."""
    unquoted = _QUOTED.sub(lambda match: "x" * len(match[0]), text)
    hidden = _BRACKETED.sub(lambda match: f"{match[0][0]}{'x' * (len(match[0]) - 2)}{match[0][-1]}", unquoted)
    found, start = list[Clause](), 0
    for stop, after in (*(match.span() for match in _END.finditer(hidden)), (len(text), len(text))):
        body, end = text[start:stop], text[stop:after]
        if found and not body.strip():
            found[-1] = Clause(found[-1].text, found[-1].end + body + end)
        elif aside := _ASIDE.search(hidden, max(start, stop - 310), stop):
            inside = text[aside.start() : stop].lstrip()
            gap = text[aside.start() : stop - len(inside)]
            found += [Clause(text[start : aside.start()], gap), Clause(inside, end)]
        elif body or end:
            found.append(Clause(body, end))
        start = after
    return tuple(found)


def by_sentence(parts: Sequence[Clause]) -> list[range]:
    """The indexes of each sentence's clauses. A list under a label is one sentence, however many lines it has."""
    ends = [index + 1 for index, part in enumerate(parts) if part.pause == 3 and not part.is_label]
    return [range(start, end) for start, end in pairwise(sorted({0, *ends, len(parts)}))]


def between_semicolons(parts: Sequence[Clause], sentence: range) -> list[range]:
    """Split a sentence's indexes into stretches, at its semicolons."""
    edges = [sentence.start, *(index + 1 for index in sentence[:-1] if parts[index].pause >= 2), sentence.stop]
    return [range(start, end) for start, end in pairwise(edges)]


def joined(parts: Sequence[Clause], indexes: Iterable[int] | None = None) -> str:
    """The text of the clauses at these indexes, or else of all the clauses."""
    chosen = parts if indexes is None else (parts[index] for index in indexes)
    return "".join(part.text + part.end for part in chosen).strip()


def has_label(text: str) -> bool:
    """Whether the text opens as "Backups: …" or "Backups (at night): …" does."""
    return any(part.is_label for part in clauses(text)[:2])


def as_fact(part: Clause) -> str:
    return " ".join(part.text.replace("**", "").split()).lstrip("-*•①②③④⑤⑥⑦⑧⑨ ")


def refers_back(sentence: str) -> bool:
    """Whether a sentence can only be understood with the one before it."""
    return _LEANS_BACK.search(sentence) is not None


def is_cut_of(text: str, shorter: str) -> bool:
    """Whether the shorter text is just some of the text's clauses, and not a rewording."""
    return without(text, {index for index, part in enumerate(clauses(text)) if part.text not in shorter}) == shorter


def without(text: str, cut: Collection[int]) -> str:
    """The text without the clauses at these indexes, and with its punctuation repaired. No word is added."""
    parts, kept = clauses(text), list[Clause]()
    last = max((index for index in range(len(parts)) if index not in cut), default=-1)
    for index, part in enumerate(parts):
        if index not in cut:
            kept.append(part)
        elif kept and part.pause > kept[-1].pause and not (kept[-1].is_label and index < last):
            kept[-1] = Clause(kept[-1].text, part.end)
    return joined(kept).rstrip(",;:，；：—– ")
