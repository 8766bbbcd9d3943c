"""Where each source line is after a merge. Found by reading the result, so it audits an edited merge too."""

import re
from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.merges.sections import ALSO_TITLED
from trimtab.core.safety.secrets import mask
from trimtab.core.skills.frontmatter import key_blocks, parse_skill, within
from trimtab.core.skills.outline import heading_key, line_key, outline

_RECORDED = re.compile(r"^# merged(?: from [^:]+)?: ")


class Fate(StrEnum):
    KEPT = "kept"
    SHARED = "shared"
    INLINE = "inline"
    REFERENCE = "reference"
    FRONTMATTER = "frontmatter"
    LOST = "lost"


class LedgerLine(Struct, frozen=True):
    skill: str
    number: int
    text: str
    fate: Fate


class Source(Struct, frozen=True):
    """A skill's SKILL.md, and the same text with its paths rewritten for each place that it may have gone."""

    path: str
    text: str
    relinked: tuple[str, ...] = ()


class _Index:
    """The lines of a text, as they are compared: list markers, heading levels and wrapping aside."""

    def __init__(self, text: str) -> None:
        lines = text.split("\n")
        self.keys = {line_key(form) for line in lines for form in (line, _RECORDED.sub("", line))}
        sections = outline(parse_skill(text).body)
        self.keys |= {unit.key for section in sections for unit in section.units if not unit.code}
        self.headings = {section.key for section in sections}
        recorded = (line.removeprefix(ALSO_TITLED)[1:-2] for line in lines if line.startswith(ALSO_TITLED))
        self.headings |= {heading_key(title) for line in recorded for title in line.split("”, “")}


def account(survivor: Source, absorbed: list[Source], result: Mapping[str, str]) -> list[LedgerLine]:
    """One line for each non-blank source line. `result` has the merged SKILL.md and the new reference files."""
    merged = result[SKILL_FILE]
    places = [(Fate.INLINE, _Index(merged))]
    places += [(Fate.REFERENCE, _Index(text)) for path, text in result.items() if path != SKILL_FILE]
    before = _Index(survivor.text)
    after = parse_skill(merged)
    ledger = []
    for source in (survivor, *absorbed):
        own = source is survivor
        lines = mask(source.text).split("\n")  # line by line, a private key would not be recognised
        fates: dict[int, Fate] = {}
        for text in (source.text, *source.relinked):
            fates |= {
                n: fate for n, fate in _fates(text, places, before).items() if fates.get(n) in (None, Fate.SHARED)
            }
        fates |= _header_fates(source.text, after.fields, " ".join(after.description.split()), places[0][1], before)
        for number, line in enumerate(lines):
            if line.strip():
                fate = fates.get(number, Fate.LOST)
                ledger.append(
                    LedgerLine(source.path, number + 1, line, Fate.KEPT if own and fate is not Fate.LOST else fate)
                )
    return ledger


def _fates(text: str, places: list[tuple[Fate, _Index]], before: _Index) -> dict[int, Fate]:
    parsed = parse_skill(text)
    offset = text.count("\n") - parsed.body.count("\n")
    fates: dict[int, Fate] = {}

    def fate_of(key: str) -> Fate | None:
        found = next((fate for fate, index in places if key in index.keys), None)
        return Fate.SHARED if found is Fate.INLINE and key in before.keys else found

    sections = outline(parsed.body)
    for section in sections:
        for unit in section.units:
            whole = None if unit.code else fate_of(unit.key)
            for number, line in enumerate(unit.lines, unit.start + offset):
                if fate := whole or fate_of(line_key(line)):
                    fates[number] = fate
    for section in sections[1:]:
        found = next((fate for fate, place in places if section.key in place.headings), None)
        if found:
            fates[section.start + offset] = (
                Fate.SHARED if found is Fate.INLINE and section.key in before.headings else found
            )
    return fates


def _header_fates(
    text: str, fields: Mapping[object, object], description: str, merged: _Index, before: _Index
) -> dict[int, Fate]:
    parsed = parse_skill(text)
    lines = (parsed.opening + parsed.header + parsed.closing).split("\n")[:-1]
    carried = {
        line
        for key, block in key_blocks(parsed.header).items()
        if (key in fields and within(parsed.fields.get(key), fields[key]))
        or (key == "description" and " ".join(parsed.description.split()) in description)
        for line in block.split("\n")
    }
    fates = {}
    for number, line in enumerate(lines):
        if line in carried or line_key(line) in merged.keys:
            fates[number] = Fate.SHARED if line_key(line) in before.keys else Fate.FRONTMATTER
    return fates
