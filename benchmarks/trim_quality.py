"""Score the trim rules on the model-labelled entries. Name a set to see its misses."""

import json
import sys
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from trimtab.core.domain.intents import left_behind, verdict_of
from trimtab.core.domain.memory import Budget, MemoryFile, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.hermes.prompt_filter import blocked
from trimtab.core.memory.trim import Advisers, plan_trim

DATA = Path(__file__).parent / "data"
SETS = ("dev", "natural", "fresh", "second", "third", "held-out")


def judged(name):
    """Each labelled row with our judgement. Every file is judged alone, in a home with no skills."""
    files = defaultdict(list)
    for line in (DATA / f"memory-{name}.jsonl").read_text().splitlines():
        row = json.loads(line)
        files[row["file"]].append(row)
    budget = Budget(2200, "default", 2000, 1600)
    advisers = Advisers(lambda skill: None, blocked, lambda entry, verdict: False)
    for rows in files.values():
        memory = tuple(
            MemoryFile(t, t, budget, chars=0, entries=tuple(r["text"] for r in rows if r["target"] == t))
            for t in Target
        )
        snapshot = Snapshot(datetime.now(UTC), memory, (), 0, (), frozenset())
        yield from zip(rows, plan_trim(snapshot, list(Target), advisers), strict=True)


def score(name, report=None):
    """Each measure as (hits, total)."""
    hits, totals = Counter(), Counter()
    for row, judgement in judged(name):
        label, verdict, wording = row["verdict"], verdict_of(judgement.intent), left_behind(judgement.intent)
        checks = {"acceptable": verdict in (label, *row["also_ok"])}
        if label in ("MOVE", "REMOVE"):
            checks[f"{label} leaves"] = verdict in ("MOVE", "REMOVE")
        if label == "TRIM":
            checks["TRIM shrinks 25%"] = verdict == "TRIM" and len(wording) <= len(row["text"]) * 0.75
        if label == "KEEP":
            checks["KEEP not removed"] = verdict != "REMOVE"
        if row["kind"] == "secret":
            checks["secrets caught"] = judgement.kind == "secret"
        if verdict == "TRIM":
            checks["trims keep literals"] = all(literal in wording for literal in row["must_survive"])
        totals.update(checks.keys())
        hits.update(check for check, passed in checks.items() if passed)
        if report and not all(checks.values()):
            report(
                f"{label}/{row['kind']} got {verdict}/{judgement.kind}: {row['text']}",
                *([f"=> {wording}"] if wording else []),
            )
    return {check: (hits[check], totals[check]) for check in sorted(totals)}


if __name__ == "__main__":
    for name in sys.argv[1:] or SETS:
        measures = score(name, print if sys.argv[1:] else None)
        print(f"{name}:", "; ".join(f"{k} {hit}/{n} ({hit / n:.0%})" for k, (hit, n) in measures.items()))
