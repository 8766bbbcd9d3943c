"""`show` and `undo`, for anything that has an id."""

import sys

from trimtab.cli import json_output
from trimtab.cli.approval import Offer
from trimtab.cli.options import Id
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Session, command
from trimtab.core.changes.apply import files_changed, preview
from trimtab.core.changes.undo import propose_undo
from trimtab.core.domain.change import Change
from trimtab.core.history.events import AgentHistory, Event
from trimtab.core.history.revert import files_of, propose_revert, source_of, stands
from trimtab.core.inbox.queue import InboxEntry, find_waiting, proposal_of, suggestion, waiting
from trimtab.core.inbox.staged_writes import steps_of
from trimtab.core.workspace import Workspace
from trimtab.render.diffs import file_diffs
from trimtab.render.history import actor, event_view
from trimtab.render.previews import approval_line, batch_view, change_view
from trimtab.render.text import safe


@command("reveal")
def show_change(session: Session, identity: Id) -> None:
    """Show a waiting proposal or a past change, with its diff.

    Example: trimtab show 3f9c21ab
    """
    workspace = session.workspace
    snapshot, identity = session.snapshot, identity.strip().lower()
    change = next((change for change in workspace.history().changes if change.id == identity), None)
    if change and not any(entry.id == identity for entry in waiting(workspace, snapshot, identity)):
        _show_applied(session, change)
    elif event := _event(workspace, identity):
        _show_event(session, event)
    else:
        _show_waiting(session, find_waiting(workspace, snapshot, identity))


@command("yes", "reveal")
def undo(session: Session, identity: Id) -> None:
    """Undo one change, Trimtab's or the agent's. Later changes are kept. `trimtab history` lists the ids.

    Example: trimtab undo 3f9c21ab
    """
    workspace = session.workspace
    snapshot, event = session.snapshot, _event(workspace, identity.strip().lower())
    proposal = propose_revert(workspace, snapshot, [event]) if event else propose_undo(workspace, identity)
    Offer(session, proposal).decide()


def _event(workspace: Workspace, identity: str) -> Event | None:
    return next((event for event in AgentHistory(workspace).events if event.id == identity), None)


def _show_waiting(session: Session, entry: InboxEntry) -> None:
    workspace, snapshot, reveal = session.workspace, session.snapshot, session.reveal
    offer = Offer(session, proposal_of(entry))
    is_mendable = entry.records and entry.status == "outdated"
    near = preview(workspace, suggestion(workspace, snapshot, entry), snapshot).files if is_mendable else ()
    if entry.records:
        again = f", and asked again as {', '.join(entry.repeats)}" if entry.repeats else ""
        when = f"{entry.created.astimezone():%Y-%m-%d %H:%M}"
        offer.lead = [safe(f"Proposed by the agent ({entry.origin}) on {when}{again}.", "muted")]
    learned = (file for file in near if not workspace.host.files.is_bookkeeping(file.path))
    offer.extra = {"suggestion": [{"path": file.path, "text": file.after} for file in learned]}
    if entry.deferred and entry.preview:
        causes = list(map(str, entry.preview.objections))
        offer.lead = [approval_line(entry.deferred), *(safe(cause, "bad") for cause in causes if entry.preview.files)]
        offer.extra |= {"status": entry.status, "objections": causes}
    offer.describe()
    if entry.records and not session.as_json and (steps := steps_of(workspace, snapshot, entry.records[0])):
        show(batch_view(steps, reveal, unified=not sys.stdout.isatty()))
    if near and not session.as_json:
        show(
            safe(
                "\nBelow is the closest change that would still apply. "
                f"To edit and approve it: trimtab apply {entry.id} --edit",
                "accent",
            )
        )
        show(file_diffs(near, reveal, unified=not sys.stdout.isatty()))
    for remedy in offer.remedies():
        tell(remedy)


def _show_applied(session: Session, change: Change) -> None:
    workspace, reveal = session.workspace, session.reveal
    files = files_changed(workspace, change)
    if session.as_json:
        emit(json_output.change(change) | {"files": json_output.files(files)}, reveal)
        return
    about = safe(f" · {change.outcome}, {change.at.astimezone():%Y-%m-%d %H:%M}", "muted")
    show(
        safe(f"{change.id}  {change.summary}", "strong") + about,
        change_view(change, files, reveal, not sys.stdout.isatty()),
    )


def _show_event(session: Session, event: Event) -> None:
    workspace, snapshot, reveal = session.workspace, session.snapshot, session.reveal
    files, call = files_of(workspace, event), source_of(workspace, event)
    if session.as_json:
        source = {"conversation": call and call.conversation.id, "message": call and call.message}
        emit(
            json_output.event(event, stands(workspace, snapshot, event)) | source | {"files": json_output.files(files)},
            reveal,
        )
        return
    title = safe(f"{event.id}  {event.summary}", "strong") + safe(f" · {actor(event)}", "muted")
    show(title, event_view(event, files, call, reveal, not sys.stdout.isatty()))
