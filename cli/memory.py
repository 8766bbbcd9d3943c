"""`trimtab memory …`."""

from typing import Annotated

import typer

from trimtab.cli import json_output
from trimtab.cli.approval import Offer
from trimtab.cli.options import OneFile
from trimtab.cli.output import emit, show, show_table
from trimtab.cli.session import Session, command
from trimtab.core.domain.intents import verdict_of
from trimtab.core.domain.memory import Target
from trimtab.core.history.events import AgentHistory, age_key
from trimtab.core.history.removed_entries import propose_restore, removed_entries
from trimtab.core.trim.shortfall import propose_limit
from trimtab.render.capacity import reading, unseen_view
from trimtab.render.history import age_words
from trimtab.render.text import safe, since


@command("reveal")
def show_memory(session: Session, target: OneFile = None) -> None:
    """List the entries.

    Example: trimtab memory show --target user
    """
    workspace = session.workspace
    snapshot, record = session.snapshot, AgentHistory(workspace)
    files = session.memory_files(target)
    ages = {text: record.ages.get(age_key(text)) for file in files for text in file.entries}
    if session.as_json:
        rows = [
            json_output.memory_file(file)
            | {"texts": file.entries, "ages": [ages[text] for text in file.entries], "misreading": file.misreading}
            | {"unseen_texts": list(filter(file.hides, file.entries))}
            | {"trend": [{"at": at, "chars": chars} for at, chars in record.trend(file.target)]}
            for file in files
        ]
        emit(rows, session.reveal)
        return
    for file in files:
        if file.chars is not None:
            show(safe(f"{file.name}  {reading(file)}", "strong"))
            dated = ((text, safe(age_words(ages[text], snapshot.taken), "muted")) for text in file.entries)
            cells = ((f"{len(text):,}", age, safe(text, reveal=session.reveal)) for text, age in dated)
            entries = ((str(n), *row) for n, row in enumerate(cells, 1))
            show_table((">#", ">Chars", "Age", "Entry*"), entries, "No entries yet.")
            if file.unloaded:
                show(safe(f"Not loaded: {file.unloaded.reason}.", "warn"))
            elif file.unseen:
                show("", unseen_view(file, session.reveal))
            others = (("Dead links", file.dead_links), ("Orphaned files", file.orphans), ("Not read", file.passed_over))
            for label, names in others:
                if names:
                    show(safe(f"{label}: {', '.join(names)}", "warn"))
            print()


@command("reveal")
def removed(
    session: Session,
    query: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD…]", help="Words that the entry or its reason must have.")
    ] = None,
) -> None:
    """List the entries that were removed, moved or shortened.

    Example: trimtab memory removed staging
    """
    workspace, snapshot = session.workspace, session.snapshot
    words = " ".join(query or ())
    found = [entry for entry in removed_entries(workspace.history().changes, snapshot) if entry.matches(words)]
    if session.as_json:
        emit(list(map(json_output.removed, found)), session.reveal)
        return
    rows = (
        (
            removed.id,
            since(removed.at, snapshot.taken),
            "restored" if removed.back else verdict_of(removed.intent),
            removed.kind,
            safe(removed.intent.entry.text, reveal=session.reveal),
        )
        for removed in found
    )
    empty = "No removed entry matches." if query else "Nothing has been removed."
    show_table(("ID", "When", "Action", "Why", "Entry*"), rows, empty)
    if found:
        show(safe("Bring one back with `trimtab memory restore ID`.", "muted"))


@command("yes", "reveal")
def restore(
    session: Session, removed_id: Annotated[str, typer.Argument(metavar="ID", help="From `trimtab memory removed`.")]
) -> None:
    """Propose to bring one removed entry back.

    Example: trimtab memory restore 3f9c21ab.2
    """
    workspace, snapshot = session.workspace, session.snapshot
    Offer(session, propose_restore(workspace, removed_id, snapshot)).propose()


@command("yes")
def limit(
    session: Session,
    chars: Annotated[int, typer.Argument(metavar="CHARS", min=1, help="The new cap, in characters.")],
    target: Annotated[Target, typer.Option(case_sensitive=False, help="The file whose cap changes.")] = Target.MEMORY,
) -> None:
    """Propose another cap for a memory file, in the agent's config.

    Example: trimtab memory limit 3000
    """
    Offer(session, propose_limit(session.workspace, session.snapshot, target, chars)).propose()
