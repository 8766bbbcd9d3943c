"""The inbox and the history: `inbox`, `show`, `apply`, `reject`, `history` and `undo`."""

import re
import sys
from typing import Annotated

import typer

from trimtab.cli import documents
from trimtab.cli.approval import Offer
from trimtab.cli.output import emit, show, show_table, tell
from trimtab.cli.session import Json, Reveal, Yes, open_home, warn
from trimtab.core.actions import inbox as stored
from trimtab.core.actions.applying import files_changed
from trimtab.core.actions.undoing import dismiss, find_change, propose_undo
from trimtab.core.actions.waiting import waiting
from trimtab.core.domain.change import Outcome
from trimtab.tui.present.previews import OUTCOME_TONES, STATUS_TONES, change_view
from trimtab.tui.present.text import safe, since

Id = Annotated[str, typer.Argument(metavar="ID")]


def inbox(context: typer.Context, as_json: Json = False) -> None:
    """List the proposals that wait for a decision."""
    workspace = open_home(context)
    found = waiting(workspace, workspace.snapshot())
    if as_json:
        emit([{"id": one.id, "source": one.source, "summary": one.summary, "status": one.status} for one in found])
        return
    rows = ((one.id, safe(one.status, STATUS_TONES[one.status]), one.source, one.summary) for one in found)
    empty = "The inbox is empty. Try `trimtab memory trim` or `trimtab skills overlaps`."
    show_table(("ID", "Status", "Source", "Summary*"), rows, empty)


def show_one(context: typer.Context, identity: Id, reveal: Reveal = False, as_json: Json = False) -> None:
    """Show a waiting proposal or a past change, with its diff."""
    workspace = open_home(context)
    changes, identity = workspace.history().changes, identity.strip().lower()
    if identity in stored.waiting_ids(workspace) or all(change.id != identity for change in changes):
        Offer(workspace, stored.load(workspace, identity), workspace.snapshot(), as_json, reveal).describe()
        return
    change = find_change(changes, identity)
    files = files_changed(workspace, change)
    if as_json:
        emit(documents.change(change) | {"files": documents.files(files)}, reveal)
    else:
        title = safe(f"{change.id}  {change.summary}", "strong") + safe(
            f" · {change.outcome}, {change.at.astimezone():%Y-%m-%d %H:%M}", "muted"
        )
        show(title, change_view(change, files, reveal, unified=not sys.stdout.isatty()))


def apply(
    context: typer.Context,
    identity: Id,
    only: Annotated[str | None, typer.Option(metavar="N,…", help="Just these items. The others are dropped.")] = None,
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Apply a waiting proposal.

    Example: trimtab apply 3f9c21ab --only 2,5
    """
    if only is not None and not re.fullmatch(r"[\s,]*\d{1,9}(?:[\s,]+\d{1,9})*[\s,]*", only):
        raise typer.BadParameter("expected item numbers with commas between them", param_hint="--only")
    workspace = open_home(context)
    proposal = stored.load(workspace, identity)
    if only is not None:
        proposal = proposal.only(set(map(int, re.findall(r"\d+", only))))
    Offer(workspace, proposal, workspace.snapshot(), as_json, reveal).decide(yes)


def reject(context: typer.Context, identity: Id, as_json: Json = False) -> None:
    """Discard a waiting proposal, or dismiss a change that needs attention.

    To stop a verdict from being proposed again, use `memory trim --set`.
    """
    workspace = open_home(context)
    interrupted = {change.id for change in workspace.history().changes if change.outcome is Outcome.NEEDS_ATTENTION}
    status, act = ("dismissed", dismiss) if identity.strip().lower() in interrupted else ("rejected", stored.reject)
    act(workspace, identity)
    tell(f"{status.capitalize()} {identity}.")
    if as_json:
        emit({"id": identity, "status": status})


def history(context: typer.Context, as_json: Json = False) -> None:
    """List the changes that Trimtab has made, newest first."""
    workspace = open_home(context)
    past = workspace.history()
    warn(past.problems)
    if as_json:
        emit([documents.change(change) for change in reversed(past.changes)])
        return
    rows = (
        (
            c.id,
            since(c.at, workspace.clock()),
            safe(c.outcome, OUTCOME_TONES.get(c.outcome, "bad")),
            c.summary,
        )
        for c in reversed(past.changes)
    )
    show_table(("ID", "When", "Status", "Summary*"), rows, "Trimtab has not changed anything in this home.")


def undo(context: typer.Context, identity: Id, yes: Yes = False, reveal: Reveal = False, as_json: Json = False) -> None:
    """Take one change back, keeping what has happened since."""
    workspace = open_home(context)
    Offer(workspace, propose_undo(workspace, identity), workspace.snapshot(), as_json, reveal).decide(yes)
