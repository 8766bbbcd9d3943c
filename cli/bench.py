"""`trimtab skills try` and `describe`."""

from typing import Annotated

import typer

from trimtab.cli.approval import Offer
from trimtab.cli.completion import known_ids, skill_names
from trimtab.cli.model import ModelUse
from trimtab.cli.options import SomeNames
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.changes import proposal_store
from trimtab.core.changes.decisions import load_decisions, save_case
from trimtab.core.changes.gate.preconditions import check_editable
from trimtab.core.index import model_descriptions, model_picks
from trimtab.core.index.bench import contenders, pick_by_model, run_bench
from trimtab.core.index.descriptions import Description, by_rules, in_need, propose_descriptions
from trimtab.core.text.words import count
from trimtab.render.bench import bench_view, contenders_view

_CONTENDERS = 8


@command("use_model", "ask", "answer")
def try_requests(
    session: Session,
    words: Annotated[list[str] | None, typer.Argument(metavar="[REQUEST]", help="What a user might ask.")] = None,
    save: Annotated[
        str | None,
        typer.Option(
            metavar="SKILL",
            autocompletion=skill_names,
            help="Save the request as a test: it should lead to this skill.",
        ),
    ] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Forget this saved request.")] = False,
    proposal: Annotated[
        str | None,
        typer.Option(
            metavar="ID", autocompletion=known_ids, help="Compare the model's picks before and after this proposal."
        ),
    ] = None,
) -> None:
    """See which skill a request leads to. With no request, try all known requests and list the wrong picks.

    Example: trimtab skills try "the site gives a 502"
    """
    request = " ".join(words or ()).strip()
    if (words or save or forget) and not request:
        raise typer.BadParameter("the request is empty", param_hint="REQUEST")
    if sum(map(bool, (save, forget))) > 1 or (proposal and request):
        raise typer.BadParameter("use only one of --save, --forget and --proposal, and give --proposal no request")
    warn([*session.snapshot.problems, *load_decisions(session.workspace)[1]])
    if save or forget:
        name = session.skill(save).name if save else None
        save_case(session.workspace, request, name)
        tell(f"Saved: this request should lead to {name}." if name else "That request is no longer saved.")
    if proposal:
        _try_proposal(session, proposal)
    elif request:
        _try_request(session, request)
    else:
        _try_suite(session)


def _try_request(session: Session, request: str) -> None:
    asking = ModelUse(session)
    with asking.model(model_picks.SENT) as model:
        picked = pick_by_model(session.workspace, session.snapshot, request, model) if model else None
    asking.require_answer()
    found, by_model = (
        contenders(session.snapshot, request, _CONTENDERS) if picked is None else picked,
        picked is not None,
    )
    if session.as_json:
        ranking = [{"path": each.skill.path, "name": each.skill.name, "score": round(each.score, 4)} for each in found]
        emit({"ranking": ranking, "by_model": by_model, "model": asking.report})
    else:
        show(contenders_view(found, by_model))


def _try_suite(session: Session) -> None:
    asking = ModelUse(session)
    with asking.model(model_picks.SENT) as model:
        result = run_bench(session.workspace, session.snapshot, model)
    asking.require_answer()
    if not session.as_json:
        show(bench_view(result))
        return
    misses = [
        {
            "request": miss.request.text,
            "wanted": miss.wanted.path,
            "got": miss.got and miss.got.path,
            "source": miss.request.source,
        }
        for miss in result.misses
    ]
    thefts = [
        {"path": theft.thief.path, "from": theft.wanted.path, "requests": theft.requests} for theft in result.thefts
    ]
    totals = {"picked": result.picked, "tried": result.tried, "by_model": result.by_model, "problem": result.problem}
    emit(totals | {"misses": misses, "thefts": thefts, "model": asking.report})


def _try_proposal(session: Session, proposal_id: str) -> None:
    workspace, asking = session.workspace, ModelUse(session)
    proposal = waiting = proposal_store.load(workspace, proposal_id)
    with asking.model(model_picks.SENT) as model:
        proposal = model_picks.with_trial(workspace, session.snapshot, proposal, model) if model else proposal
    asking.require_answer()
    if proposal != waiting and not workspace.read_only:
        proposal_store.save(workspace, proposal)
    offer = Offer(session, proposal)
    offer.extra = {"model": asking.report}
    offer.describe(diffs=False)


@command("use_model", "ask", "answer", "override", "dry_run", "yes", "reveal")
def describe(
    session: Session,
    names: SomeNames = None,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="Your own description, for one skill.")
    ] = None,
) -> None:
    """Propose skill descriptions short enough for the model to see in full. The old text stays in each skill.

    With no SKILL, it takes those of yours whose description is cut short or the same as another's.

    Example: trimtab skills describe --model
    """
    if text is not None and (len(names or ()) != 1 or session.ask or session.answer):
        raise typer.BadParameter("it goes with one skill, and without --ask or --answer", param_hint="--text")
    workspace, snapshot = session.workspace, session.snapshot
    warn(snapshot.problems)
    skills = list({skill.key: skill for skill in session.skills(names)}.values()) or in_need(snapshot)
    for skill in skills:
        check_editable(skill)  # even if there turns out to be nothing to propose
    session.use_model = session.use_model if text is None else False
    asking = ModelUse(session)
    with asking.model(model_descriptions.SENT) as model:
        if model:
            proposal = model_descriptions.describe_with_model(workspace, snapshot, skills, model)
        else:
            own = by_rules(workspace, snapshot, skills) if text is None else [Description(skills[0], text)]
            proposal = propose_descriptions(workspace, snapshot, own)
    asking.require_answer()
    if (left := len(skills) - len(proposal.items)) and not asking.wanted and text is None:
        tell(
            f"Trimtab cannot write a better description for {count(left, 'skill')} by itself. "
            "Add --model, --ask FILE or --text."
        )
    offer = Offer(session, proposal)
    offer.extra, offer.diffs = {"model": asking.report}, len(proposal.items) == 1
    offer.propose()
