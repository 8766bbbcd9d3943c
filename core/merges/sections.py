"""The text that only an absorbed skill has, and its place in the survivor."""

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from trimtab.core.skills.outline import Section, Unit, outline
from trimtab.core.text.markdown import open_fence

ALSO_TITLED = "The text that it shares with this skill was headed "


def unique_sections(body: str, known: Sequence[Section]) -> list[Section]:
    """The sections of `body`, cut down to the units that the `known` ones lack. Order and wording stay."""
    sections = outline(body)
    known_units = {(section.warns, unit.key) for section in known for unit in section.units}
    procedures = [[unit.key for unit in section.units] for section in known]
    kept: list[Section] = []
    for whole in reversed(sections):
        new = {index for index, unit in enumerate(whole.units) if (whole.warns, unit.key) not in known_units}
        section = replace(whole, units=_with_context(whole.units, new | _own_procedure(whole, new, procedures)))
        heads_something = bool(kept) and kept[-1].level > section.level > 1 and _encloses(section, kept[-1], sections)
        if section.units or heads_something:
            kept.append(section)
    return kept[::-1]


def only_units(sections: Sequence[Section], wanted: Callable[[Unit, Section], bool]) -> list[Section]:
    """The sections that have such units, cut down to those and to what they cannot be read without."""
    chosen = ({index for index, unit in enumerate(section.units) if wanted(unit, section)} for section in sections)
    pairs = zip(sections, chosen, strict=True)
    return [replace(section, units=_with_context(section.units, new)) for section, new in pairs if new]


def _own_procedure(section: Section, new: set[int], procedures: Sequence[list[str]]) -> set[int]:
    """Numbered steps stay together, unless they are a known procedure, in its order, with a few more."""
    steps = [index for index, unit in enumerate(section.units) if unit.numbered]
    shared = [section.units[index].key for index in steps if index not in new]
    known = len(shared) * 2 >= len(steps) and any(_in_order(shared, procedure) for procedure in procedures)
    if known or not shared:
        return set()
    following = range(steps[-1] + 1, len(section.units))
    end = next((index for index in following if not (section.units[index].indent or section.units[index].code)), None)
    return set(range(steps[0], end or len(section.units)))


def _in_order(keys: Sequence[str], procedure: Sequence[str]) -> bool:
    remaining = iter(procedure)
    return all(key in remaining for key in keys)


def _with_context(units: Sequence[Unit], new: set[int]) -> list[Unit]:
    """A new unit brings what it cannot be read without: its parent item, its lead-in, what it leads in to."""
    wanted = set(new)
    for index in new:
        indent = units[index].indent
        for earlier in range(index - 1, -1, -1):
            if indent == 0:
                break
            if units[earlier].indent < indent:
                wanted.add(earlier)
                indent = units[earlier].indent
        if index and units[index].code and _leads_in(units[index - 1]):
            wanted.add(index - 1)
        if _leads_in(units[index]) and index + 1 < len(units):
            wanted.add(index + 1)
    return [units[index] for index in sorted(wanted)]


def _leads_in(unit: Unit) -> bool:
    return not unit.code and unit.lines[-1].rstrip(" *").endswith((":", "："))


def _encloses(outer: Section, inner: Section, sections: Sequence[Section]) -> bool:
    return all(section.level > outer.level for section in sections if outer.start < section.start < inner.start)


def other_titles(body: str, kept: Sequence[Section], merged: str) -> str:
    """A line with the headings whose text is all in the survivor already: a heading can carry a condition."""
    present = {section.key for section in (*kept, *outline(merged))} | {""}
    titles = dict.fromkeys(f"“{section.title}”" for section in outline(body) if section.key not in present)
    return f"{ALSO_TITLED}{', '.join(titles)}." if titles else ""


def unit_text(units: Sequence[Unit]) -> str:
    """Join the units. Those that were apart stay apart, unless both are list items."""
    text = ""
    for previous, unit in zip([None, *units], units, strict=False):
        if previous:
            listed = previous.is_list_item and unit.is_list_item
            text += "\n" if previous.end == unit.start or listed else "\n\n"
        text += "\n".join(unit.lines).rstrip("\n")
    return with_fence_closed(text)


def sections_text(sections: Sequence[Section], top: int = 2) -> str:
    """The sections under their own headings, none of them above level `top`."""
    pieces = []
    for section in sections:
        if section.title:
            pieces.append(f"{'#' * min(max(section.level, 2) + top - 2, 6)} {section.title}")
        if section.units:
            pieces.append(unit_text(section.units))
    return "\n\n".join(pieces)


def inline(body: str, sections: Sequence[Section], name: str) -> tuple[str, list[Section]]:
    """Add each section to the survivor's section of the same title. Returns those that have none."""
    own = [section for section in outline(body) if section.level > 1]
    titles = Counter(section.key for section in own)
    targets = {section.key: section for section in own if titles[section.key] == 1}
    lines = body.split("\n")
    additions: dict[int, str] = {}
    unplaced: list[Section] = []
    for section in sections:
        target = targets.get(section.key)
        under_unplaced = bool(unplaced) and section.level > unplaced[-1].level > 1
        if target is None or under_unplaced:
            unplaced.append(section)
        elif section.units:
            end = target.units[-1].end if target.units else target.start + 1
            additions[end] = additions.get(end, "") + f"\nFrom `{name}`:\n\n{unit_text(section.units)}\n"
    for end in sorted(additions, reverse=True):
        followed_by_gap = end >= len(lines) or not lines[end].strip()
        lines.insert(end, additions[end].removesuffix("\n") if followed_by_gap else additions[end])
    return "\n".join(lines), unplaced


def with_fence_closed(text: str) -> str:
    """The text with any code block closed, so that what is added after it is not swallowed."""
    fence = open_fence(text) if "```" in text or "~~~" in text else ""
    return f"{text.rstrip()}\n{fence}" if fence else text
