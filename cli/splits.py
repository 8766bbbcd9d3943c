"""`trimtab skills split` and `relink`."""

from trimtab.cli.approval import Offer
from trimtab.cli.options import SomeNames
from trimtab.cli.output import tell
from trimtab.cli.session import Session, command
from trimtab.core.domain.skills import LONG_SKILL_CHARS
from trimtab.core.splits.link_repairs import propose_link_repairs, relinkable
from trimtab.core.splits.proposal import oversized, propose_split


@command("override", "dry_run", "yes", "reveal")
def split(session: Session, names: SomeNames = None) -> None:
    """Propose to bring a SKILL.md under 20,000 characters, by moving sections to references/. No line is lost.

    With no names, it takes every oversized skill that can be changed.

    Example: trimtab skills split deploy-shop
    """
    snapshot = session.snapshot
    proposal = propose_split(session.workspace, snapshot, session.skills(names) if names else oversized(snapshot))
    if not proposal.items and not proposal.skipped:
        tell(f"No skill {'of those' if names else 'that can be changed'} has {LONG_SKILL_CHARS:,} characters or more.")
    offer = Offer(session, proposal)
    offer.diffs = len(proposal.items) == 1  # several would fill thousands of lines, and `show` has them
    offer.propose()


@command("override", "dry_run", "yes", "reveal")
def relink(session: Session, names: SomeNames = None) -> None:
    """Propose to repair dead links. Their files are looked for in the skill, in other skills and in the archive.

    A link that could mean several files is left alone. With no names, it takes every skill that can be changed.

    Example: trimtab skills relink deploy-shop
    """
    snapshot = session.snapshot
    chosen = session.skills(names) if names else relinkable(snapshot)
    proposal = propose_link_repairs(session.workspace, snapshot, chosen)
    if not proposal.items:
        tell("No dead link can be matched to a file for certain. `trimtab skills check` lists any that remain.")
    Offer(session, proposal).propose()
