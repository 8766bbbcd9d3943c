"""`inbox`, `apply` and `reject`."""

import re
from typing import Annotated

import typer
from msgspec.structs import replace

from trimtab.cli.approval import Offer
from trimtab.cli.completion import waiting_here
from trimtab.cli.json_output import Document, fields
from trimtab.cli.output import emit, show, show_table, tell
from trimtab.cli.session import Session, command
from trimtab.core.changes.undo import dismiss
from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.inbox import queue as queue
from trimtab.core.inbox.bulk import (
    apply_each,
    combined,
    misfit,
    needing_a_closer_look,
    preview_together,
    sizes_together,
)
from trimtab.core.inbox.queue import InboxEntry, find_waiting, for_its_clause, proposal_of, suggestion, waiting
from trimtab.core.safety.secrets import has_secret
from trimtab.core.workspace import Workspace
from trimtab.render.previews import STATUS_TONES, deferral_advice, preview_view
from trimtab.render.text import line, safe, since
from trimtab.tui.external_editor import ScratchFile

Ids = Annotated[list[str] | None, typer.Argument(metavar="ID…", autocompletion=waiting_here, show_default=False)]


@command()
def inbox(session: Session) -> None:
    """List what waits for a decision.

    That is Trimtab's proposals, and the agent's staged writes.
    """
    workspace, snapshot = session.workspace, session.snapshot
    found = waiting(workspace, snapshot)
    if session.as_json:
        emit([row for entry in found for row in _rows(entry)])
        return
    rows = (
        (
            entry.id,
            safe(entry.label, STATUS_TONES[entry.status]),
            since(entry.created, snapshot.taken),
            entry.origin if entry.records or entry.deferred else entry.source,
            line(entry.summary) + safe(f"  ×{len(entry.records)}" if entry.repeats else "", "accent"),
        )
        for entry in found
    )
    empty = "The inbox is empty. Try `trimtab memory trim` or `trimtab skills overlaps`."
    show_table(("ID", "Status", "Age", "From", "Summary*"), rows, empty)
    for entry in found:
        if entry.status == "deferred" and entry.preview and entry.preview.conversations:
            tell(f"{entry.id} is approved, and waits for the end of {', '.join(entry.preview.conversations)}.")
    ready = combined(workspace, [entry for entry in found if entry.status == "ready" and entry.records], snapshot)
    if why := misfit(ready, sizes_together(workspace, ready, snapshot)):
        tell(f"Of the agent's writes that are ready: {why}")


@command("make_room", "override", "yes", "reveal")
def apply(
    session: Session,
    identities: Ids = None,
    ready: Annotated[
        bool, typer.Option("--all", help="Every one that is ready, except those that need a closer look.")
    ] = False,
    only: Annotated[str | None, typer.Option(metavar="N,…", help="Just these items. The others are dropped.")] = None,
    clause: Annotated[
        bool, typer.Option("--clause", help="Replace only the part of the entry that the agent quoted.")
    ] = False,
    edit: Annotated[bool, typer.Option("--edit", help="Edit its text in $EDITOR first.")] = False,
    now: Annotated[
        bool, typer.Option("--now", help="Apply it now, even if a live conversation has its skill loaded.")
    ] = False,
) -> None:
    """Apply waiting proposals. Each becomes a change of its own.

    Example: trimtab apply 3f9c21ab --only 2,5
    """
    if only is not None and not re.fullmatch(r"[\s,]*\d{1,9}(?:[\s,]+\d{1,9})*[\s,]*", only):
        raise typer.BadParameter("expected item numbers with commas between them", param_hint="--only")
    if ready == bool(identities):
        raise typer.BadParameter("give some ids, or --all, but not both")
    single = len(identities or ()) == 1
    if not single and (only or edit or clause or session.make_room or session.override):
        raise typer.BadParameter("--only, --edit, --clause, --make-room and --override take one id")
    workspace, snapshot = session.workspace, session.snapshot
    chosen = _chosen(workspace, snapshot, identities, "ready")
    if not single:
        held = needing_a_closer_look(chosen, snapshot) if ready else {}
        for entry in (entry for entry in chosen if entry.id in held):
            tell(f"Left out, since {held[entry.id]}: {entry.id}  {entry.summary}")
            if entry.wipes_clauses:
                tell(f"To change only its clause: trimtab apply {entry.id} --clause")
        _apply_many(session, combined(workspace, [entry for entry in chosen if entry.id not in held], snapshot), now)
        return
    proposal = suggestion(workspace, snapshot, chosen[0]) if edit else proposal_of(chosen[0])
    if clause:
        proposal = for_its_clause(workspace, snapshot, chosen[0])
    if only is not None:
        proposal = proposal.only(set(map(int, re.findall(r"\d+", only))))
    scratches = []
    if edit:
        from trimtab.core.inbox.edits import passages, reworded

        for passage in passages(proposal):
            scratches.append(scratch := ScratchFile(passage.file or "entry.md", passage.text))
            proposal = reworded(proposal, passage, scratch.edit())
        session.read_again()
    try:
        Offer(session, proposal).decide(now)
    except TrimtabError:
        for scratch in scratches:
            tell(f"Your text is in {scratch.path}.")
        raise
    for scratch in scratches:
        scratch.discard()


