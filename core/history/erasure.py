"""A text that is to be erased, and how it is masked in a copy of a file and in one of Trimtab's records."""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from trimtab.core.memory.facts import Words
from trimtab.core.safety.occurrences import occurrences, values_in
from trimtab.core.safety.secret_shapes import is_distinct
from trimtab.core.safety.secrets import ERASED

_DISTINCT = 8  # a shorter value, such as a PIN, is erased only from a text in which it reads as a secret
_MOSTLY = 0.5
_FRAGMENTS = ("drops", "evidence", "about")  # these may hold just a part of an entry
_PROSE = frozenset(
    {
        "text",
        "new_text",
        "pointer",
        "stand_in",
        "part",
        "lost_lines",
        "summary",
        "reason",
        "notes",
        "fault",
        "override",
        "overridden",
        "carried",
        "section",
        "setting",
        *_FRAGMENTS,
    }
)
_NAMES = frozenset({"id", "path", "to", "files", "blob", "$blob", "digest", "name", "key", "skill"})


class Erasure(Struct, frozen=True):
    """A secret's value or, if `whole`, an entry. That counts only where it stands alone, or is quoted.

    If `about`, it describes a moved entry, and counts where it ends an index line or a note's description.
    If `redacted`, a value that may be a word or a name counts only in a text where it reads as a secret.
    """

    text: str
    whole: bool = False
    about: bool = False
    redacted: bool = False

    @property
    def is_unmistakable(self) -> bool:
        return not (self.whole or self.about) and is_distinct(self.text)

    def from_text(self, text: str) -> str:
        in_json = (json.dumps(self.text, ensure_ascii=escaped)[1:-1] for escaped in (True, False))
        spellings = {self.text, self.text.replace("\n", "\r\n"), *in_json}
        for spelling in (candidate for candidate in spellings if candidate.partition("\n")[0] in text):
            if self.whole:
                text = re.sub(_alone(spelling), rf"\g<1>{ERASED}", text)
            elif self.about:
                text = re.sub(rf'(: |— |"){re.escape(spelling)}(?![^\r\n"])', rf"\g<1>{ERASED}", text)
            elif is_distinct(self.text) if self.redacted else len(self.text) >= _DISTINCT:
                text = text.replace(spelling, ERASED)
            elif self.text in secrets_in(text) or (self.redacted and occurrences(text, [self.text])):
                text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(spelling)}(?![A-Za-z0-9])", ERASED, text)
        return text

    def is_in(self, data: bytes) -> bool:
        """Whether an agent's file still has it. What a redaction passes over does not count."""
        text = data.decode(errors="surrogateescape")
        return bool(occurrences(text, [self.text])) if self.redacted else self.from_text(text) != text

    def from_prose(self, text: str) -> str:
        """Trimtab's own sentences quote the start of an entry."""
        line = " ".join(self.text.split())
        quoted = re.sub("“([^“”]+?)…?”", lambda m: f"“{ERASED}”" if line.startswith(m[1]) else m[0], text)
        return self.from_text(quoted if self.whole else text)


def _alone(entry: str) -> str:
    """A pattern for the entry on lines of its own, where Markdown may give it a bullet, an indent and a comment."""
    lines = r"\n[ \t]*".join(re.escape(line.lstrip(" \t")) for line in entry.split("\n"))
    return rf'(?<![^\n"\ufeff])([ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?){lines}(?=[ \t]*(?:[\r\n"]|<!--|\Z))'


def secrets_in(text: str) -> list[str]:
    """The text may be JSON, as a staged write is."""
    readings = {text, text.replace('\\"', '"').replace("\\n", "\n")}
    return sorted(values_in(readings))


def masked(data: bytes, erasures: Sequence[Erasure]) -> bytes:
    text = data.decode(errors="surrogateescape")
    for erasure in erasures:
        text = erasure.from_text(text)
    return text.encode(errors="surrogateescape")


def masked_record(value: Any, erasures: Sequence[Erasure], key: str = "") -> Any:
    """Paths, names and ids stay, whatever they read like. Outside prose, only an unmistakable value goes."""
    if isinstance(value, dict) and key == "cases":  # a saved request is the name of its field
        return {masked_record(name, erasures, "text"): inner for name, inner in value.items()}
    if isinstance(value, dict):
        return {name: masked_record(inner, erasures, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [masked_record(inner, erasures, key) for inner in value]
    if not isinstance(value, str) or key in _NAMES:
        return value
    for erasure in erasures if key in _PROSE else (each for each in erasures if each.is_unmistakable):
        is_part = erasure.whole and key in _FRAGMENTS and Words.of(erasure.text).share(value) > _MOSTLY
        value = ERASED if is_part and value else erasure.from_prose(value)
    return value
