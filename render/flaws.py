"""What `skills check` finds."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from trimtab.core.skills.checks import HEADLINES, Flaw
from trimtab.render.curator import severity_cell
from trimtab.render.text import Hanging, line, safe

_LISTED = 5


def flaws_view(flaws: Sequence[Flaw], everything: bool) -> list[RenderableType]:
    """Grouped by rule. Unless `everything` is set, a long group shows only its first few."""
    parts: list[RenderableType] = []
    for (rule, _, _), run in groupby(flaws, lambda flaw: (flaw.rule, flaw.severity, flaw.advice)):
        group = list(run)
        shown = group if everything or len(group) <= 2 * _LISTED else group[:_LISTED]
        headline = safe(f"  {HEADLINES.get(rule, 'Not portable')} ({len(group):,})", "strong")
        parts.append(severity_cell(group[0]) + headline + safe(f"  {rule}", "muted"))
        for fix, sharing in groupby(shown, lambda flaw: flaw.fix):
            rows = [
                (Text(" "), line(f"{flaw.path}:{flaw.line}") + safe("  ") + line(flaw.message, "muted"))
                for flaw in sharing
            ]
            parts += [Hanging(rows), safe("     ") + line(fix, "accent")] if fix else [Hanging(rows)]
        if len(shown) < len(group):
            parts.append(safe(f"   And {len(group) - len(shown):,} more, which --all lists.", "muted"))
        parts.append(Text())
    return parts
