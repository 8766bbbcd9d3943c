"""How soon the Overview shows what the real Hermes does, and how quickly it switches between eight profiles.

Give the folder of a home to measure on a copy of its memory and skills instead of generated ones.
"""

import re
import shutil
import statistics
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from unittest.mock import patch

from benchmarks.processes import TRIMTAB, Terminal, generated
from tests.homes import Home
from tests.real_hermes.hermes import Hermes
from tests.real_hermes.model import scripted_model
from tests.real_hermes.test_monitor import CALLS, LINES, PREFERENCE

EVENTS = ("A refused save", "A dropped preference", "A deleted skill", "A rule added to a skill")
PROFILES = 8
THINKING = 4  # seconds that the model takes over each reply


@contextmanager
def measured_home(source):
    with generated(100) as (home, environment):
        for folder in ("memories", "skills", "trimtab") if source else ():
            shutil.rmtree(home / folder)
        for folder in ("memories", "skills", ".git") if source else ():
            if (source / folder).is_dir():
                shutil.copytree(source / folder, home / folder)
        yield Home(home), environment


def events(source):
    """Timed from the model's reply, so the time that Hermes takes to run the tool counts too."""
    replies = SimpleQueue()

    def think():
        time.sleep(THINKING)
        replies.put(time.perf_counter())

    with measured_home(source) as (home, environment), patch.dict("os.environ", HOME=environment["HOME"]):
        home.limit(len(home.read("memories/MEMORY.md")) + 10)
        home.memory(*home.entries("USER.md")[:3], PREFERENCE, file="USER.md")
        home.skill("ferry")
        home.skill("release", "Tag it.\n")
        hermes = Hermes(home)
        with scripted_model(CALLS, think) as (port, _), Terminal([TRIMTAB], environment) as terminal:
            terminal.until("Needs you", 0)
            terminal.settle()
            (turn := threading.Thread(target=hermes.turn, args=("Tidy up.", port))).start()
            for event, text in zip(EVENTS, LINES, strict=True):
                while replies.empty():
                    terminal.drain(0.01)
                print(f"| {event}, to the Overview | {terminal.until(re.escape(text[:22]), replies.get()):.2f} s |")
            turn.join()


def switches(source):
    with measured_home(source) as (home, environment):
        names = [f"profile{n}" for n in range(1, PROFILES)]
        for name in names:
            for folder in ("memories", "skills"):
                shutil.copytree(home.path / folder, home.path / "profiles" / name / folder)
        with Terminal([TRIMTAB], environment) as terminal:
            terminal.until(names[-1], 0)
            for visit in ("first", "later"):
                taken = []
                for name in (*names, "default"):
                    terminal.settle()
                    taken.append(terminal.press("]", rf"(?s)(?=.*· {name})(?=.*chars left|.*over the cap)"))
                print(f"| `]` to another profile, {visit} visit | {statistics.median(taken):.2f} s |")
            terminal.settle()
            print(f"| `H` to the list of homes | {terminal.press('H', 'Worst first'):.2f} s |")


if __name__ == "__main__":
    print("| Work | Measured |\n|---|---|")
    for part in (events, switches):
        part(Path(sys.argv[1]) if sys.argv[1:] else None)
