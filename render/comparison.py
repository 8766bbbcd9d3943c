"""Entries and skills by profile, and how their copies differ."""

from collections import defaultdict
from collections.abc import Sequence
from string import ascii_uppercase

from rich.cells import cell_len, set_cell_size
from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.domain.skills import EDITING, State
from trimtab.core.profiles.comparison import Compared, Comparison, holders_of
from trimtab.core.profiles.entries import ComparedEntry
from trimtab.core.profiles.skills import ComparedSkill, SkillCopy, version_differences
from trimtab.core.safety.display import escaped
from trimtab.core.text.words import count
from trimtab.render.diffs import file_diffs, reworded
from trimtab.render.text import Hanging, line, safe

LEGEND = "● has it   · does not   A, B: versions"
_SHORTEST_NAME = 4


def letter(version: int) -> str:
    return ascii_uppercase[version] if version < len(ascii_uppercase) else "+"


def kind_of(row: Compared) -> str:
    return "skill" if isinstance(row, ComparedSkill) else row.target.value


def title_of(row: Compared) -> str:
    return row.name if isinstance(row, ComparedSkill) else row.versions[0].text


def headings(names: Sequence[str], room: int) -> list[str]:
    """A heading for each profile's column, within `room` cells. Numbers, if shortened names would say too little."""
    whole = list(map(escaped, names))
    for width in range(max(map(cell_len, whole), default=0), 0, -1):
        cut = [name if cell_len(name) <= width else set_cell_size(name, width - 1) + "…" for name in whole]
        if cut != whole and (width < _SHORTEST_NAME or len(set(cut)) < len(cut)):
            break
        if sum(cell_len(name) + 2 for name in cut) <= room:
            return cut
    return [str(number) for number in range(1, len(names) + 1)]


def mark(row: Compared, profile: str) -> Text:
    held = [index for index, names in enumerate(holders_of(row)) if profile in names]
    if profile in row.unreadable:
        return safe("?", "bad")
    if not held:
        return safe("·", "muted")
    return safe("".join(map(letter, held)), "warn" if held[-1] else "") if row.differs else safe("●")


def tally(comparison: Comparison) -> list[str]:
    """A sentence about the entries, and one about the skills."""
    everywhere = len(comparison.opened)

    def sentence(rows: Sequence[Compared], total: str, differing: str) -> str:
        spread = [len(row.profiles) for row in rows if not row.differs]
        parts = (
            (len(rows) - len(spread), differing),
            (sum(held == everywhere for held in spread), "the same in all"),
            (sum(1 < held < everywhere for held in spread), "in some"),
            (sum(held == 1 < everywhere for held in spread), "in only one"),
        )
        listed = ", ".join(f"{number:,} {words}" for number, words in parts if number)
        return f"{total}: {listed}." if listed else f"{total}."

    return [
        sentence(comparison.entries, count(len(comparison.entries), "entry", "entries"), "worded differently"),
        sentence(comparison.skills, count(len(comparison.skills), "skill"), "differing"),
    ]


def comparison_view(
    row: Compared, profiles: Sequence[str], reveal: bool = False, unified: bool = False, numbered: bool = False
) -> RenderableType:
    """What each profile has, then each version against the first. This reads a skill's files."""
    alike: defaultdict[str, list[str]] = defaultdict(list)
    for number, name in enumerate(profiles, 1):
        alike[_standing(row, name)].append(f"{name} ({number})" if numbered else name)
    holders = Group(*(line(f"{what}:", "strong") + " " + line(", ".join(names)) for what, names in alike.items()))
    if isinstance(row, ComparedEntry):
        return Group(*_wordings(row, reveal), Text(), holders)
    parts: list[RenderableType] = [holders]
    for index, version in enumerate(row.versions[1:], 1):
        title = f"━━ − A ({', '.join(row.versions[0].profiles)})  + {letter(index)} ({', '.join(version.profiles)})"
        differences = version_differences(row.versions[0], version)
        parts += [Text(), line(title, "strong"), file_diffs(differences, reveal, unified)]
    if row.versions and not row.differs:
        parts += [Text(), safe(row.versions[0].copies[0].skill.description, "muted", reveal)]
    return Group(*parts)


def _wordings(row: ComparedEntry, reveal: bool) -> list[RenderableType]:
    first, *others = row.versions
    if not others:
        return [safe(first.text, reveal=reveal)]
    pairs = [reworded(first.text, other.text, reveal) for other in others]
    texts = [pairs[0][0], *(new for _, new in pairs)]
    guess = safe("These share most of their words, so they may be one entry, reworded.", "muted")
    return [Hanging([(safe(letter(index), "strong"), text) for index, text in enumerate(texts)]), guess]


def _standing(row: Compared, profile: str) -> str:
    """What a profile has of it, as a label for the profiles of which the same is true."""
    if profile in row.unreadable:
        return f"Cannot be read ({row.unreadable[profile]})"
    if profile not in row.profiles:
        return "Archived in" if isinstance(row, ComparedSkill) and profile in row.archived_in else "Not in"
    if isinstance(row, ComparedEntry):
        return f"Wording {mark(row, profile).plain}" if row.differs else "In"
    copies = [(n, copy) for n, version in enumerate(row.versions) for copy in version.copies if copy.profile == profile]
    return " and ".join((f"Version {letter(n)}" if row.differs else "In") + _particulars(c, row) for n, c in copies)


def _particulars(copy: SkillCopy, row: ComparedSkill) -> str:
    skill, paths = copy.skill, {each.skill.path for version in row.versions for each in version.copies}
    facts = (
        f"at {skill.path}" if len(paths) > 1 else "",
        "disabled" if skill.state is State.DISABLED else "",
        "pinned" if skill.pinned else "",
        skill.barred(*EDITING),
    )
    return f" ({listed})" if (listed := "; ".join(filter(None, facts))) else ""
