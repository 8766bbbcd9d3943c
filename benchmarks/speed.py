"""Time whole commands on generated homes: the best of three runs, each a new process."""

import os
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.make_home import make_home

SIZES = (100, 1000, 5000)
COMMANDS = ("status", "memory trim", "skills list", "skills overlaps")


def seconds(home, command):
    started = time.perf_counter()
    arguments = [sys.executable, "-m", "trimtab.cli", "--home", home, "--read-only", *command.split(), "--json"]
    subprocess.run(arguments, check=True, capture_output=True, env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""})
    return time.perf_counter() - started


if __name__ == "__main__":
    print("| Skills |", " | ".join(f"`{command}`" for command in COMMANDS), "|")
    for size in SIZES:
        with TemporaryDirectory() as home:
            make_home(Path(home), size, 0, datetime.now(UTC))
            best = (min(seconds(home, command) for _ in range(3)) for command in COMMANDS)
            print(f"| {size:,} |", " | ".join(f"{taken:.1f} s" for taken in best), "|", flush=True)
