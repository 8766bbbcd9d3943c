"""`trimtab history …`."""

from enum import StrEnum
from functools import partial
from typing import Annotated

import typer

from trimtab.cli import json_output
from trimtab.cli.options import Id
from trimtab.cli.output import emit, show, show_table, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.domain.change import Change
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.history.events import AgentHistory, Event, timeline
from trimtab.core.history.forget import number_of, secrets_of
from trimtab.core.history.manifest import current_at
from trimtab.core.history.revert import stands, undone_ids
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import mask
from trimtab.core.text.words import fold
from trimtab.render.history import outcome_cell, trends, versions_view
from trimtab.render.text import line, since


class By(StrEnum):
    TRIMTAB = "trimtab"
    AGENT = "agent"


@command()
def history(
    session: Session,
    by: Annotated[
        By | None, typer.Option(case_sensitive=False, help="Just Trimtab's changes, or just those made outside it.")
    ] = None,
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="Just those about this skill or entry.", show_default=False)
    ] = "",
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Just the newest N.")] = None,
) -> None:
    """List the changes, the agent's and Trimtab's, newest first.

    Example: trimtab history --by agent --search postgres --limit 20
    """
    if session.context.invoked_subcommand:
        return
    workspace = session.workspace
    past, record, snapshot = workspace.history(), AgentHistory(workspace), session.snapshot
    warn(past.problems)
    both = timeline(() if by is By.TRIMTAB else record.events, () if by is By.AGENT else past.changes)
    found = [change for change in both if not search or fold(search) in fold(_words(change))]
    total, found = len(found), found[:limit]
    if session.as_json:
        standing = partial(stands, workspace, snapshot)
        emit([json_output.change(c) if isinstance(c, Change) else json_output.event(c, standing(c)) for c in found])
        return
    undone = undone_ids(record.events, past.changes)
    rows = (
        (change.id, since(change.at, snapshot.taken), outcome_cell(change, undone), line(change.summary))
        for change in found
    )
    if found and not search:
        show(trends(record, snapshot), "")
    empty = "No change matches." if search or by else "Nothing has changed since Trimtab first opened this home."
    show_table(("ID", "When", "Status", "Summary*"), rows, empty)
    if len(found) < total:
        tell(f"These are the newest {len(found):,} of {total:,}.")


@command("yes")
def forget(session: Session, identity: Id) -> None:
    """Erase a secret from all that Trimtab has stored. Name a change, or a removed entry.

    This cannot be undone.
    """
    from trimtab.cli.secrets import erase_and_tell, erasure_question  # brings the audit

    values = secrets_of(session.workspace, session.snapshot, identity)
    session.require_consent(erasure_question(values))
    erased = erase_and_tell(session, values)
    if session.as_json:
        emit({"id": identity, "secrets": number_of(values), "copies": erased.copies, "left": erased.left})


@command()
def conversation(
    session: Session,
    identity: Annotated[str | None, typer.Argument(metavar="[ID]", help="Its id, or the start of it.")] = None,
) -> None:
    """List the conversations. With an id, show the skill versions when it began."""
    workspace = session.workspace
    known = workspace.host.transcripts.conversations()
    if identity is None and session.as_json:
        emit(known)
    elif identity is None:
        rows = (
            (conversation.id, since(conversation.started, workspace.clock()), excerpt(conversation.title, 100))
            for conversation in known
        )
        show_table(("ID", "Began", "Title*"), rows, "The agent has stored no conversation here.")
    else:
        found = [conversation for conversation in known if conversation.id == identity] or [
            conversation for conversation in known if conversation.id.startswith(identity)
        ]
        if len(found) != 1:
            raise TrimtabError(
                f"{len(found) or 'No'} conversations match {identity!r}. See `trimtab history conversation`."
            )
        current = current_at(workspace, AgentHistory(workspace), found[0].started)
        if session.as_json:
            emit({"id": found[0].id, "title": found[0].title, "started": found[0].started, "skills": current})
        else:
            show(line(f"{found[0].id}  {found[0].title}", "strong"), versions_view(current))


def _words(change: Change | Event) -> str:
    if isinstance(change, Event):
        return f"{change.summary} {change.path} {mask(change.before)} {mask(change.after)}"
    return " ".join([change.summary, *(step.path for step in change.steps)])
