"""Why skills overlap, and where their lines go in a merge."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.merges.groups import why_survivor
from trimtab.core.merges.line_ledger import Fate
from trimtab.core.merges.operator_choices import MergeSheet
from trimtab.core.merges.planner import Merge
from trimtab.core.safety.display import shown
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.text.files import plain
from trimtab.core.text.words import count
from trimtab.render.skills import activity, rendered
from trimtab.render.text import line, safe

_TONES = {Fate.KEPT: "muted", Fate.SHARED: "muted", Fate.LOST: "bad"}
_FATE_WORDS = {Fate.SHARED: "in both", Fate.INLINE: "added", Fate.ARCHIVE: "archived"}

UNREAD_BY_MODEL = "Without a model, Trimtab can miss places where these skills disagree."


def roles(sheet: MergeSheet, now: datetime) -> Iterator[tuple[str, Text]]:
    """What becomes of each skill in the group, the survivor first."""
    suggested = sheet.group.skills[0]
    for skill in sorted(sheet.group.skills, key=lambda skill: skill is not sheet.survivor):
        about = f"  {skill.origin}, {count(skill.uses, 'use')}, {activity(skill, now)}"
        if skill is sheet.survivor and sheet.absorbed:
            role, about = (
                "Stays",
                f"  {why_survivor(sheet.group)}" if skill is suggested else f"{about}; your choice",
            )
        elif skill in sheet.absorbed:
            role = "Archived"
        else:
            role, about = "Untouched", f"{about}; {skill.locked or skill.anchored or 'left as it is'}"
        yield role, line(skill.path) + safe(about, "muted")


def advice_view(sheet: MergeSheet) -> Text:
    if (advice := sheet.advice) is None:
        return safe(f"{UNREAD_BY_MODEL}  i: ask", "muted")
    if sheet.follows_advice:
        return safe(f"This is the model's text. {advice.reason} {advice.ledger}") + safe(
            "  i: use Trimtab's text", "muted"
        )
    return safe(advice.verdict, "warn") + safe("  i: use its text" if advice.written else "", "muted")


def merged_document(merge: Merge, reveal: bool = False) -> RenderableType:
    text = parse_skill(shown(plain(merge.text), reveal))
    return Group(safe(text.description, "muted", reveal), Text(), rendered(text.body))


def ledger_totals(merge: Merge) -> Text:
    fates = Counter(line.fate for line in merge.ledger)
    placed = ", ".join(
        f"{fates[fate]:,} {_FATE_WORDS.get(fate, fate)}" for fate in Fate if fates[fate] and fate is not Fate.LOST
    )
    lost = safe(f"{fates[Fate.LOST]:,} lost", "bad" if fates[Fate.LOST] else "good")
    return lost + safe(f" of {len(merge.ledger):,} lines: {placed}")


def ledger_view(merge: Merge) -> RenderableType:
    """Every line of every source, the absorbed skills first."""
    blocks = []
    for skill, run in groupby(merge.ledger, lambda line: line.skill):
        rows = [
            safe(f"{line.number:>4} {_FATE_WORDS.get(line.fate, line.fate):<12}", _TONES.get(line.fate, "good"))
            + safe(line.text)
            for line in run
        ]
        blocks.append(Group(safe(f"── {skill}/SKILL.md", "accent"), *rows, Text()))
    return Group(*blocks[1:], *blocks[:1])
