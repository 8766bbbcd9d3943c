"""Time `trimtab hook` as Hermes runs it, and the scanner on texts that double in length."""

import json
import os
import statistics
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.make_home import make_home
from trimtab.core.safety.scanner import findings
from trimtab.core.safety.threats.search import FAMILIES

SKILL = Path(__file__).parents[1] / "core/demo/data/skills/devops/postgres-backup/SKILL.md"
CALLS = {
    "memory add": ("memory", {"action": "add", "content": "Staging uses port 7001."}),
    "a secret": ("memory", {"action": "add", "content": "The router password is Heron-4471x"}),
    "skill create": ("skill_manage", {"action": "create", "name": "new", "content": SKILL.read_text()}),
    "skill patch": ("skill_manage", {"action": "patch", "name": "new", "old_string": "a", "new_string": "b"}),
    "a command": ("terminal", {"command": "cd /tmp && git status | head"}),
    "a script": ("terminal", {"command": "python3 $HERMES_HOME/skills/own/scripts/go.py"}),
}


def milliseconds(home, tool, arguments):
    command, call = (
        [Path(sys.executable).with_name("trimtab"), "--home", home, "hook"],
        json.dumps({"tool_name": tool, "tool_input": arguments}),
    )
    started = time.perf_counter()
    subprocess.run(
        command,
        input=call,
        text=True,
        check=True,
        capture_output=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""},
    )
    return (time.perf_counter() - started) * 1000


if __name__ == "__main__":
    print("| Skills |", " | ".join(CALLS), "|")
    for size in (100, 5000):
        with TemporaryDirectory() as home:
            make_home(Path(home), size, 0, datetime.now(UTC))
            Path(home, "skills/own").mkdir()
            Path(home, "skills/own/SKILL.md").write_text("---\nname: own\n---\n")
            Path(home, "trimtab").mkdir(exist_ok=True)
            Path(home, "trimtab/config.yaml").write_text("policies: {sandbox_scripts: true}\n")
            medians = (statistics.median(milliseconds(home, *call) for _ in range(15)) for call in CALLS.values())
            print(f"| {size:,} |", " | ".join(f"{taken:.0f} ms" for taken in medians), "|", flush=True)
    # One line of the starts of every rule's example is as hard as a text gets.
    starts = " ".join(rule.example[: len(rule.example) * 2 // 3] for rules in FAMILIES.values() for rule in rules)
    for kilobytes in (100, 200, 400, 800):
        started = time.perf_counter()
        findings((starts * kilobytes)[: kilobytes * 1000], "")
        print(f"scanner, {kilobytes} KB: {time.perf_counter() - started:.2f} s")
