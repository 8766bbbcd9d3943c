"""`trimtab status`."""

import typer
from rich.constrain import Constrain
from rich.text import Text

from trimtab.cli import documents
from trimtab.cli.output import emit, show
from trimtab.cli.session import Json, open_home
from trimtab.core.actions.inbox import waiting_ids
from trimtab.core.text.words import count
from trimtab.tui.present.capacity import capacity
from trimtab.tui.present.skills import index_cost, totals
from trimtab.tui.present.text import safe

_WIDTH = 78


def status(context: typer.Context, as_json: Json = False) -> None:
    """Show how full memory is, the skill counts, and any files that cannot be read."""
    workspace = open_home(context)
    host, snapshot = workspace.host, workspace.snapshot()
    problems, waiting = workspace.problems(snapshot, workspace.history()), len(waiting_ids(workspace))
    if as_json:
        emit(
            {
                "host": host.name,
                "home": str(host.home),
                "profile": host.profile,
                "memory": list(map(documents.memory_file, snapshot.memory)),
                "skills": snapshot.skill_counts(),
                "index_cost": snapshot.index_cost,
                "inbox": waiting,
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
        *([safe(f"{count(waiting, 'proposal')} waiting: see `trimtab inbox`.")] if waiting else []),
        *(safe(f"! {problem.path}: {problem.message}", "warn") for problem in problems),
    )
