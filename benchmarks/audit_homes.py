"""Time `trimtab scan` on the homes that are named, and measure the length of their default audit.

Usage: python -m benchmarks.audit_homes [HOME…]

Each home is copied first. With none named, it uses an invented one with as much text as the largest real one had.
"""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import TRIMTAB
from tests.homes import Home

DEMO_SKILLS = Path(__file__).parents[1] / "core/demo/data/skills"
INVENTED_BYTES = 13_500_000
RUNS = 3


def invented(folder):
    home, texts = Home(folder), [file.read_text() for file in sorted(DEMO_SKILLS.rglob("*.md"))]
    written = number = 0
    while written < INVENTED_BYTES:
        text = f"# Part {number}\n" + "\n".join(texts[(number + step) % len(texts)] for step in range(10))
        home.skill(f"skill-{number // 8}")
        written, number = (
            written + home.write(f"skills/skill-{number // 8}/references/{number}.md", text).stat().st_size,
            number + 1,
        )


def run(home, *arguments, terminal=False):
    """Its output, and its seconds of processor time."""
    command, before = [str(TRIMTAB), "--home", str(home), *arguments], resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = {"HOME": str(home.parent), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "COLUMNS": "80"}
    if terminal:
        command = [
            sys.executable,
            "-c",
            "import pty, sys; pty.spawn(sys.argv[1:])",
            "sh",
            "-c",
            '"$@" 2>/dev/null',
            "sh",
            *command,
        ]
    output = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def cold_scan(home):
    shutil.rmtree(home.parent / ".cache", ignore_errors=True)
    return run(home, "scan")[1]


def measure(home):
    time.sleep(2)  # a file that was written a moment ago is not cached
    run(home, "status")
    cold = statistics.median(cold_scan(home) for _ in range(RUNS))
    warm = statistics.median(run(home, "scan")[1] for _ in range(RUNS))
    levels = Counter(finding["severity"] for finding in json.loads(run(home, "audit", "--json")[0])["findings"])
    lines = run(home, "audit", terminal=True)[0].count("\n") + 1  # with the hint on stderr
    return f"{cold:.1f} s | {warm:.2f} s | {levels['high']} | {levels['medium']} | {levels['low']} | {lines}"


if __name__ == "__main__":
    print("| Home | Cold | Warm | High | Medium | Low | Lines at 80 columns |")
    for number, source in enumerate(sys.argv[1:] or [None], 1):
        with TemporaryDirectory() as user:
            copy = Path(os.path.realpath(user), "home")
            shutil.copytree(source, copy, symlinks=True) if source else invented(copy)
            print(f"| {number} | {measure(copy)} |", flush=True)
