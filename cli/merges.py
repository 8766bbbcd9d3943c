"""`trimtab skills overlaps`, `distinct`, `merge` and `drift`."""

import shlex
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import Annotated

import typer

from trimtab.cli import json_output
from trimtab.cli.approval import Offer
from trimtab.cli.completion import skill_names
from trimtab.cli.model import ModelUse
from trimtab.cli.options import SomeNames
from trimtab.cli.output import emit, progress, show, show_table, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.changes import proposal_store
from trimtab.core.changes.decisions import keep_apart, load_decisions
from trimtab.core.changes.gate.preconditions import check_changeable
from trimtab.core.changes.summary import summarise
from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.proposal import Proposal
from trimtab.core.merges import model_advice
from trimtab.core.merges.finder import OverlapFinder
from trimtab.core.merges.groups import Group, why_survivor
from trimtab.core.merges.planner import Layout, MergeChoices
from trimtab.core.merges.proposal import obstacle_to, propose_merge
from trimtab.core.safety.display import escaped
from trimtab.core.skills.lookup import CommandArguments
from trimtab.core.text.files import read_text
from trimtab.render.merges import UNREAD_BY_MODEL, ledger_totals, ledger_view
from trimtab.render.text import safe

_REHEARSED = 30  # groups whose merge is tried before its command is printed
_SKILLS_READ = 4500  # in all of those tries, since each reads every skill. A large home gets fewer tries


@command()
def overlaps(
    session: Session,
    limit: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The N best pairs, whatever their score or owner.")
    ] = None,
) -> None:
    """Find skills that do the same job.

    Example: trimtab skills overlaps --limit 10
    """
    workspace = session.workspace
    snapshot, (decisions, faults) = session.snapshot, load_decisions(workspace)
    warn([*snapshot.problems, *faults])
    with progress("Comparing skills") as report:
        finder = OverlapFinder(workspace.cache, report)
        pairs = finder.suggested(snapshot.skills, decisions) if limit is None else finder.best(snapshot.skills, limit)
    if session.as_json:
        scores = ((pair, {"a": pair.a.path, "b": pair.b.path, "score": round(pair.score, 4)}) for pair in pairs)
        emit([score | {"same_job": pair.same_job and pair.can_merge, "reason": pair.reason} for pair, score in scores])
    elif limit is None and pairs:
        rehearsed = min(_REHEARSED, _SKILLS_READ // len(snapshot.skills))
        arguments = CommandArguments(snapshot.skills)
        for n, group in enumerate(finder.groups(snapshot.skills, decisions)):
            obstacle = obstacle_to(workspace, snapshot, group) if group.mergeable and n < rehearsed else None
            _show_group(group, arguments, obstacle)
    else:
        rows = ((f"{pair.score:.2f}", pair.a.path, pair.b.path, pair.reason) for pair in pairs)
        empty = "No skills look like duplicates. `--limit N` lists the closest pairs anyway."
        show_table((">Score", "A*", "B*", "Why*"), rows, empty)


def _show_group(group: Group, arguments: CommandArguments, obstacle: str | None) -> None:
    survivor = group.skills[0]
    lines = [safe(f"{group.score:.2f}  " + ", ".join(skill.name for skill in group.skills), "strong")]
    lines += [safe(f"      {group.pairs[0].reason}")]
    lines += [
        safe(f"      {skill.name} stays as it is: {why}.", "warn") for skill in group.skills if (why := skill.locked)
    ]
    if obstacle:
        lines.append(safe(f"      No merge is advised until this is dealt with: {obstacle}", "warn"))
    elif group.mergeable:
        lines.append(safe(f"      Keep {survivor.name}: {why_survivor(group)}."))
    show(*lines)
    if group.mergeable and not obstacle:  # `show` would break a long command into lines
        names = shlex.join(map(arguments.of, (survivor, *group.absorbable)))
        print(f"      trimtab skills merge {escaped(names)}")
    print()


@command()
def distinct(
    session: Session,
    names: Annotated[
        list[str], typer.Argument(metavar="SKILL SKILL…", autocompletion=skill_names, help="Names or paths.")
    ],
    forget: Annotated[bool, typer.Option("--forget", help="Let them be suggested again.")] = False,
) -> None:
    """Remember that these skills are not duplicates.

    Example: trimtab skills distinct csv-clean csv-plot
    """
    pairs = list(combinations(dict.fromkeys(skill.path for skill in session.skills(names)), 2))
    if not pairs:
        raise typer.BadParameter("name at least two different skills")
    keep_apart(session.workspace, pairs, apart=not forget)
    tell("They may be suggested again." if forget else "They will not be suggested as duplicates again.")
    if session.as_json:
        emit([{"a": a, "b": b, "distinct": not forget} for a, b in pairs])


@command("use_model", "ask", "answer", "override", "yes", "reveal")
def merge(
    session: Session,
    survivor: Annotated[
        str, typer.Argument(metavar="SURVIVOR", autocompletion=skill_names, help="The skill that stays.")
    ],
    others: Annotated[
        list[str], typer.Argument(metavar="OTHER…", autocompletion=skill_names, help="The skills to merge into it.")
    ],
    layout: Annotated[
        Layout, typer.Option(case_sensitive=False, help="Where to put the text that only the other skills have.")
    ] = Layout.AUTO,
    result: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own text for the merged SKILL.md.")] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="One description that is true of them all.")
    ] = None,
    ledger: Annotated[bool, typer.Option("--ledger", help="List where every source line goes.")] = False,
) -> None:
    """Propose to merge skills into the first one named. Nothing is lost, and the others are archived.

    Example: trimtab skills merge csv-clean tidy-csv
    """
    if result and (session.ask or session.answer):
        raise typer.BadParameter("it cannot go with --ask or --answer", param_hint="--result")
    workspace, snapshot = session.workspace, session.snapshot
    warn(snapshot.problems)
    text = read_text(result) if result else None
    if result and text is None:
        raise Unreadable(result, "no such file")
    keep, *absorbed = session.skills((survivor, *others))
    proposed = propose_merge(workspace, snapshot, keep, absorbed, MergeChoices(layout, description, text))
    session.use_model = False if result else session.use_model
    asking = ModelUse(session)
    with asking.model(model_advice.SENT) as model:
        advice = model_advice.advise_merge(workspace, snapshot, keep, absorbed, model, description) if model else None
    proposal = model_advice.with_advice(workspace, proposed, advice)
    proposed = (advice.sound if advice else None) or proposed
    offer = Offer(session, proposal)
    offer.lead = [ledger_totals(proposed.merge), *([ledger_view(proposed.merge)] if ledger else [])]
    offer.lead += [] if advice or result else [safe(UNREAD_BY_MODEL + " Add --model or --ask FILE.", "muted")]
    offer.extra = {"layouts": proposed.merge.layouts, "clashes": proposed.merge.clashes, "model": asking.report} | (
        {"ledger": proposed.merge.ledger} if ledger else {}
    )
    offer.propose()


