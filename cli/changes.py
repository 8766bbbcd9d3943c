"""`show` and `undo`, for anything that has an id."""

import sys

import typer

from trimtab.cli import documents
from trimtab.cli.approval import Offer
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Id, Json, Reveal, Yes, open_home
from trimtab.core.changes.apply import files_changed, preview
from trimtab.core.changes.undo import propose_undo
from trimtab.core.domain.change import Change
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.events import AgentHistory, Event
from trimtab.core.history.revert import files_of, propose_revert, source_of, stands
from trimtab.core.inbox.queue import InboxEntry, find_waiting, proposal_of, suggestion, waiting
from trimtab.core.inbox.staged_writes import steps_of
from trimtab.core.workspace import Workspace
from trimtab.render.diffs import file_diffs
from trimtab.render.history import actor, event_view
from trimtab.render.previews import batch_view, change_view
from trimtab.render.text import safe


def show_one(context: typer.Context, identity: Id, reveal: Reveal = False, as_json: Json = False) -> None:
    """Show a waiting proposal or a past change, with its diff.

    Example: trimtab show 3f9c21ab
    """
    workspace = open_home(context)
    snapshot, identity = workspace.snapshot(), identity.strip().lower()
    change = next((change for change in workspace.history().changes if change.id == identity), None)
    if change and not any(entry.id == identity for entry in waiting(workspace, snapshot, identity)):
        _show_change(workspace, change, reveal, as_json)
    elif event := _event(workspace, identity):
        _show_event(workspace, snapshot, event, reveal, as_json)
    else:
        _show_waiting(workspace, snapshot, find_waiting(workspace, snapshot, identity), reveal, as_json)


def undo(context: typer.Context, identity: Id, yes: Yes = False, reveal: Reveal = False, as_json: Json = False) -> None:
    """Take one change back, Trimtab's or the agent's. What has happened since stays.

    Example: trimtab undo 3f9c21ab
    """
    workspace = open_home(context)
    snapshot, event = workspace.snapshot(), _event(workspace, identity.strip().lower())
    proposal = propose_revert(workspace, snapshot, [event]) if event else propose_undo(workspace, identity)
    Offer(workspace, proposal, snapshot, as_json, reveal).decide(yes)


def _event(workspace: Workspace, identity: str) -> Event | None:
    return next((event for event in AgentHistory(workspace).events if event.id == identity), None)


def _show_waiting(workspace: Workspace, snapshot: Snapshot, entry: InboxEntry, reveal: bool, as_json: bool) -> None:
    offer = Offer(workspace, proposal_of(entry), snapshot, as_json, reveal)
    near = (
        preview(workspace, suggestion(workspace, snapshot, entry), snapshot).files if entry.status == "outdated" else ()
    )
    if entry.records:
        again = f", and asked again as {', '.join(entry.repeats)}" * bool(entry.repeats)
        offer.lead = [
            safe(
                f"Staged by the agent ({entry.origin}) on {entry.created.astimezone():%Y-%m-%d %H:%M}{again}.", "muted"
            )
        ]
    offer.extra = {
        "suggestion": [
            {"path": file.path, "text": file.after}
            for file in near
            if not workspace.host.files.is_bookkeeping(file.path)
        ]
    }
    offer.describe()
    if entry.records and not as_json and (steps := steps_of(workspace, snapshot, entry.records[0])):
        show(batch_view(steps, reveal, unified=not sys.stdout.isatty()))
    if near and not as_json:
        show(safe(f"\nThe nearest that would apply. To edit and approve it: trimtab apply {entry.id} --edit", "accent"))
        show(file_diffs(near, reveal, unified=not sys.stdout.isatty()))
    for remedy in offer.remedies():
        tell(remedy)


def _show_change(workspace: Workspace, change: Change, reveal: bool, as_json: bool) -> None:
    files = files_changed(workspace, change)
    if as_json:
        emit(documents.change(change) | {"files": documents.files(files)}, reveal)
        return
    about = safe(f" · {change.outcome}, {change.at.astimezone():%Y-%m-%d %H:%M}", "muted")
    show(
        safe(f"{change.id}  {change.summary}", "strong") + about,
        change_view(change, files, reveal, not sys.stdout.isatty()),
    )


def _show_event(workspace: Workspace, snapshot: Snapshot, event: Event, reveal: bool, as_json: bool) -> None:
    files, call = files_of(workspace, event), source_of(workspace, event)
    if as_json:
        source = {"conversation": call and call.conversation.id, "message": call and call.message}
        emit(
            documents.event(event, stands(workspace, snapshot, event)) | source | {"files": documents.files(files)},
            reveal,
        )
        return
    title = safe(f"{event.id}  {event.summary}", "strong") + safe(f" · {actor(event)}", "muted")
    show(title, event_view(event, files, call, reveal, not sys.stdout.isatty()))
