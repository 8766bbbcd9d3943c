"""Why skills overlap, and where their lines go in a merge."""

from collections import Counter
from itertools import groupby

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.safety.display import shown
from trimtab.core.skills.ledger import Fate
from trimtab.core.skills.merge import Merge
from trimtab.tui.present.text import safe

_TONES = {Fate.KEPT: "muted", Fate.SHARED: "muted", Fate.LOST: "bad"}


def ledger_totals(merge: Merge) -> Text:
    fates = Counter(line.fate for line in merge.ledger)
    placed = ", ".join(f"{fates[fate]:,} {fate}" for fate in Fate if fates[fate] and fate is not Fate.LOST)
    lost = safe(f"{fates[Fate.LOST]:,} lost", "bad" if fates[Fate.LOST] else "good")
    return safe(f"{len(merge.ledger):,} source lines: {placed}, ") + lost


def ledger_view(merge: Merge, reveal: bool = False) -> RenderableType:
    """Every line of every source, the absorbed skills first."""
    blocks = []
    for skill, run in groupby(merge.ledger, lambda line: line.skill):
        lines = list(run)
        texts = shown("\n".join(line.text for line in lines), reveal).split("\n")
        rows = [
            Text.assemble((f"{line.number:>4} {line.fate:<12}", _TONES.get(line.fate, "good")), text)
            for line, text in zip(lines, texts, strict=True)
        ]
        blocks.append(Group(safe(f"── {skill}/SKILL.md", "accent"), *rows, Text()))
    return Group(*blocks[1:], *blocks[:1])
