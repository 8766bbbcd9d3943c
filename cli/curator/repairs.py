"""Repair the usage records, and audit the merges that the agent's own curator made."""

from difflib import get_close_matches
from typing import Annotated

import typer

from trimtab.cli import json_output
from trimtab.cli.approval import Offer
from trimtab.cli.output import emit, show, show_table, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.curator.past_merges import AbsorbedSkill, PastMergeAudit
from trimtab.core.curator.repairs import propose_repairs
from trimtab.core.domain.errors import TrimtabError
from trimtab.render.curator import absorbed_detail, loss, share_cell
from trimtab.render.text import safe


@command("dry_run", "yes")
def repair(
    session: Session, every: Annotated[bool, typer.Option("--all", help="Include the doubtful repairs.")] = False
) -> None:
    """Propose to repair usage records that are damaged or do not match the skills."""
    workspace, snapshot = session.workspace, session.snapshot
    offer = Offer(session, propose_repairs(workspace, snapshot, every))
    if not every and any(mismatch.doubtful for mismatch in snapshot.mismatches):
        offer.lead = [safe("Doubtful repairs are left out. --all includes them.", "muted")]
    offer.propose()


@command()
def audit(
    session: Session,
    name: Annotated[
        str | None, typer.Argument(metavar="[SKILL]", help="List what was lost when this skill was merged.")
    ] = None,
) -> None:
    """Show what the agent's own merges lost."""
    workspace, snapshot = session.workspace, session.snapshot
    past = PastMergeAudit(workspace, snapshot)
    found = past.absorbed()
    warn(past.problems)
    found = _named(found, name) if name else found
    if session.as_json:
        emit(list(map(json_output.absorbed, found)))
    elif name:
        for absorbed in found:
            show(safe(absorbed.merge.name, "strong"), absorbed_detail(absorbed, snapshot.taken))
    else:
        rows = (
            (absorbed.merge.name, absorbed.merge.into, share_cell(absorbed), loss(absorbed), absorbed.where or "")
            for absorbed in found
        )
        headers = ("Skill*", "Merged into*", ">Kept", "Result*", "Copy*")
        show_table(headers, rows, "The agent's curator has recorded no merges.")
    if not session.as_json and any(absorbed.recoverable for absorbed in found):
        lines = "" if name else "`trimtab curator audit SKILL` lists the lines. "
        tell(f"{lines}`trimtab curator recover {name or 'SKILL'}` brings them back.")


@command("override", "yes", "reveal")
def recover(
    session: Session,
    name: Annotated[str, typer.Argument(metavar="SKILL", help="The skill that was merged into another.")],
    whole: Annotated[
        bool | None,
        typer.Option(
            "--whole/--into-target",
            help="Bring back the skill itself, or add what is missing to the skill that it was merged into.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Propose to bring back what a past merge lost. If the merge kept under a fifth, the whole skill comes back."""
    workspace, snapshot = session.workspace, session.snapshot
    past = PastMergeAudit(workspace, snapshot)
    found = past.absorbed()
    warn(past.problems)
    Offer(session, past.propose_recovery(_named(found, name)[0], whole)).propose()


def _named(found: list[AbsorbedSkill], name: str) -> list[AbsorbedSkill]:
    if named := [absorbed for absorbed in found if absorbed.merge.name.casefold() == name.strip().casefold()]:
        return named
    near = get_close_matches(name, [absorbed.merge.name for absorbed in found], n=3)
    hint = f"Did you mean {' or '.join(near)}?" if near else "See `trimtab curator audit`."
    raise TrimtabError(f"No merge of {name!r} is on record. {hint}")
