"""`trimtab skills disable` and `enable`."""

from typing import Annotated

import typer

from trimtab.cli.approval import Offer
from trimtab.cli.options import Names, SomeNames
from trimtab.cli.output import tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.curator.last_uses import with_last_uses
from trimtab.core.index.candidates import disable_candidates, propose_disables
from trimtab.core.index.switches import propose_switch
from trimtab.core.text.words import count

Guesses = Annotated[bool, typer.Option("--guesses", help="Also select the suggestions that are only guesses.")]


@command("override", "yes")
def disable(session: Session, names: SomeNames = None, guesses: Guesses = False) -> None:
    """Propose to take skills out of the index, so that the model no longer sees them. Their files stay.

    With no names it suggests unused bundled skills, copies of bundled ones, and examples inside other skills.

    Example: trimtab skills disable csv-clean tidy-csv
    """
    if names and guesses:
        raise typer.BadParameter("it is for the suggestions, so leave out the names", param_hint="--guesses")
    workspace = session.workspace
    if names:
        Offer(session, propose_switch(workspace, session.snapshot, session.skills(names), enabled=False)).propose()
        return
    snapshot = with_last_uses(workspace, session.snapshot)
    warn(snapshot.problems)
    proposal = propose_disables(workspace, snapshot, disable_candidates(workspace.host, snapshot), guesses)
    if not proposal.items:
        tell("There is no skill to suggest. To disable one anyway, name it.")
    elif left_out := len(proposal.items) - len(proposal.acting):
        tell(f"{count(left_out, 'guess', 'guesses')} left out. Add --guesses to select every suggestion.")
    offer = Offer(session, proposal)
    offer.diffs = False  # it would only list the names again
    offer.propose()


@command("yes")
def enable(session: Session, names: Names) -> None:
    """Propose to put disabled skills back into the index.

    Example: trimtab skills enable csv-clean
    """
    Offer(session, propose_switch(session.workspace, session.snapshot, session.skills(names), enabled=True)).propose()
