"""What a review found."""

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.changes.summary import summarise
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.review.run import Review
from trimtab.render.lifecycle import sources_view
from trimtab.render.text import safe


def finds_view(done: Review, snapshot: Snapshot, saved: bool = True) -> RenderableType:
    parts: list[RenderableType] = []
    for proposal in (find.proposal for find in done.finds):
        title = safe(f"{proposal.id}  " if saved else "", "muted") + safe(
            summarise(proposal.acting, snapshot), "strong"
        )
        parts += [title, sources_view(proposal.items[-1].sources), Text()]
    for text, why in done.passed_over:
        parts += [safe("Passed over: ", "muted") + safe(text), safe(f"  {why}", "muted")]
    return Group(*parts, *([Text()] if done.passed_over else []))
