"""`trimtab status`."""

from collections.abc import Iterator

import typer
from rich.constrain import Constrain
from rich.text import Text

from trimtab.cli import documents
from trimtab.cli.output import emit, show
from trimtab.cli.session import Json, open_home
from trimtab.core.changes.decisions import load_decisions
from trimtab.core.changes.proposal_store import waiting_ids
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.alerts import watch
from trimtab.core.history.events import AgentHistory
from trimtab.core.text.words import count
from trimtab.render.capacity import capacity
from trimtab.render.skills import index_cost, totals
from trimtab.render.text import ago, safe

_WIDTH = 78


def status(context: typer.Context, as_json: Json = False) -> None:
    """Show how full memory is, and what needs you.

    With the skill counts, the cost of their index, and any files that cannot be read.

    Example: trimtab --profile work status --json
    """
    workspace = open_home(context)
    host, snapshot = workspace.host, workspace.snapshot()
    history, staged = workspace.history(), workspace.staged()
    problems, waiting = workspace.problems(snapshot, history), len(waiting_ids(workspace)) + len(staged)
    dismissed = load_decisions(workspace)[0].dismissed
    alarms = [
        alert.finding
        for alert in watch(workspace, snapshot, AgentHistory(workspace).events, history.changes)
        if alert.finding.id not in dismissed
    ]
    oldest = f", the agent's oldest from {ago(staged[0].created, snapshot.taken)}" if staged else ""
    if as_json:
        emit(
            {
                "host": host.name,
                "home": str(host.home),
                "profile": host.profile,
                "memory": list(map(documents.memory_file, snapshot.memory)),
                "skills": snapshot.skill_counts(),
                "index_cost": snapshot.index_cost,
                "index_limit": snapshot.index_limit,
                "inbox": waiting,
                "oldest_staged": documents.time(staged[0].created) if staged else None,
                "alerts": alarms,
                "edit_lock": bool(snapshot.edit_lock),
                "problems": problems,
            }
        )
        return
    show(
        safe(f"{host.title} · {host.profile} · {host.home}", "muted"),
        *(part for file in snapshot.memory for part in (Text(), Constrain(capacity(file), _WIDTH))),
        Text(),
        safe("Skills: ", "strong") + totals(snapshot),
        index_cost(snapshot),
        *([safe(f"{count(waiting, 'proposal')} waiting{oldest}: see `trimtab inbox`.")] if waiting else []),
        *(safe(f"! {remark}", "warn") for remark in _remarks(snapshot)),
        *(safe(f"! {finding.path}: {finding.message} See `trimtab audit`.", "bad") for finding in alarms),
        *(safe(f"! {problem.path}: {problem.message}", "warn") for problem in problems),
    )


def _remarks(snapshot: Snapshot) -> Iterator[str]:
    for file in snapshot.memory:
        if file.unseen:
            yield f"The model never sees {file.unseen_words} of {file.name}. See `trimtab memory show`."
        if file.strays:
            yield f"{file.name}: {file.strays}. See `trimtab audit`."
        if file.frozen:
            yield f"Only the agent may change {file.name}: {file.frozen}."
    if snapshot.index_remark:
        yield f"The skills index is over its budget: {snapshot.index_remark}."
