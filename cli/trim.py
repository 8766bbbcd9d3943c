"""`trimtab memory trim`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from trimtab.cli import json_output
from trimtab.cli.approval import Offer
from trimtab.cli.model import ModelUse
from trimtab.cli.options import OneFile
from trimtab.cli.output import tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.changes.decisions import load_decisions
from trimtab.core.changes.forecast import forecast_sizes
from trimtab.core.domain.errors import BadAnswer, Refused
from trimtab.core.domain.intents import Verdict
from trimtab.core.memory.destinations import parse_destination
from trimtab.core.trim.fit import USUAL_PERCENT
from trimtab.core.trim.model_edits import model_edits
from trimtab.core.trim.operator_choices import NeedsWording, TrimSheet, subject_of
from trimtab.core.trim.proposal import plan_for
from trimtab.core.trim.request import SENT
from trimtab.core.trim.shortfall import Shortfall, shortfalls
from trimtab.render.edits import answer_words, shortfall_words
from trimtab.render.text import safe


@command("use_model", "ask", "answer", "yes", "reveal")
def trim(
    session: Session,
    target: OneFile = None,
    fit: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=100,
            metavar="PERCENT",
            help="Propose cuts until each file is at this percentage of its cap, such as 70.",
        ),
    ] = None,
    verdicts: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="N=VERDICT", help="Set item N to KEEP, TRIM, MOVE or REMOVE. Your choice is remembered."
        ),
    ] = None,
    wordings: Annotated[
        list[str] | None,
        typer.Option(
            "--word",
            metavar="N=TEXT",
            help="Replace item N with your text. With --to, your text stays in memory and the entry moves.",
        ),
    ] = None,
    places: Annotated[
        list[str] | None,
        typer.Option(
            "--to",
            metavar="N,…=PLACE",
            help="Move these items to user, handoff, topic:NAME, skill:NAME or new-skill:NAME.",
        ),
    ] = None,
    combinations: Annotated[
        list[str] | None, typer.Option("--combine", metavar="N,N,…", help="Combine these items into the first.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Also propose the changes that you turned down before.")
    ] = False,
) -> None:
    """Free up memory: propose KEEP, TRIM, MOVE or REMOVE for every entry.

    Example: trimtab memory trim --fit 70 --set 4=KEEP --to 7,9=topic:billing
    """
    chosen = [(n, _verdict(value)) for numbers, value in _assignments(verdicts, "--set") for n in numbers]
    sent = [(numbers, parse_destination(value)) for numbers, value in _assignments(places, "--to")]
    worded = {n: text for numbers, text in _assignments(wordings, "--word") for n in numbers}
    joined = [_numbers(value, "--combine") for value in combinations or ()]
    if session.yes and (chosen or sent or worded or joined):
        raise typer.BadParameter(
            "item numbers shift when the agent writes, so read the adjusted proposal first, then apply its id",
            param_hint="--yes",
        )
    workspace, snapshot = session.workspace, session.snapshot
    files = session.memory_files(target)
    warn(load_decisions(workspace)[1])
    sheet = TrimSheet(workspace, snapshot, plan_for(workspace, snapshot, [file.target for file in files], fresh))
    for n in (*dict(chosen), *worded, *(n for numbers in (*(each for each, _ in sent), *joined) for n in numbers)):
        sheet.item(n)  # a wrong number stops the command before any choice is remembered
    asking = ModelUse(session)
    with asking.model(SENT) as model:
        judged = model_edits(workspace, snapshot, sheet.plan, fit or USUAL_PERCENT, model) if model else None
        if session.answer is not None and judged is None and model and model.failures:
            raise BadAnswer(f"{model.failures.pop()} Nothing was proposed or applied.")
    if judged:
        sheet.advise(judged.edits)
        tell(answer_words(judged))
        numbers_of = {subject_of(item): item.n for item in sheet.items}
        for edit in (edit for edit in judged.edits if edit.fault):
            tell(f"The model's edit of item {numbers_of[edit.entries[0]]} was refused: {edit.fault}")
    if fit:
        sheet.fit(fit)
    for n, verdict in chosen:
        try:
            sheet.set_verdict(sheet.item(n), verdict)
        except NeedsWording as error:
            if n not in worded:
                raise Refused(f"{error} Give it with --word {n}=TEXT.") from error
    for numbers in joined:
        sheet.combine(list(map(sheet.item, numbers)), worded.pop(numbers[0], None))
    for numbers, destination in sent:
        sheet.send(list(map(sheet.item, numbers)), destination, worded.pop(numbers[0], None))
    for n, text in worded.items():
        sheet.reword(sheet.item(n), text)
    if fit and (chosen or sent or worded or joined):
        sheet.fit(fit)  # again, around those choices
    proposal = sheet.proposal()
    ahead = forecast_sizes(workspace.host, snapshot, proposal.items)
    shorts = shortfalls(workspace.host, snapshot, proposal.items, ahead, fit)
    advice = {short.file.target: _advice(short) for short in shorts}
    offer = Offer(session, proposal)
    offer.lead = [safe(text, "warn") for text in advice.values()]
    offer.extra["model"] = asking.report
    offer.extra["memory"] = [
        json_output.memory_file(file)
        | {"after": None if file.chars is None else ahead.after[file.target], "advice": advice.get(file.target)}
        for file in files
    ]
    offer.propose()


def _advice(shortfall: Shortfall) -> str:
    limit = f"`trimtab memory limit {shortfall.limit} --target {shortfall.file.target}`"
    return shortfall_words(shortfall, "--model, or --ask FILE", f"`--fit {USUAL_PERCENT}`", limit)


def _assignments(values: list[str] | None, flag: str) -> Iterator[tuple[list[int], str]]:
    for value in values or ():
        numbers, equals, rest = value.partition("=")
        if not equals:
            raise typer.BadParameter("expected N=VALUE, where N is an item's number", param_hint=flag)
        yield _numbers(numbers, flag), rest


def _numbers(text: str, flag: str) -> list[int]:
    if not all(number.strip().isdecimal() for number in text.split(",")):
        raise typer.BadParameter("expected items' numbers, with commas between them", param_hint=flag)
    return list(dict.fromkeys(map(int, text.split(","))))


def _verdict(text: str) -> Verdict:
    try:
        return Verdict(text.strip().upper())
    except ValueError as error:
        raise typer.BadParameter(f"a verdict is one of {', '.join(Verdict)}", param_hint="--set") from error
