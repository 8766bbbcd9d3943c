"""Score the trim on model-labelled homes: with no model, with recorded answers, or with a live model."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.trim_homes import DATA, invented, published
from trimtab.core.changes.forecast import forecast_sizes
from trimtab.core.domain.endpoint import Endpoint
from trimtab.core.domain.intents import EntryIntent, MoveEntry, left_behind, verdict_of
from trimtab.core.llm.copy_paste import Unanswered
from trimtab.core.model_setup.choice import open_by_hand, open_model
from trimtab.core.trim.fit import USUAL_PERCENT, chars_over
from trimtab.core.trim.model_edits import model_edits
from trimtab.core.trim.operator_choices import TrimSheet
from trimtab.core.trim.proposal import plan_for


def sheet_of(home, fit=False, model=None):
    """`model` opens one, given the workspace and its snapshot."""
    workspace, snapshot = home.workspace, home.workspace.snapshot()
    sheet = TrimSheet(workspace, snapshot, plan_for(workspace, snapshot))
    if model:
        with model(workspace, snapshot) as opened:
            answer = model_edits(workspace, snapshot, sheet.plan, USUAL_PERCENT, opened)
        sheet.advise(answer.edits) if answer else print(home.name, *opened.failures)
    if fit:
        sheet.fit(USUAL_PERCENT)
    return sheet


def recorded(file):
    return lambda workspace, snapshot: open_by_hand(workspace, snapshot, file.read_text())


def lost_facts(home, sheet):
    """The facts that the labels list, and that are neither in memory nor moved once the selected items apply."""
    intents = [item.intent for item in sheet.items if item.acts and isinstance(item.intent, EntryIntent)]
    changed = {intent.entry for intent in intents}
    texts = [entry.text for entry in home.labels if entry not in changed] + [left_behind(i) or "" for i in intents]
    texts += [intent.carried or intent.entry.text for intent in intents if isinstance(intent, MoveEntry)]
    survives = "\n".join(texts).casefold()
    return [
        fact for label in home.labels.values() for fact in label.get("facts", ()) if fact.casefold() not in survives
    ]


def tally(home, sheet):
    counts = Counter(lost_facts=len(lost_facts(home, sheet)))
    for item in (item for item in sheet.items if isinstance(item.intent, EntryIntent)):
        label = home.labels[item.intent.entry]
        fine = (label["verdict"], *label["also_ok"])
        counts.update(entries=1, acceptable=verdict_of(item.intent) in fine, keeping="KEEP" in fine, selected=item.acts)
        counts.update(as_applied=(verdict_of(item.intent) if item.acts else "KEEP") in fine)
    for size in forecast_sizes(home.workspace.host, sheet.snapshot, sheet.items).sizes.values():
        if 80 <= size.file.percent <= 120:
            counts.update(full=1, fitted=not chars_over(size, USUAL_PERCENT))
            counts.update(chars=size.file.chars, freed=size.file.chars - size.after)
    return counts


def report(title, totals):
    print(title)
    for kind, c in totals.items():
        print(
            f"  {kind}: {c['acceptable']}/{c['entries']} verdicts acceptable ({c['acceptable'] / c['entries']:.1%}; "
            f"as selected {c['as_applied'] / c['entries']:.1%}; keeping everything {c['keeping'] / c['entries']:.1%}), "
            f"{c['selected']} selected, {c['fitted']}/{c['full']} full files at {USUAL_PERCENT}%, "
            f"{c['freed'] / max(c['chars'], 1):.0%} of them freed, {c['lost_facts']} listed facts lost"
        )


def score(title, homes, make):
    totals = defaultdict(Counter)
    for home in homes:
        totals[home.kind].update(tally(home, make(home)))
    report(title, totals)


def write_requests(homes, folder):
    for home in homes:
        try:
            sheet_of(home, model=lambda workspace, snapshot: open_by_hand(workspace, snapshot, None))
        except Unanswered as unanswered:
            (folder / f"{home.name}.txt").write_text(unanswered.request)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--homes", type=Path, help="a folder with a copy of each published home")
    parser.add_argument("--ask", type=Path, help="only write each home's request into this folder")
    parser.add_argument("--answers", type=Path, default=DATA / "trim-answers", help="a folder with NAME.json a home")
    parser.add_argument("--base-url", help="of a live, OpenAI-style model to score instead")
    parser.add_argument("--name", default="default", help="of that model")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        homes = [*invented(Path(scratch)), *(published(options.homes) if options.homes else ())]
        if options.ask:
            write_requests(homes, options.ask)
            return
        score("No model", homes, sheet_of)
        score(f"No model, --fit {USUAL_PERCENT}", homes, lambda home: sheet_of(home, fit=True))
        if options.base_url:
            live = Endpoint(f"openai/{options.name}", "the benchmark", options.base_url)
            score("Live model", homes, lambda home: sheet_of(home, True, lambda *opened: open_model(*opened, live)))
            return
        answers = {home.name: options.answers / f"{home.name}.json" for home in homes}
        answered = [home for home in homes if answers[home.name].exists()]
        score("Recorded answers", answered, lambda home: sheet_of(home, True, recorded(answers[home.name])))


if __name__ == "__main__":
    main()
