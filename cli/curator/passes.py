"""Run the curator's pass, hold it off, or take it back."""

import subprocess
import sys
from typing import Annotated

import typer

from trimtab.cli import documents
from trimtab.cli.approval import Offer
from trimtab.cli.output import emit, show_table, tell
from trimtab.cli.session import DryRun, Json, UseModel, Yes, open_home, warn
from trimtab.core.changes.undo import propose_undo
from trimtab.core.curator.passes import check_runnable, due, propose_pass, propose_pause
from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import HasCurator
from trimtab.core.workspace import Workspace
from trimtab.render.skills import forecast
from trimtab.render.text import safe, since

_LOG = "background.log"
_MODEL_FLAGS = {True: ["--model"], False: ["--no-model"], None: []}
ELSEWHERE = {
    "backup": "Trimtab takes no snapshots: each change keeps all that it replaces. See `trimtab history`.",
    "ledger": "`trimtab history` lists the ledger's rows beside Trimtab's own changes.",
    "purge": "To delete from the archive, undoably, give the paths to `trimtab skills delete`.",
}


def run(
    context: typer.Context,
    sync: Annotated[bool, typer.Option("--sync", "--synchronous", help="Wait for the pass. The default.")] = False,
    background: Annotated[
        bool, typer.Option("--background", help="Work detached, and leave the proposal in the inbox.")
    ] = False,
    dry_run: DryRun = False,
    consolidate: Annotated[
        bool, typer.Option("--consolidate", help="Also leave a merge in the inbox for each overlap.")
    ] = False,
    use_model: UseModel = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Propose the transitions that are due. To stale, to archived, or back to active.

    Example: trimtab curator run --dry-run
    """
    if use_model and not consolidate:
        raise typer.BadParameter("only --consolidate has work for the model", param_hint="--model")
    detached = background and not sync and not dry_run
    if detached and (yes or context.obj.demo):
        raise typer.BadParameter(
            "it leaves its proposal in the inbox, so it cannot go with --yes or --demo", param_hint="--background"
        )
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    if detached:
        check_runnable(snapshot)
        _detach(workspace, ["--consolidate"] * consolidate + _MODEL_FLAGS[use_model], as_json)
        return
    proposal = propose_pass(workspace, snapshot, despite_pause=dry_run)
    warn(snapshot.problems)
    offer = Offer(workspace, proposal, snapshot, as_json, False)
    exposed = [skill for skill in snapshot.skills if skill.ageing.by_host and skill.ageing.by_host.at <= snapshot.taken]
    offer.lead = [
        safe(f"! {skill.name}: {forecast(skill, snapshot)} `trimtab curator pin {skill.name}` stops that.", "warn")
        for skill in exposed
    ]
    offer.extra["held"] = list(map(documents.skill, exposed))
    if consolidate:
        offer.extra |= _consolidate(workspace, snapshot, use_model, not dry_run, as_json)
    if dry_run:
        offer.rehearse()
    elif yes or due(snapshot):
        offer.propose(yes)
    else:
        offer.rehearse("Nothing was changed. To count this as the last pass all the same, add --yes.")


def pause(
    context: typer.Context,
    keep_proposing: Annotated[
        bool, typer.Option("--keep-proposing", help="Hold only the agent's own curator.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Stop skills from ageing, in the agent too. With --keep-proposing they age only on your approval."""
    _set_pause(context, Pause.HOST if keep_proposing else Pause.ALL, as_json)


def resume(context: typer.Context, as_json: Json = False) -> None:
    """Let the curator run again, the agent's own too."""
    _set_pause(context, Pause.NONE, as_json)


def rollback(
    context: typer.Context,
    listing: Annotated[bool, typer.Option("--list", help="List the passes instead.")] = False,
    identity: Annotated[str | None, typer.Option("--id", metavar="ID", help="This pass, not the latest.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Undo a pass that Trimtab applied. What has happened since stays.

    Example: trimtab curator rollback --list
    """
    workspace = open_home(context)
    passes = [c for c in reversed(workspace.history().changes) if c.source in ("curator", "prune") and c.in_effect]
    none = "Trimtab has applied no pass here. To bring back what the agent archived: `trimtab curator restore`."
    if listing and as_json:
        emit(list(map(documents.change, passes)))
    elif listing:
        show_table(
            ("ID", "When", "Summary*"), ((c.id, since(c.at, workspace.clock()), c.summary) for c in passes), none
        )
    elif identity and identity.strip().lower() not in {change.id for change in passes}:
        raise Refused(f"{identity} is not a pass in effect. See `trimtab curator rollback --list`.")
    elif passes:
        Offer(
            workspace, propose_undo(workspace, identity or passes[0].id), workspace.snapshot(), as_json, False
        ).decide(yes)
    else:
        raise Refused(none)


def elsewhere(context: typer.Context) -> None:
    raise Refused(ELSEWHERE[str(context.info_name)])


def _set_pause(context: typer.Context, wanted: Pause, as_json: bool) -> None:
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    offer = Offer(workspace, propose_pause(workspace, snapshot, wanted), snapshot, as_json, False)
    offer.carry_out(
        f"The curator is {wanted if isinstance(workspace.host, HasCurator) else snapshot.curator.pause} already."
    )


def _consolidate(
    workspace: Workspace, snapshot: Snapshot, flag: bool | None, save: bool, as_json: bool
) -> documents.Document:
    from trimtab.cli.merges import leave
    from trimtab.cli.model import ModelUse  # these bring the trim rules
    from trimtab.core.curator.consolidation import SENT, consolidate

    asking = ModelUse(workspace, snapshot, flag, as_json)
    with asking.model(SENT) as model:
        found = consolidate(workspace, snapshot, model)
    for remark in found.apart or ["No skills look like duplicates."] * (not found.merges):
        tell(remark)
    merges, patches = (leave(workspace, snapshot, proposals, save) for proposals in (found.merges, found.patches))
    if flag is None and not asking.wanted:
        tell("With --model, the model judges each group, writes the merged skill and looks for drift.")
    return {"merges": merges, "patches": patches, "apart": found.apart, "model": asking.report}


def _detach(workspace: Workspace, options: list[str], as_json: bool) -> None:
    host, log = workspace.host, workspace.state.path / _LOG
    with workspace.writing():
        workspace.state.write(_LOG, b"")
    command = [
        sys.executable,
        "-P",
        "-m",
        "trimtab.cli",
        "--home",
        str(host.home),
        "--host",
        host.name,
        *[f"--profile={host.choice}"] * bool(host.choice),
        "curator",
        "run",
    ]
    with log.open("ab") as output:
        child = subprocess.Popen(
            command + options,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    tell(f"Started as process {child.pid}. If anything is due, it will be in `trimtab inbox`. Its output is in {log}.")
    if as_json:
        emit({"id": None, "items": [], "pid": child.pid, "log": str(log)})
