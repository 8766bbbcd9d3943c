"""How much of one skill can be found in another, after a merge that somebody else made."""

import re
from collections.abc import Iterator

from msgspec import Struct
from rapidfuzz import fuzz, process

from trimtab.core.safety.secrets import mask
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.outline import line_key, outline
from trimtab.core.skills.package import Package, SupportFile
from trimtab.core.text.files import plain
from trimtab.core.text.words import fold

_REWORDED = 85  # similarity, of 100
# Where two lines differ in one of these, they say different things however alike they look.
_DECISIVE = re.compile(r"\d+|--?[a-z][\w-]*|[\w.~-]*/[\w./-]+|\b(?:not|no|never|without|only)\b|n't|[不别勿禁]")


class Carried(Struct, frozen=True):
    """Lines are those of the body that say something: headings, fences and rules are not counted."""

    lines: int
    reworded: int
    missing_lines: tuple[tuple[int, str], ...]  # numbered, with secrets masked
    files: int
    missing_files: tuple[str, ...]

    @property
    def percent(self) -> int:
        return 100 * (self.lines - len(self.missing_lines)) // self.lines if self.lines else 100

    @property
    def complete(self) -> bool:
        return not self.missing_lines and not self.missing_files


def carried(absorbed: Package, target: Package | None) -> Carried:
    """Every text file of the target counts, since a host moves text into reference files."""
    texts = [target.text, *(file.text or "" for file in target.files)] if target else []
    known = list(dict.fromkeys(_key(line) for text in texts for line in plain(text).split("\n")))
    flowed = f" {' '.join(_key(line) for text in texts for line in plain(text).split(chr(10)))} "
    source = plain(absorbed.text)
    masked, lines = mask(source).split("\n"), list(_lines(source))
    inexact = [(number, key) for number, key in lines if f" {key} " not in flowed]
    missing = tuple((number + 1, masked[number]) for number, key in inexact if not _reworded(key, known))
    lost = tuple(file.path for file in absorbed.files if not _arrived(file, target, flowed))
    return Carried(len(lines), len(inexact) - len(missing), missing, len(absorbed.files), lost)


def _lines(source: str) -> Iterator[tuple[int, str]]:
    body = parse_skill(source).body
    offset = source.count("\n") - body.count("\n")
    for unit in (unit for section in outline(body) for unit in section.units):
        for number, line in enumerate(unit.lines, unit.start + offset):
            if re.search(r"\w", line) and not line.lstrip().startswith(("```", "~~~")):
                yield number, _key(line)


def _key(line: str) -> str:
    return fold(line_key(line).replace("**", "").replace("`", ""))


def _reworded(key: str, known: list[str]) -> bool:
    decisive = set(_DECISIVE.findall(key))
    near = process.extract(key, known, scorer=fuzz.ratio, score_cutoff=_REWORDED)
    return any(set(_DECISIVE.findall(line)) == decisive for line, _, _ in near)


def _arrived(file: SupportFile, target: Package | None, flowed: str) -> bool:
    """Under any name or, for a document, as part of another."""
    if target and any((other.data, other.link) == (file.data, file.link) for other in target.files):
        return True
    text = file.text if file.path.endswith(".md") else None
    return bool(target and text) and all(f" {key} " in flowed for _, key in _lines(plain(text or "")))
