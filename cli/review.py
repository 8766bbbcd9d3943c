"""`trimtab review` and `trimtab watch`."""

import asyncio
import signal
from contextlib import suppress
from datetime import timedelta
from typing import Annotated

import typer

from trimtab.cli import json_output
from trimtab.cli.model import ModelUse
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.changes.summary import summarise
from trimtab.core.domain.endpoint import Purpose
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.review import run
from trimtab.core.text.words import count
from trimtab.core.watch.background_loops import Duties
from trimtab.core.watch.outbox import announce_review
from trimtab.core.watch.relay import Relay
from trimtab.render.activity import finds_view
from trimtab.render.text import safe

_KEPT = 1000  # events, for the JSON


@command("use_model", "dry_run")
def review(
    session: Session,
    days: Annotated[
        float | None,
        typer.Option(
            "--since", metavar="DAYS", min=0, max=10_000, help="Read again the conversations from this far back."
        ),
    ] = None,
) -> None:
    """Propose what is worth keeping from new conversations. It only fills the inbox.

    Example: trimtab review --model
    """
    workspace = session.workspace
    snapshot, save = session.snapshot, not session.dry_run and not workspace.read_only
    warn(snapshot.problems)
    asking = ModelUse(session)
    since = None if days is None else snapshot.taken - timedelta(days)
    with asking.model(run.SENT, Purpose.REVIEWING) as model:
        done = run.review(workspace, snapshot, model, since=since, save=save)
    if session.as_json:
        emit(_document(done, snapshot, save) | {"model": asking.report})
    else:
        read = f"Read {count(done.turns, 'turn')}: {done.summary}" if done.turns else "No new turns to review."
        show(finds_view(done, snapshot, save), safe(read, "strong"))
    if done.finds:
        tell("Nothing was changed. See `trimtab inbox`." if save else "Nothing was changed or saved.")
    if done.behind:
        tell("The model has more to read. Run this again to go on.")
    if save:
        announce_review(workspace, done)
        Relay(workspace, tell).push(snapshot)


@command()
def watch(
    session: Session,
    once: Annotated[bool, typer.Option("--once", help="Do what is due and stop, as from cron.")] = False,
) -> None:
    """Keep running, and do each job when it is due.

    It records the agent's changes, and runs reviews, the curator's pass and the audit.

    It only fills the inbox. It logs to stderr, and Ctrl-C stops it.
    """
    workspace, events = session.workspace, []

    def report(message: str) -> None:
        now = workspace.clock()
        events.append({"at": now.isoformat(), "message": message})
        del events[:-_KEPT]
        tell(f"{now.astimezone():%Y-%m-%d %H:%M:%S} {message}")

    duties = Duties(workspace, report)
    if once:
        duties.once()
    else:
        asyncio.run(_until_stopped(duties))
    if session.as_json:
        emit({"events": events})


async def _until_stopped(duties: Duties) -> None:
    watching = asyncio.create_task(duties.watch())
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, watching.cancel)
    with suppress(asyncio.CancelledError):
        await watching


def _document(done: run.Review, snapshot: Snapshot, saved: bool) -> json_output.Document:
    proposals = [
        {
            "id": find.proposal.id if saved else None,
            "kind": find.kind,
            "summary": summarise(find.proposal.acting, snapshot),
            "items": list(map(json_output.item, find.proposal.items)),
        }
        for find in done.finds
    ]
    passed = [{"text": text, "reason": why} for text, why in done.passed_over]
    outcome = {"proposals": proposals, "passed_over": passed, "more": done.behind}
    return json_output.fields(done, "turns", "summary") | outcome
