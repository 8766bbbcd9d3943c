"""How Trimtab's state, and the time that commands take, grow over two years of daily use."""

import itertools
import json
import os
import sys
from datetime import UTC, datetime, timedelta

from benchmarks.processes import TRIMTAB, finished, generated
from trimtab.core.changes.apply import apply
from trimtab.core.changes.proposal_store import numbered
from trimtab.core.domain.intents import AddEntry, RecordPass, RemoveEntry
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.history.recorder import record_versions
from trimtab.core.workspace import open_workspace

COMMANDS = ("status", "history --limit 20", "history --json", "memory removed")
DAYS = (180, 360, 720)
RULES = [f"Service {n} keeps its files in /srv/{n}, and needs the database to be running." for n in range(18)]


def live_a_day(home, day, start):
    """The agent writes memory five times and patches a skill. Trimtab runs a pass, adds an entry and may remove it."""
    workspace = open_workspace(home)
    workspace.clock = (start + timedelta(days=day, seconds=n) for n in itertools.count()).__next__

    def change(source, intent):
        apply(workspace, numbered(workspace, source, [(intent, source, "Routine.")]))
        record_versions(workspace)

    skill = sorted(home.glob("skills/*/*/SKILL.md"))[day % 50]
    skill.write_text(f"{skill.read_text().partition('Checked on day')[0]}Checked on day {day}.\n")
    for n in range(5):
        (home / "memories/MEMORY.md").write_text("\n§\n".join([*RULES, f"Build {day}.{n} is the one in staging."]))
        record_versions(workspace)
    usage = json.loads((file := home / "skills/.usage.json").read_text())
    usage[skill.parent.name] = usage.get(skill.parent.name, {}) | {"use_count": day}
    file.write_text(json.dumps(usage, indent=2))
    change("curator", RecordPass())
    change("add", AddEntry(entry := Entry(Target.MEMORY, f"Backup {day} is on the blue disk.")))
    if day % 7 == 0:
        change("remove", RemoveEntry(entry))


def row(home, environment):
    stored = sum(file.stat().st_size for file in (home / "trimtab").rglob("*") if file.is_file())
    times = (
        min(finished([TRIMTAB, "--read-only", *command.split()], environment)[0] for _ in range(3))
        for command in COMMANDS
    )
    changes = len(open_workspace(home).history().changes)
    return [f"{changes:,}", f"{stored / 1e6:.1f} MB", *(f"{seconds:.2f} s" for seconds in times)]


if __name__ == "__main__":
    print("| Days | Changes kept | State |", " | ".join(f"`{command}`" for command in COMMANDS), "|")
    print("|---" * (3 + len(COMMANDS)) + "|")
    with generated(100) as (home, environment):
        os.environ.update(environment)
        (home / "trimtab/config.yaml").write_text("".join(sys.argv[1:]))  # such as `retention_days: 100000`
        (home / "trimtab/versions.jsonl").unlink()
        start = datetime.now(UTC) - timedelta(days=DAYS[-1] + 1)
        for day in range(1, DAYS[-1] + 1):
            live_a_day(home, day, start)
            if day in DAYS:
                print(f"| {day:,} |", " | ".join(row(home, environment)), "|", flush=True)
