"""Score a model's trim verdicts on the model-labelled entries, after Trimtab's checks.

python -m benchmarks.model_quality ollama/qwen3:8b
python -m benchmarks.model_quality NAME --base-url http://127.0.0.1:8080/v1 --set dev
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.trim_quality import SETS, files_of, measures, shares
from trimtab.core.actions.modelling import choose_model, open_model
from trimtab.core.actions.workspace import open_workspace
from trimtab.core.domain.endpoint import Purpose
from trimtab.core.domain.intents import KeepEntry
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.trim.model_edits import advise_trim
from trimtab.core.trim.proposal import trim_items


def home_with(folder, rows, settings):
    for name in ("memories", "trimtab"):
        (folder / name).mkdir()
    for target in Target:
        entries = "\n§\n".join(row["text"] for row in rows if row["target"] == target)
        (folder / f"memories/{target.upper()}.md").write_text(entries)
    (folder / "trimtab/config.yaml").write_text(json.dumps({"model": settings}))
    return open_workspace(folder, read_only=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name")
    parser.add_argument("--base-url", default="")
    parser.add_argument("--key-env", default="")
    parser.add_argument("--timeout-seconds", type=float)
    parser.add_argument("--answer-tokens", type=int)
    parser.add_argument("--set", choices=SETS, default="held-out")
    settings = vars(parser.parse_args())
    files, spent = files_of(settings.pop("set")), Counter()
    judged = {"rules alone": [], "as shown": [], "as applied by --yes": []}
    for rows in files:
        with TemporaryDirectory() as folder:
            workspace = home_with(Path(folder), rows, settings)
            snapshot = workspace.snapshot()
            ruled = {item.intent.entry: item for item in trim_items(workspace, snapshot)}
            with open_model(workspace, snapshot, choose_model(workspace, Purpose.CURATING)) as model:
                advised = advise_trim(workspace, snapshot, list(ruled.values()), model)
            workspace.cache.erase()
        print(model.spent, *model.failures, sep="; ", file=sys.stderr)
        spent.update(entries=len(rows), answered=len(advised))
        for row in rows:
            rule = ruled[entry := Entry(Target(row["target"]), row["text"])]
            item = advised.get(entry, rule)
            intents = (rule.intent, item.intent, item.intent if item.selected else KeepEntry(entry))
            for found, intent in zip(judged.values(), intents, strict=True):
                found.append(measures(row, intent, item.kind))
    print(f"The model answered for {spent['answered']} of {spent['entries']} entries.")
    for name, found in judged.items():
        print(f"{name}: {shares(found)}")


if __name__ == "__main__":
    main()
