"""Pin, unpin, adopt, archive, restore and prune."""

from typing import Annotated

import typer

from trimtab.cli.approval import Offer
from trimtab.cli.options import Detach, Names, SomeNames
from trimtab.cli.session import Session, command
from trimtab.core.curator.archive import Archive
from trimtab.core.curator.lifecycle import adoptable, idle_for, propose_adoption, propose_archive, propose_pins


@command("idle_yes")
def pin(session: Session, names: Names) -> None:
    """Protect skills from going stale, being archived or being merged.

    Example: trimtab curator pin csv-clean
    """
    _set_pins(session, names, True)


@command("idle_yes")
def unpin(session: Session, names: Names) -> None:
    """Take the pin off skills."""
    _set_pins(session, names, False)


@command("dry_run", "idle_yes")
def adopt(
    session: Session,
    names: SomeNames = None,
    every: Annotated[bool, typer.Option("--all-unmanaged", help="Every hand-written skill.")] = False,
) -> None:
    """Let hand-written skills go stale and be archived when idle.

    Example: trimtab curator adopt --all-unmanaged --dry-run
    """
    if every == bool(names):
        raise typer.BadParameter("name some skills, or give --all-unmanaged, but not both")
    workspace, snapshot = session.workspace, session.snapshot
    skills = session.skills(names) if names else adoptable(snapshot)
    Offer(session, propose_adoption(workspace, snapshot, skills)).carry_out(
        "Nothing to change: the curator manages them already."
    )


@command("dry_run", "idle_yes")
def archive(session: Session, names: Names, detach: Detach = False) -> None:
    """Move skills to the archive. The agent does not load them there.

    Example: trimtab curator archive tidy-csv
    """
    workspace, snapshot = session.workspace, session.snapshot
    proposal = propose_archive(workspace, snapshot, session.skills(names), detach)
    Offer(session, proposal).carry_out()


@command("idle_yes")
def restore(
    session: Session,
    names: Names,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="Put them here, not where they came from.")
    ] = None,
) -> None:
    """Bring skills back from the archive.

    Their clocks restart. Of several copies, a name means the newest.
    """
    workspace, snapshot = session.workspace, session.snapshot
    shelf = Archive(workspace, snapshot)
    proposal = shelf.propose_restore(map(shelf.find, names), category)
    Offer(session, proposal).carry_out()


@command("dry_run", "yes")
def prune(
    session: Session,
    days: Annotated[int, typer.Option(min=1, metavar="N", help="How long they have been idle, at least.")] = 90,
) -> None:
    """Propose to archive the skills idle for N days. Skills that the curator leaves alone are skipped.

    Example: trimtab curator prune --days 120 --dry-run
    """
    workspace, snapshot = session.workspace, session.snapshot
    proposal = propose_archive(workspace, snapshot, idle_for(snapshot, days), source="prune")
    Offer(session, proposal).propose()


def _set_pins(session: Session, names: list[str], pinned: bool) -> None:
    workspace, snapshot = session.workspace, session.snapshot
    proposal = propose_pins(workspace, snapshot, session.skills(names), pinned)
    Offer(session, proposal).carry_out(f"Nothing to change: {'pinned already' if pinned else 'not pinned'}.")