@command()
def reject(
    session: Session,
    identities: Ids = None,
    outdated: Annotated[bool, typer.Option("--outdated", help="Every one that is outdated.")] = False,
) -> None:
    """Discard waiting proposals. It also dismisses a change that needs attention.

    Rejecting one of the agent's writes can be undone. To stop a verdict from being proposed again, use
    `memory trim --set`.
    """
    if outdated == bool(identities):
        raise typer.BadParameter("give some ids, or --outdated, but not both")
    workspace = session.workspace
    snapshot, wanted = session.snapshot, [identity.strip().lower() for identity in identities or ()]
    unsettled = (Outcome.NEEDS_ATTENTION, Outcome.UNFINISHED)
    interrupted = [c.id for c in workspace.history().changes if c.outcome in unsettled and c.id in wanted]
    others = [entry_id for entry_id in wanted if entry_id not in interrupted]
    chosen = _chosen(workspace, snapshot, others if wanted else None, "outdated")
    done = []
    for identity in interrupted:
        dismiss(workspace, identity)
        done.append({"id": identity, "status": "dismissed"})
    for entry in chosen:
        queue.reject(workspace, snapshot, entry)
        done.append({"id": entry.id, "status": "cancelled" if entry.deferred else "rejected"})
        if entry.deferred and entry.source == workspace.host.name:
            tell(f"{entry.id} is the agent's write, so it stays in the inbox, unapproved.")
        if entry.records and any(has_secret(write.text) for write in entry.records[0].writes):
            tell(
                f"{entry.id} holds a secret, which is kept for an undo. To erase it: trimtab history forget {entry.id}"
            )
    tell("\n".join(f"{row['status'].capitalize()} {row['id']}." for row in done) or "Nothing is outdated.")
    if session.as_json:
        emit(done[0] if len(wanted) == 1 else done)


def _chosen(workspace: Workspace, snapshot: Snapshot, identities: list[str] | None, status: str) -> list[InboxEntry]:
    """Those with these ids, each once and the oldest first. With None, all that have this status."""
    if identities is None:
        return [entry for entry in waiting(workspace, snapshot) if entry.status == status]
    found = {entry.id: entry for entry in (find_waiting(workspace, snapshot, identity) for identity in identities)}
    return sorted(found.values(), key=lambda entry: entry.created)


def _apply_many(session: Session, chosen: list[InboxEntry], now: bool) -> None:
    workspace, snapshot, as_json = session.workspace, session.snapshot, session.as_json
    if (shown := preview_together(workspace, chosen, snapshot)).objections:
        raise shown.refusal()
    if now:
        shown = replace(shown, parts=tuple(replace(part, waits_until=None) for part in shown.parts))
    if not as_json:
        show(preview_view(shown, session.reveal) if chosen else safe("Nothing is ready."))
    if chosen:
        session.require_consent(f"Apply these {len(chosen):,}?")
    results = []
    for entry, result in apply_each(workspace, chosen, now):
        applied, error = isinstance(result, Change), str(result) if isinstance(result, TrimtabError) else None
        if error:
            tell(f"Not applied: {entry.id}. {error}")
        else:
            tell(f"Applied {entry.id}." if applied else deferral_advice(entry.id))
        results.append({"id": entry.id, "applied": applied, "error": error})
    if as_json:
        emit(results)
    if any(row["error"] for row in results):
        raise typer.Exit(1)


def _rows(entry: InboxEntry) -> list[Document]:
    row = {"source": entry.source, "summary": entry.summary, "status": entry.status}
    reasons = {
        "objections": list(map(str, entry.preview.objections)) if entry.preview else [entry.summary],
        "after": [records[0].id for records in entry.after],
        "conversations": list(entry.preview.conversations) if entry.preview else [],
    }
    first = fields(entry, "id", "origin", "created") | row | reasons | {"repeat_of": None}
    repeats = (fields(record, "id", "origin", "created") | {"repeat_of": entry.id} for record in entry.records[1:])
    return [first, *(first | repeat for repeat in repeats)]
