"""Time a curator pass, proposed and applied, beside `hermes curator run` on a copy of the same generated home."""

import os
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.make_home import make_home
from tests.homes import Home
from tests.real_hermes.hermes import Hermes

SIZES = (250, 500, 1000, 2000, 4000)
COMPARED = 1000  # Hermes takes four times as long for twice as many


def timed(work, original, scratch):
    """Returns the seconds taken, and each skill's state and the archive afterwards."""
    with TemporaryDirectory(dir=scratch) as folder:
        home = Home(shutil.copytree(original, Path(folder, "home")))
        hermes = Hermes(home)
        os.sync()
        started = time.perf_counter()
        work(hermes)
        seconds = time.perf_counter() - started
        states = {name: record["state"] for name, record in home.usage().items()}
        return seconds, (states, sorted(os.listdir(home.path / "skills/.archive")))


def trimtab(hermes):
    command = [sys.executable, "-m", "trimtab.cli", "--home", hermes.home.path, "curator", "run", "--yes"]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""})


if __name__ == "__main__":
    print("| Skills | Archived | Trimtab | Hermes |")
    for size in SIZES:
        with TemporaryDirectory() as scratch:
            os.environ["HOME"] = scratch
            make_home(original := Path(scratch, "original"), size, 0, datetime.now(UTC))
            ours, result = min((timed(trimtab, original, scratch) for _ in range(3)), key=lambda run: run[0])
            beside = ""
            if size == COMPARED:
                theirs, wanted = timed(lambda hermes: hermes.curator("run"), original, scratch)
                assert result == wanted, "the two passes differ"
                beside = f"{theirs:.0f} s, {theirs / ours:.0f} times as long"
            print(f"| {size:,} | {len(result[1]):,} | {ours:.2f} s | {beside} |", flush=True)
