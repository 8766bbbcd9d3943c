"""Score the duplicate finder on the model-labelled skill pairs. Name a set to see its misses."""

import json
import sys
from pathlib import Path

from trimtab.core.changes.decisions import Decisions
from trimtab.core.merges.finder import OverlapFinder
from trimtab.core.workspace import open_workspace

DATA = Path(__file__).parent / "data"
SETS = ("natural-tuning", "natural-held-out", "hard-one", "hard-two")


def score(name, report=None):
    """Every suggested pair that is not labelled true counts against precision, listed or not."""
    home = DATA / f"pairs-{name}"
    rows = map(json.loads, (home / "pairs.jsonl").read_text().splitlines())
    labels = {frozenset((row["a"], row["b"])): row["same"] for row in rows}
    true = {pair for pair, same in labels.items() if same}
    skills, finder = open_workspace(home, read_only=True).snapshot().skills, OverlapFinder()
    suggested = {frozenset((pair.a.path, pair.b.path)) for pair in finder.suggested(skills, Decisions())}
    ranked = {frozenset((pair.a.path, pair.b.path)): pair.score for pair in finder.best(skills, len(skills) ** 2)}
    contests = [(ranked[yes] > ranked[no]) for yes in true for no in labels.keys() - true]
    for pair in suggested ^ true if report else ():
        report("missed" if pair in true else "wrong ", f"{ranked[pair]:.2f}", *sorted(pair))
    return {
        "precision": len(suggested & true) / len(suggested),
        "recall": len(suggested & true) / len(true),
        "true pairs among the N best": len(true & set(list(ranked)[: len(skills)])) / len(true),
        "AUC": sum(contests) / len(contests),
    }


if __name__ == "__main__":
    for name in sys.argv[1:] or SETS:
        measures = score(name, print if sys.argv[1:] else None)
        print(f"{name}:", "; ".join(f"{measure} {value:.2f}" for measure, value in measures.items()))
