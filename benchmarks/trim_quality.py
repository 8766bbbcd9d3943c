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


def files_of(name):
    files = defaultdict(list)
    for line in (DATA / f"memory-{name}.jsonl").read_text().splitlines():
        row = json.loads(line)
        files[row["file"]].append(row)
    return list(files.values())


def judged(name):
    """Each labelled row with our judgement. Every file is judged alone, in a home with no skills."""
    budget = Budget(2200, "default", 2000, 1600)
    advisers = Advisers(lambda skill: None, blocked, lambda entry, verdict: False)
    for rows in files_of(name):
        memory = tuple(
            MemoryFile(t, t, budget, chars=0, entries=tuple(r["text"] for r in rows if r["target"] == t))
            for t in Target
        )
        snapshot = Snapshot(datetime.now(UTC), memory, (), 0, (), frozenset())
        yield from zip(rows, plan_trim(snapshot, list(Target), advisers), strict=True)


def measures(row, intent, kind):
    """Whether it passes each of those that apply to it."""
    label, verdict, wording = row["verdict"], verdict_of(intent), left_behind(intent)
    checks = {"acceptable": verdict in (label, *row["also_ok"])}
    if label in ("MOVE", "REMOVE"):
        checks[f"{label} leaves"] = verdict in ("MOVE", "REMOVE")
    if label == "TRIM":
        checks["TRIM shrinks 25%"] = verdict == "TRIM" and len(wording) <= len(row["text"]) * 0.75
    if label == "KEEP":
        checks["KEEP not removed"] = verdict != "REMOVE"
    if row["kind"] == "secret":
        checks["secrets caught"] = kind == "secret"
    if verdict == "TRIM":
        checks["trims keep literals"] = all(literal in wording for literal in row["must_survive"])
    return checks


def tallied(results):
    hits = Counter(check for checks in results for check, passed in checks.items() if passed)
    totals = Counter(check for checks in results for check in checks)
    return {check: (hits[check], totals[check]) for check in sorted(totals)}


def shares(results):
    return "; ".join(f"{check} {hit}/{n} ({hit / n:.0%})" for check, (hit, n) in tallied(results).items())


def score(name):
    """Each measure as (hits, total)."""
    return tallied([measures(row, one.intent, one.kind) for row, one in judged(name)])


if __name__ == "__main__":
    for name in sys.argv[1:] or SETS:
        results = []
        for row, one in judged(name):
            results.append(measures(row, one.intent, one.kind))
            if sys.argv[1:] and not all(results[-1].values()):
                got, wording = f"{verdict_of(one.intent)}/{one.kind}", left_behind(one.intent)
                print(f"{row['verdict']}/{row['kind']} got {got}: {row['text']}", f"=> {wording}" if wording else "")
        print(f"{name}: {shares(results)}")
