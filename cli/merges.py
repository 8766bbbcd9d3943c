"""`skills merge` and `skills drift`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from trimtab.cli import documents
from trimtab.cli.approval import Offer
from trimtab.cli.completion import skill_names
from trimtab.cli.model import ModelUse
from trimtab.cli.output import emit, tell
from trimtab.cli.session import Answer, Ask, DryRun, Json, Override, Reveal, UseModel, Yes, open_home, warn
from trimtab.core.changes import proposal_store
from trimtab.core.changes.gate.preconditions import check_changeable
from trimtab.core.changes.summary import summarise
from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.merges.planner import Layout
from trimtab.core.merges.proposal import propose_merge
from trimtab.core.skills.lookup import find_skill
from trimtab.core.text.files import read_text
from trimtab.core.workspace import Workspace
from trimtab.render.merges import ledger_totals, ledger_view


def merge(
    context: typer.Context,
    survivor: Annotated[
        str,
        typer.Argument(
            metavar="SURVIVOR", autocompletion=skill_names, help="The skill that stays. A skill's name or path."
        ),
    ],
    others: Annotated[
        list[str],
        typer.Argument(
            metavar="OTHER…", autocompletion=skill_names, help="The skills that it absorbs, which are archived."
        ),
    ],
    layout: Annotated[
        Layout, typer.Option(case_sensitive=False, help="Where text that only an absorbed skill has goes.")
    ] = Layout.AUTO,
    result: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own text for the merged SKILL.md.")] = None,
    ledger: Annotated[bool, typer.Option("--ledger", help="List where every source line goes.")] = False,
    use_model: UseModel = None,
    ask: Ask = None,
    answer: Answer = None,
    override: Override = "",
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Propose to merge skills into a survivor, losing nothing.

    Example: trimtab skills merge csv-clean tidy-csv
    """
    from trimtab.core.merges import model_advice

    if result and (ask or answer):
        raise typer.BadParameter("it cannot go with --ask or --answer", param_hint="--result")
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    warn(snapshot.problems)
    edits = {}
    if result:
        if (text := read_text(result)) is None:
            raise Unreadable(result, "no such file")
        edits[SKILL_FILE] = text
    keep, *absorbed = (find_skill(snapshot.skills, name) for name in (survivor, *others))
    proposed = propose_merge(workspace, snapshot, keep, absorbed, layout, edits)
    asking = ModelUse(workspace, snapshot, False if result else use_model, as_json, ask, answer)
    with asking.model(model_advice.SENT) as model:
        advice = model_advice.advise_merge(workspace, snapshot, keep, absorbed, model) if model else None
    proposal = model_advice.with_advice(workspace, proposed, advice)
    proposed = (advice.sound if advice else None) or proposed
    offer = Offer(workspace, proposal, snapshot, as_json, reveal, override)
    offer.lead = [ledger_totals(proposed.merge), *([ledger_view(proposed.merge)] if ledger else [])]
    offer.extra = {"layouts": proposed.merge.layouts, "model": asking.report} | (
        {"ledger": proposed.merge.ledger} if ledger else {}
    )
    offer.propose(yes)


def drift(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SKILL…]", autocompletion=skill_names, help="All of yours by default."),
    ] = None,
    use_model: UseModel = None,
    ask: Ask = None,
    answer: Answer = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Have the model look for skills that have drifted. A patch for each waits in the inbox.

    Example: trimtab skills drift --model
    """
    from trimtab.core.curator.drift import SENT, advise_drift  # brings the trim rules

    workspace = open_home(context)
    snapshot = workspace.snapshot()
    named = [find_skill(snapshot.skills, name) for name in names or ()]
    for skill in named:
        check_changeable(skill)
    asking = ModelUse(workspace, snapshot, use_model, as_json, ask, answer)
    if asking.by_hand and len(named) != 1:
        raise typer.BadParameter("--ask and --answer carry one request, so name one skill", param_hint="SKILL")
    if not asking.wanted:
        raise Refused("This needs the model, so add --model. `trimtab skills check` finds dead links without one.")
    with asking.model(SENT) as model:
        found = advise_drift(workspace, snapshot, named or snapshot.skills, model) if model else ()
        patches = leave(workspace, snapshot, found, not dry_run)
    failed = bool(asking.report and asking.report["errors"])
    if not patches and not failed:
        tell("The model found no drift.")
    if as_json:
        emit({"patches": patches, "model": asking.report})
    if failed and not patches:
        raise typer.Exit(1)


def leave(
    workspace: Workspace, snapshot: Snapshot, proposals: Iterable[Proposal], save: bool
) -> list[documents.Document]:
    """Put each in the inbox, and say so."""
    left, save = [], save and not workspace.read_only
    for proposal in proposals:
        summary = summarise(proposal.acting, snapshot)
        if save:
            proposal_store.save(workspace, proposal)
        tell(f"Left in the inbox: {proposal.id}  {summary}" if save else f"Would propose: {summary}")
        for item in proposal.items if proposal.source == "drift" else ():
            tell(f"  {item.reason}")
        items = list(map(documents.item, proposal.items))
        left.append({"id": proposal.id if save else None, "summary": summary, "items": items})
    return left
