"""`trimtab memory …`."""

from typing import Annotated

import typer

from trimtab.cli import documents, entries, limit
from trimtab.cli.approval import Offer
from trimtab.cli.memory_files import Only, files_of
from trimtab.cli.output import emit, show, show_table
from trimtab.cli.session import Json, Reveal, Yes, open_home
from trimtab.cli.trim import trim
from trimtab.core.domain.intents import verdict_of
from trimtab.core.history.events import AgentHistory, age_key
from trimtab.core.history.removed_entries import propose_restore, removed_entries
from trimtab.render.capacity import reading, unseen_view
from trimtab.render.history import age_words
from trimtab.render.text import safe, since

app = typer.Typer(help="See, trim and add to MEMORY.md and USER.md.", no_args_is_help=True)


@app.command("show")
def show_memory(context: typer.Context, target: Only = None, reveal: Reveal = False, as_json: Json = False) -> None:
    """List the entries.

    Example: trimtab memory show --target user
    """
    workspace = open_home(context)
    snapshot, record = workspace.snapshot(), AgentHistory(workspace)
    files = files_of(snapshot, target)
    ages = {text: record.ages.get(age_key(text)) for file in files for text in file.entries}
    if as_json:
        rows = [
            documents.memory_file(file)
            | {"texts": file.entries, "ages": [ages[text] for text in file.entries], "misreading": file.misreading}
            | {"unseen_texts": list(filter(file.hides, file.entries))}
            | {"trend": [{"at": at, "chars": chars} for at, chars in record.trend(file.target)]}
            for file in files
        ]
        emit(rows, reveal)
        return
    for file in files:
        if file.chars is not None:
            show(safe(f"{file.name}  {reading(file)}", "strong"))
            entries = (
                (
                    str(n),
                    f"{len(text):,}",
                    safe(age_words(ages[text], snapshot.taken), "muted"),
                    safe(text, reveal=reveal),
                )
                for n, text in enumerate(file.entries, 1)
            )
            show_table((">#", ">Chars", "Age", "Entry*"), entries, "No entries yet.")
            if file.unseen:
                show("", unseen_view(file, reveal))
            for label, names in (("Dead links", file.dead_links), ("Orphaned files", file.orphans)):
                if names:
                    show(safe(f"{label}: {', '.join(names)}", "warn"))
            print()


app.command()(trim)


@app.command()
def removed(
    context: typer.Context,
    query: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD…]", help="Words that the entry or its reason must have.")
    ] = None,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """List the entries that were removed, moved or shortened.

    Example: trimtab memory removed staging
    """
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    found = [
        removed
        for removed in removed_entries(workspace.history().changes, snapshot)
        if removed.matches(" ".join(query or ()))
    ]
    if as_json:
        emit(list(map(documents.removed, found)), reveal)
        return
    rows = (
        (
            removed.id,
            since(removed.at, snapshot.taken),
            "restored" if removed.back else verdict_of(removed.intent),
            removed.kind,
            safe(removed.intent.entry.text, reveal=reveal),
        )
        for removed in found
    )
    show_table(
        ("ID", "When", "Action", "Why", "Entry*"),
        rows,
        "No removed entry matches." if query else "Nothing has been removed.",
    )
    if found:
        show(safe("Bring one back with `trimtab memory restore ID`.", "muted"))


@app.command()
def restore(
    context: typer.Context,
    removed_id: Annotated[str, typer.Argument(metavar="ID", help="From `trimtab memory removed`.")],
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Propose to bring one removed entry back.

    Example: trimtab memory restore 3f9c21ab.2
    """
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    Offer(workspace, propose_restore(workspace, removed_id, snapshot), snapshot, as_json, reveal).propose(yes)


for command in (entries.route, entries.add, entries.replace, entries.remove, entries.guidance):
    app.command()(command)
app.command()(limit.limit)
