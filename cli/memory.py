"""`trimtab memory …`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from trimtab.cli import documents, limit, saving
from trimtab.cli.approval import Offer
from trimtab.cli.asking import Asking
from trimtab.cli.output import emit, show, show_table, tell
from trimtab.cli.session import Answer, Ask, Json, Reveal, UseModel, Yes, open_home, warn
from trimtab.core.actions.decisions import load_decisions
from trimtab.core.actions.outlook import outlook
from trimtab.core.actions.record.events import Record, age_key
from trimtab.core.actions.removed import propose_restore, removed_entries
from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.intents import Verdict, verdict_of
from trimtab.core.domain.memory import MemoryFile, Target
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory.destinations import parse_destination
from trimtab.core.trim import model_edits as trims
from trimtab.core.trim.proposal import shortfall, trim_items
from trimtab.core.trim.sheet import NeedsWording, TrimSheet
from trimtab.render.capacity import reading, unseen_view
from trimtab.render.record import age_words
from trimtab.render.text import safe, since

app = typer.Typer(help="See, trim and add to MEMORY.md and USER.md.", no_args_is_help=True)

Only = Annotated[Target | None, typer.Option("--target", case_sensitive=False, help="Just this file.")]


@app.command("show")
def show_memory(context: typer.Context, target: Only = None, reveal: Reveal = False, as_json: Json = False) -> None:
    """List the entries.

    Example: trimtab memory show --target user
    """
    workspace = open_home(context)
    snapshot, record = workspace.snapshot(), Record(workspace)
    files = _files(snapshot, target)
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


@app.command()
def trim(
    context: typer.Context,
    target: Only = None,
    verdicts: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="N=VERDICT", help="Overrule item N. This is remembered."),
    ] = None,
    wordings: Annotated[
        list[str] | None, typer.Option("--word", metavar="N=TEXT", help="Trim item N to your wording.")
    ] = None,
    places: Annotated[
        list[str] | None,
        typer.Option(
            "--to",
            metavar="N=PLACE",
            help="Move item N to user, handoff, topic:NAME, skill:NAME or new-skill:NAME.",
        ),
    ] = None,
    use_model: UseModel = None,
    ask: Ask = None,
    answer: Answer = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Also propose the verdicts that you overruled before.")
    ] = False,
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Propose KEEP, TRIM, MOVE or REMOVE for every entry.

    Example: trimtab memory trim --set 4=KEEP --to 7=topic:billing
    """
    chosen = [(n, _verdict(value)) for n, value in _numbered(verdicts, "--set")]
    sent = [(n, parse_destination(value)) for n, value in _numbered(places, "--to")]
    worded = list(_numbered(wordings, "--word"))
    if yes and (chosen or sent or worded):
        raise typer.BadParameter(
            "item numbers shift when the agent writes, so read the adjusted proposal first, then apply its id",
            param_hint="--yes",
        )
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    files = _files(snapshot, target)
    warn(load_decisions(workspace)[1])
    sheet = TrimSheet(workspace, snapshot, trim_items(workspace, snapshot, [file.target for file in files], fresh))
    asking = Asking(workspace, snapshot, use_model, as_json, ask, answer)
    with asking.model(trims.SENT) as model:
        sheet.advise(trims.advise_trim(workspace, snapshot, sheet.items, model) if model else {})
    for n, _ in (*chosen, *sent, *worded):
        sheet.item(n)  # a wrong number stops the command before any choice is remembered
    for n, verdict in chosen:
        try:
            sheet.set_verdict(sheet.item(n), verdict)
        except NeedsWording as error:
            if n not in dict(worded):
                raise Refused(f"{error} Give it with --word {n}=TEXT.") from error
    for n, destination in sent:
        sheet.send(sheet.item(n), destination)
    for n, text in worded:
        sheet.reword(sheet.item(n), text)
    proposal = sheet.proposal()
    sizes = outlook(workspace.host, snapshot, proposal.items).sizes
    advice = {file.target: shortfall(sizes[file.target]) for file in files}
    offer = Offer(workspace, proposal, snapshot, as_json, reveal)
    offer.lead = [safe(text, "warn") for text in advice.values() if text]
    offer.extra["model"] = asking.report
    offer.extra["memory"] = [
        documents.memory_file(file)
        | {"after": None if file.chars is None else sizes[file.target].after, "advice": advice[file.target]}
        for file in files
    ]
    offer.propose(yes)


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
        one for one in removed_entries(workspace.history().changes, snapshot) if one.matches(" ".join(query or ()))
    ]
    if as_json:
        emit(list(map(documents.removed, found)), reveal)
        return
    rows = (
        (
            one.id,
            since(one.at, snapshot.taken),
            "restored" if one.back else verdict_of(one.intent),
            one.kind,
            safe(one.intent.entry.text, reveal=reveal),
        )
        for one in found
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


def _files(snapshot: Snapshot, target: Target | None) -> list[MemoryFile]:
    """One unreadable file is a warning, unless it leaves nothing to work on."""
    files = [file for file in snapshot.memory if target in (None, file.target)]
    if not files:
        tell(f"This kind of home has no {f'{target.upper()}.md' if snapshot.memory and target else 'memory'}.")
    broken = next((file for file in files if file.problem), None)
    if broken and not any(file.entries for file in files):
        raise Unreadable(broken.path, str(broken.problem))
    warn(problem for problem in snapshot.problems if not problem.path.endswith(SKILL_FILE))
    return files


def _numbered(values: list[str] | None, flag: str) -> Iterator[tuple[int, str]]:
    for value in values or ():
        number, equals, rest = value.partition("=")
        if not equals or not number.strip().isdecimal():
            raise typer.BadParameter("expected an item's number, = and a value", param_hint=flag)
        yield int(number), rest


def _verdict(text: str) -> Verdict:
    try:
        return Verdict(text.strip().upper())
    except ValueError as error:
        raise typer.BadParameter(f"a verdict is one of {', '.join(Verdict)}", param_hint="--set") from error


for command in (saving.route, saving.add, saving.replace, saving.remove, saving.guidance):
    app.command()(command)
app.command()(limit.limit)
