"""Where each source line is after a merge. Found by reading the result, so it audits an edited merge too."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.merges.sections import ALSO_TITLED
from trimtab.core.safety.secrets import mask
from trimtab.core.skills.description import one_line
from trimtab.core.skills.frontmatter import is_subset, key_blocks, parse_skill
from trimtab.core.skills.outline import heading_key, line_key, outline


class Fate(StrEnum):
    KEPT = "kept"
    SHARED = "shared"
    INLINE = "inline"
    REFERENCE = "reference"
    FRONTMATTER = "frontmatter"
    REWORDED = "reworded"  # its facts are in a text that was written afresh
    ARCHIVE = "archive"  # frontmatter that is about the absorbed skill alone
    LOST = "lost"


class LedgerLine(Struct, frozen=True):
    skill: str
    number: int
    text: str
    fate: Fate


class MergeSource(Struct, frozen=True):
    """A skill's SKILL.md, and the same text with its paths rewritten for each place that it may have gone."""

    path: str
    text: str
    relinked: tuple[str, ...] = ()


class _LineIndex:
    """The lines of a text, as they are compared: list markers, heading levels and wrapping aside."""

    def __init__(self, text: str) -> None:
        lines = text.split("\n")
        self.keys = set(map(line_key, lines))
        sections = outline(parse_skill(text).body)
        self.keys |= {unit.key for section in sections for unit in section.units if not unit.code}
        self.headings = {section.key for section in sections}
        recorded = (line.removeprefix(ALSO_TITLED)[1:-2] for line in lines if line.startswith(ALSO_TITLED))
        self.headings |= {heading_key(title) for line in recorded for title in line.split("”, “")}

    def has(self, key: str, heading: bool = False) -> bool:
        return key in (self.headings if heading else self.keys)


def build_ledger(
    survivor: MergeSource, absorbed: list[MergeSource], result: Mapping[str, str], otherwise: Fate = Fate.LOST
) -> list[LedgerLine]:
    """One line for each non-blank source line. `result` has the merged SKILL.md and the new reference files.

    `otherwise` is the fate of a line that is in none of them.
    """
    merged = result[SKILL_FILE]
    places = [(Fate.INLINE, _LineIndex(merged))]
    places += [(Fate.REFERENCE, _LineIndex(text)) for path, text in result.items() if path != SKILL_FILE]
    before = _LineIndex(survivor.text)
    after = parse_skill(merged)
    ledger = []
    for source in (survivor, *absorbed):
        lines = mask(source.text).split("\n")  # line by line, a private key would not be recognised
        fates: dict[int, Fate] = {}
        for text in (source.text, *source.relinked):
            fates |= {
                n: fate for n, fate in _fates(text, places, before).items() if fates.get(n) in (None, Fate.SHARED)
            }
        fates |= _header_fates(
            source.text, after.fields, one_line(f"{after.description} {after.body}"), places[0][1], before
        )
        if source is survivor:
            kept = {n: fate for n, fate in fates.items() if fate is not Fate.ARCHIVE}
            fates = {n: fate if fate is Fate.REFERENCE else Fate.KEPT for n, fate in kept.items()}
        written = ((n, line) for n, line in enumerate(lines) if line.strip())
        ledger += [LedgerLine(source.path, n + 1, line, fates.get(n, otherwise)) for n, line in written]
    return ledger


def _fates(text: str, places: list[tuple[Fate, _LineIndex]], before: _LineIndex) -> dict[int, Fate]:
    parsed = parse_skill(text)
    offset = text.count("\n") - parsed.body.count("\n")
    fates: dict[int, Fate] = {}

    def fate_of(key: str, heading: bool = False) -> Fate | None:
        found = next((fate for fate, index in places if index.has(key, heading)), None)
        return Fate.SHARED if found is Fate.INLINE and before.has(key, heading) else found

    for section in outline(parsed.body):
        if section.level and (fate := fate_of(section.key, heading=True)):
            fates[section.start + offset] = fate
        for unit in section.units:
            whole = None if unit.code else fate_of(unit.key)
            for number, line in enumerate(unit.lines, unit.start + offset):
                if fate := whole or fate_of(line_key(line)):
                    fates[number] = fate
    return fates


def _header_fates(
    text: str, fields: Mapping[object, object], said: str, merged: _LineIndex, before: _LineIndex
) -> dict[int, Fate]:
    parsed = parse_skill(text)
    lines = (parsed.opening + parsed.header + parsed.closing).split("\n")[:-1]
    carried = {
        line
        for key, block in key_blocks(parsed.header).items()
        if (key in fields and is_subset(parsed.fields.get(key), fields[key]))
        or (key == "description" and one_line(parsed.description) in said)
        for line in block.split("\n")
    }
    kept = ((number, line) for number, line in enumerate(lines) if line in carried or merged.has(line_key(line)))
    fates = {number: Fate.SHARED if before.has(line_key(line)) else Fate.FRONTMATTER for number, line in kept}
    return dict.fromkeys(range(len(lines)), Fate.ARCHIVE) | fates