@command("use_model", "ask", "answer", "dry_run")
def drift(session: Session, names: SomeNames = None) -> None:
    """Have the model look for skills that are out of date or contradict themselves. Fixes wait in the inbox.

    Example: trimtab skills drift --model
    """
    from trimtab.core.curator.drift import SENT, advise_drift  # brings the trim rules

    workspace, snapshot = session.workspace, session.snapshot
    named = session.skills(names)
    for skill in named:
        check_changeable(skill)
    asking = ModelUse(session)
    if asking.by_hand and len(named) != 1:
        raise typer.BadParameter("--ask and --answer handle one request, so name one skill", param_hint="SKILL")
    if not asking.wanted:
        raise Refused("This needs the model, so add --model. `trimtab skills check` finds dead links without one.")
    with asking.model(SENT) as model:
        found = advise_drift(workspace, snapshot, named or snapshot.skills, model) if model else ()
        patches = leave(session, found)
    failed = bool(asking.report and asking.report["errors"])
    if not patches and not failed:
        tell("The model found nothing out of date or contradictory.")
    if session.as_json:
        emit({"patches": patches, "model": asking.report})
    if failed and not patches:
        raise typer.Exit(1)


def leave(session: Session, proposals: Iterable[Proposal]) -> list[json_output.Document]:
    """Put each in the inbox, and say so."""
    workspace, snapshot = session.workspace, session.snapshot
    left, save = [], not session.dry_run and not workspace.read_only
    for proposal in proposals:
        summary = summarise(proposal.acting, snapshot)
        if save:
            proposal_store.save(workspace, proposal)
        tell(f"Waiting in the inbox: {proposal.id}  {summary}" if save else f"Would propose: {summary}")
        for item in proposal.items if proposal.source == "drift" else ():
            tell(f"  {item.reason}")
        items = list(map(json_output.item, proposal.items))
        left.append({"id": proposal.id if save else None, "summary": summary, "items": items})
    return left
