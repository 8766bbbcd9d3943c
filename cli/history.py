"""`trimtab history …`."""

from enum import StrEnum
from typing import Annotated

import typer

from trimtab.cli import documents
from trimtab.cli.approval import can_ask, require_consent
from trimtab.cli.output import emit, show, show_table, tell
from trimtab.cli.session import Id, Json, Yes, open_home, warn
from trimtab.core.domain.change import Change
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.history.events import AgentHistory, Event, timeline
from trimtab.core.history.forget import ELSEWHERE, erase, number_of, secrets_of
from trimtab.core.history.manifest import current_at
from trimtab.core.history.revert import stands
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import mask
from trimtab.core.text.words import count, fold
from trimtab.render.history import actor, trends, versions_view
from trimtab.render.previews import OUTCOME_TONES
from trimtab.render.text import line, safe, since

app = typer.Typer()


class By(StrEnum):
    TRIMTAB = "trimtab"
    AGENT = "agent"


@app.callback(invoke_without_command=True)
def history(
    context: typer.Context,
    by: Annotated[
        By | None, typer.Option(case_sensitive=False, help="Just Trimtab's changes, or just the others.")
    ] = None,
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="Just those about this skill or entry.", show_default=False)
    ] = "",
    as_json: Json = False,
) -> None:
    """List the changes, the agent's and Trimtab's, newest first.

    Example: trimtab history --by agent --search postgres
    """
    if context.invoked_subcommand:
        return
    workspace = open_home(context)
    past, record, snapshot = workspace.history(), AgentHistory(workspace), workspace.snapshot()
    warn(past.problems)
    both = timeline(() if by is By.TRIMTAB else record.events, () if by is By.AGENT else past.changes)
    found = [change for change in both if not search or fold(search) in fold(_words(change))]
    if as_json:
        emit(
            [
                documents.change(change)
                if isinstance(change, Change)
                else documents.event(change, stands(workspace, snapshot, change))
                for change in found
            ]
        )
        return
    rows = (
        (
            change.id,
            since(change.at, snapshot.taken),
            safe(change.outcome, OUTCOME_TONES.get(change.outcome, "bad"))
            if isinstance(change, Change)
            else safe(f"by {actor(change)}", "accent"),
            line(change.summary),
        )
        for change in found
    )
    if found and not search:
        show(trends(record, snapshot), "")
    empty = "No such change has been seen." if search or by else "Nothing has changed since Trimtab first looked."
    show_table(("ID", "When", "Status", "Summary*"), rows, empty)


@app.command()
def forget(context: typer.Context, identity: Id, yes: Yes = False, as_json: Json = False) -> None:
    """Erase a secret from all that Trimtab has stored. Name a change, or a removed entry.

    This cannot be undone.
    """
    workspace = open_home(context)
    values = secrets_of(workspace, workspace.snapshot(), identity)
    number = number_of(values)
    if can_ask(as_json):
        require_consent(yes, as_json, f"Erase {count(number, 'secret')} for good?")
    copies = erase(workspace, values)
    tell(f"Erased {count(number, 'secret')} from {count(copies, 'copy', 'copies')}. {ELSEWHERE}")
    if as_json:
        emit({"id": identity, "secrets": number, "copies": copies})


@app.command()
def conversation(
    context: typer.Context,
    identity: Annotated[str | None, typer.Argument(metavar="[ID]", help="Its id, or the start of it.")] = None,
    as_json: Json = False,
) -> None:
    """List the conversations. With an id, show the skill versions when it began."""
    workspace = open_home(context)
    known = workspace.host.transcripts.conversations()
    if identity is None and as_json:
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
        if as_json:
            emit({"id": found[0].id, "title": found[0].title, "started": found[0].started, "skills": current})
        else:
            show(line(f"{found[0].id}  {found[0].title}", "strong"), versions_view(current))


def _words(change: Change | Event) -> str:
    if isinstance(change, Event):
        return f"{change.summary} {change.path} {mask(change.before)} {mask(change.after)}"
    return " ".join([change.summary, *(step.path for step in change.steps)])
