"""Run the curator's pass, hold it off, or take it back."""

import sys
from subprocess import DEVNULL, Popen
from typing import Annotated

import typer

from trimtab.cli import json_output
from trimtab.cli.approval import Offer
from trimtab.cli.output import emit, show_table, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.changes.undo import propose_undo
from trimtab.core.curator.passes import check_runnable, due, propose_pass, propose_pause
from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Refused
from trimtab.core.hosts.capabilities import HasCurator
from trimtab.render.skills import forecast
from trimtab.render.text import safe, since

_LOG = "background.log"
_MODEL_FLAGS = {True: ["--model"], False: ["--no-model"], None: []}
ELSEWHERE = {
    "backup": "Trimtab takes no snapshots: each change keeps all that it replaces. See `trimtab history`.",
    "ledger": "`trimtab history` lists the changes of the agent's curator beside Trimtab's own.",
    "purge": "To delete archived skills, give their paths to `trimtab skills delete`. It can be undone.",
}


@command("dry_run", "use_model", "yes")
def run(
    session: Session,
    sync: Annotated[bool, typer.Option("--sync", "--synchronous", help="Wait for it to finish. The default.")] = False,
    background: Annotated[
        bool, typer.Option("--background", help="Run in the background, and leave the proposal in the inbox.")
    ] = False,
    consolidate: Annotated[
        bool, typer.Option("--consolidate", help="Also leave a merge in the inbox for each overlap.")
    ] = False,
) -> None:
    """Propose to mark idle skills stale or archive them. Stale skills that were used again become active.

    Example: trimtab curator run --dry-run
    """
    if session.use_model and not consolidate:
        raise typer.BadParameter("only --consolidate has work for the model", param_hint="--model")
    detached = background and not sync and not session.dry_run
    if detached and (session.yes or session.options.demo):
        raise typer.BadParameter(
            "it leaves its proposal in the inbox, so it cannot go with --yes or --demo", param_hint="--background"
        )
    workspace, snapshot = session.workspace, session.snapshot
    if detached:
        check_runnable(snapshot)
        _detach(session, ["--consolidate", *_MODEL_FLAGS[session.use_model]] if consolidate else [])
        return
    proposal = propose_pass(workspace, snapshot, despite_pause=session.dry_run)
    warn(snapshot.problems)
    offer = Offer(session, proposal)
    exposed = [skill for skill in snapshot.skills if skill.ageing.by_host and skill.ageing.by_host.at <= snapshot.taken]
    offer.lead = [
        safe(f"! {skill.name}: {forecast(skill, snapshot)} `trimtab curator pin {skill.name}` stops that.", "warn")
        for skill in exposed
    ]
    offer.extra["held"] = list(map(json_output.skill, exposed))
    if consolidate:
        offer.extra |= _consolidate(session)
    if session.dry_run or session.yes or due(snapshot):
        offer.propose()
    else:
        offer.rehearse("Nothing was changed. To record this as the curator's last run anyway, add --yes.")


@command()
def pause(
    session: Session,
    keep_proposing: Annotated[
        bool, typer.Option("--keep-proposing", help="Pause only the agent's own curator.")
    ] = False,
) -> None:
    """Stop idle skills from going stale or being archived.

    This pauses the agent's own curator too. With --keep-proposing, Trimtab still proposes these changes.
    """
    _set_pause(session, Pause.HOST if keep_proposing else Pause.ALL)


@command()
def resume(session: Session) -> None:
    """Let the curator run again, the agent's own too."""
    _set_pause(session, Pause.NONE)


@command("yes")
def rollback(
    session: Session,
    listing: Annotated[bool, typer.Option("--list", help="List the runs instead.")] = False,
    identity: Annotated[str | None, typer.Option("--id", metavar="ID", help="Undo this run, not the latest.")] = None,
) -> None:
    """Undo a curator run that Trimtab applied. Later changes are kept.

    Example: trimtab curator rollback --list
    """
    workspace = session.workspace
    passes = [c for c in reversed(workspace.history().changes) if c.source in ("curator", "prune") and c.in_effect]
    none = "Trimtab has applied no curator run here. To bring back what the agent archived: `trimtab curator restore`."
    if listing and session.as_json:
        emit(list(map(json_output.change, passes)))
    elif listing:
        show_table(
            ("ID", "When", "Summary*"), ((c.id, since(c.at, workspace.clock()), c.summary) for c in passes), none
        )
    elif identity and identity.strip().lower() not in {change.id for change in passes}:
        raise Refused(f"{identity} is not a curator run that can be undone. See `trimtab curator rollback --list`.")
    elif passes:
        Offer(session, propose_undo(workspace, identity or passes[0].id)).decide()
    else:
        raise Refused(none)


def elsewhere(context: typer.Context) -> None:
    raise Refused(ELSEWHERE[str(context.info_name)])


def _set_pause(session: Session, wanted: Pause) -> None:
    workspace, snapshot = session.workspace, session.snapshot
    offer = Offer(session, propose_pause(workspace, snapshot, wanted))
    offer.carry_out(
        f"The curator is {wanted if isinstance(workspace.host, HasCurator) else snapshot.curator.pause} already."
    )


def _consolidate(session: Session) -> json_output.Document:
    from trimtab.cli.merges import leave
    from trimtab.cli.model import ModelUse  # these bring the trim rules
    from trimtab.core.curator.consolidation import SENT, consolidate

    asking = ModelUse(session)
    with asking.model(SENT) as model:
        found = consolidate(session.workspace, session.snapshot, model)
    for remark in found.apart or (["No skills look like duplicates."] if not found.merges else []):
        tell(remark)
    merges, patches = (leave(session, proposals) for proposals in (found.merges, found.patches))
    if session.use_model is None and not asking.wanted:
        tell("With --model, the model judges each group, writes the merged skill and looks for outdated skills.")
    return {"merges": merges, "patches": patches, "apart": found.apart, "model": asking.report}


def _detach(session: Session, options: list[str]) -> None:
    workspace = session.workspace
    host, log = workspace.host, workspace.state.path / _LOG
    with workspace.writing():
        workspace.state.write(_LOG, b"")
    home = ["--home", str(host.home), "--host", host.name, *([f"--profile={host.choice}"] if host.choice else [])]
    with log.open("ab") as output:
        program = [sys.executable, "-P", "-m", "trimtab.cli", *home, "curator", "run", *options]
        child = Popen(program, stdin=DEVNULL, stdout=output, stderr=output, start_new_session=True)
    tell(f"Started as process {child.pid}. If anything is due, it will be in `trimtab inbox`. Its output is in {log}.")
    if session.as_json:
        emit({"id": None, "items": [], "pid": child.pid, "log": str(log)})
