"""Pin, unpin, adopt, archive, restore and prune."""

from typing import Annotated

import typer

from trimtab.cli.approval import Offer
from trimtab.cli.completion import skill_names
from trimtab.cli.session import Detach, DryRun, Json, Names, Yes, open_home
from trimtab.core.curator.archive import Archive
from trimtab.core.curator.lifecycle import adoptable, idle_for, propose_adoption, propose_archive, propose_pins
from trimtab.core.skills.lookup import find_skill

# A direct command never asks, but whoever adds --yes out of habit should not get an error for it.
Unasked = Annotated[bool, typer.Option("--yes", "-y", hidden=True)]


def pin(context: typer.Context, names: Names, _: Unasked = False, as_json: Json = False) -> None:
    """Keep skills from ageing and from merges.

    Example: trimtab curator pin csv-clean
    """
    _set_pins(context, names, True, as_json)


def unpin(context: typer.Context, names: Names, _: Unasked = False, as_json: Json = False) -> None:
    """Take the pin off skills."""
    _set_pins(context, names, False, as_json)


def adopt(
    context: typer.Context,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="SKILL…", autocompletion=skill_names, help="Names or paths.")
    ] = None,
    every: Annotated[bool, typer.Option("--all-unmanaged", help="Every hand-written skill.")] = False,
    dry_run: DryRun = False,
    _: Unasked = False,
    as_json: Json = False,
) -> None:
    """Let hand-written skills age.

    Example: trimtab curator adopt --all-unmanaged --dry-run
    """
    if every == bool(names):
        raise typer.BadParameter("name some skills, or give --all-unmanaged, but not both")
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    skills = [find_skill(snapshot.skills, name) for name in names] if names else adoptable(snapshot)
    offer = Offer(workspace, propose_adoption(workspace, snapshot, skills), snapshot, as_json, False)
    if dry_run:
        offer.rehearse()
    else:
        offer.carry_out("Nothing to change: the curator manages them already.")


def archive(
    context: typer.Context,
    names: Names,
    detach: Detach = False,
    dry_run: DryRun = False,
    _: Unasked = False,
    as_json: Json = False,
) -> None:
    """Move skills to the archive. The agent does not load them there.

    Example: trimtab curator archive tidy-csv
    """
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    proposal = propose_archive(workspace, snapshot, [find_skill(snapshot.skills, name) for name in names], detach)
    offer = Offer(workspace, proposal, snapshot, as_json, False)
    if dry_run:
        offer.rehearse()
    else:
        offer.carry_out("Nothing to change.")


def restore(
    context: typer.Context,
    names: Names,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="Put them here, not where they came from.")
    ] = None,
    _: Unasked = False,
    as_json: Json = False,
) -> None:
    """Bring skills back from the archive.

    Their clocks restart. Of several copies, a name means the newest.
    """
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    shelf = Archive(workspace, snapshot)
    proposal = shelf.propose_restore(map(shelf.find, names), category)
    Offer(workspace, proposal, snapshot, as_json, False).carry_out("Nothing to change.")


def prune(
    context: typer.Context,
    days: Annotated[int, typer.Option(min=1, metavar="N", help="How long they have been idle, at least.")] = 90,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Propose to archive the skills idle for N days. Only those that age.

    Example: trimtab curator prune --days 120 --dry-run
    """
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    proposal = propose_archive(workspace, snapshot, idle_for(snapshot, days), source="prune")
    offer = Offer(workspace, proposal, snapshot, as_json, False)
    if dry_run:
        offer.rehearse()
    else:
        offer.propose(yes)


def _set_pins(context: typer.Context, names: list[str], pinned: bool, as_json: bool) -> None:
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    proposal = propose_pins(workspace, snapshot, [find_skill(snapshot.skills, name) for name in names], pinned)
    Offer(workspace, proposal, snapshot, as_json, False).carry_out(
        f"Nothing to change: {'pinned already' if pinned else 'not pinned'}."
    )
