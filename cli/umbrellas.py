"""`trimtab skills families` and `umbrella`."""

import shlex
from collections.abc import Sequence
from typing import Annotated

import typer
from rich.text import Text

from trimtab.cli.approval import Offer
from trimtab.cli.model import ModelUse
from trimtab.cli.options import Names
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.changes.apply import preview
from trimtab.core.changes.gate.objections import Objection
from trimtab.core.safety.display import escaped
from trimtab.core.skills.lookup import CommandArguments
from trimtab.core.text.words import count
from trimtab.core.umbrellas.families import Family, find_families
from trimtab.core.umbrellas.model_description import SENT, write_description
from trimtab.core.umbrellas.proposal import propose_umbrella, router_of
from trimtab.render.text import safe


@command()
def families(session: Session) -> None:
    """Find families of narrow skills that could share one line of the index.

    Example: trimtab skills families
    """
    snapshot = session.snapshot
    warn(snapshot.problems)
    found = find_families(session.workspace.host, snapshot)
    if session.as_json:
        emit([{"name": f.name, "members": [skill.path for skill in f.members], "saving": f.saving} for f in found])
    elif found:
        live = [skill for skill in snapshot.skills if skill.live]
        names = CommandArguments(live)
        for family in found:
            proposal = propose_umbrella(session.workspace, snapshot, family.name, family.members)
            _print_family(family, names, preview(session.workspace, proposal, snapshot).objections)
        saving = sum(family.saving for family in found)
        show(safe(f"Together they save {saving:,} of the index's {snapshot.index_cost:,} characters."))
    else:
        tell("No skills of yours look like a family. `trimtab skills umbrella` gathers any that you name.")


def _print_family(family: Family, names: CommandArguments, objections: Sequence[Objection]) -> None:
    title = f"{family.name}: {count(len(family.members), 'skill')}, {family.saving:,} characters saved"
    show(safe(title, "strong"), safe("      " + ", ".join(skill.name for skill in family.members)))
    if objections:
        advice = "`trimtab skills umbrella` takes another name, and a --description."
        show(safe(f"      Trimtab's own version would be refused: {objections[0]} {advice}\n", "warn"))
        return
    arguments = shlex.join([family.name, *map(names.of, family.members)])
    print(f"      trimtab skills umbrella {escaped(arguments)}\n")  # `show` would break a long command into lines


@command("use_model", "ask", "answer", "override", "yes", "reveal")
def umbrella(
    session: Session,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The name of the new skill.")],
    members: Names,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Your own description for the new skill.")
    ] = None,
) -> None:
    """Propose one new skill that holds these in full, under one description. The originals are archived.

    Example: trimtab skills umbrella csv-guides csv-clean csv-plot csv-join
    """
    if description is not None and (session.ask or session.answer):
        raise typer.BadParameter("it cannot go with --ask or --answer", param_hint="--description")
    workspace, snapshot, skills = session.workspace, session.snapshot, session.skills(members)
    warn(snapshot.problems)
    proposal = propose_umbrella(workspace, snapshot, name, skills, description)
    session.use_model = session.use_model if description is None else False
    asking = ModelUse(session)
    with asking.model(SENT) as model:
        written = write_description(workspace.host, snapshot, name, skills, model) if model else None
    if written and written.description:
        proposal = propose_umbrella(workspace, snapshot, name, skills, written.description)
    elif written:
        tell(f"The description is made of the skills' own words. The model's is left out: {written.fault}.")
    offer = Offer(session, proposal)
    offer.diffs = False  # they would repeat every member whole, and `show` has them
    offer.lead = [Text(), safe(router_of(proposal), reveal=session.reveal)]
    offer.extra = {"model": asking.report, "model_fault": written and written.fault}
    offer.propose()
