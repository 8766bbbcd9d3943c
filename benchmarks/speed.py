"""The table of speed targets. Give the names of its parts to run only those."""

import io
import random
import shutil
import statistics
import sys
import time

from rich.console import Console

from benchmarks.processes import HERMES, TRIMTAB, Terminal, finished, generated, used
from trimtab.render.diffs import TextDiff

EMPTY_APP = """
from textual.app import App
from textual.widgets import Label
class Empty(App):
    def compose(self):
        yield Label("ready")
Empty().run()
"""
FIRST_FRAME = r"\d active"
SCREENS = {
    "1": "Needs you",
    "2": "Entries",
    "3": "Skills · sorted",
    "4": "╭─",
    "5": "Inbox",
    "6": "╭─",
    "7": "╭─",
}


def row(work, target, measured, met):
    print(f"| {work} | {target} | {measured} | {'yes' if met else '**no**'} |", flush=True)


def medians(*works, runs=5):
    """In turns, so that a slow minute is slow for all."""
    return [statistics.median(times) for times in zip(*([work() for work in works] for _ in range(runs)), strict=True)]


def status():
    for size in (100, 5000):
        with generated(size) as (_, environment):
            commands = ([TRIMTAB, "status"], [HERMES, "curator", "status"])
            ours, theirs = medians(*(lambda command=command: finished(command, environment)[0] for command in commands))
        row(
            f"`status`, {size:,} skills",
            "half of `hermes curator status`",
            f"{ours:.2f} s against {theirs:.2f} s",
            ours <= theirs / 2,
        )


def first_frame():
    def opened(command, text):
        with Terminal(command, environment) as terminal:
            return terminal.until(text, terminal.started)

    with generated(5000) as (_, environment):
        ours, empty = medians(
            lambda: opened([TRIMTAB], FIRST_FRAME), lambda: opened([sys.executable, "-c", EMPTY_APP], "ready")
        )
    row("First useful frame", "2.5 × an empty Textual app", f"{ours:.2f} s against {empty:.2f} s", ours <= empty * 2.5)


def keys():
    with generated(5000) as (_, environment), Terminal([TRIMTAB], environment) as terminal:
        terminal.until(FIRST_FRAME, 0)
        terminal.settle()
        for name, taken in _keys(terminal).items():
            slowest = statistics.quantiles(taken, n=20)[-1] * 1000
            row(f"Key to paint, {name}", "p95 under 50 ms", f"{slowest:.0f} ms", slowest < 50)


def changes():
    with generated(5000) as (home, environment), Terminal([TRIMTAB], environment) as terminal:
        terminal.until(FIRST_FRAME, 0)
        for name, taken in _changes(terminal, home).items():
            usual = statistics.median(taken)
            row(f"A changed {name} to the screen", "150 ms", f"{usual * 1000:.0f} ms", usual < 0.15)


def left_open():
    """A skill changes five times a second. Memory is read when the work is done, after 200 changes and after 1,000."""
    with generated(5000, 500_000) as (home, environment), Terminal([TRIMTAB], environment) as terminal:
        terminal.until(FIRST_FRAME, 0)
        terminal.settle()
        sizes = []
        for n, file in enumerate(sorted(home.glob("skills/[!.]*/*/SKILL.md"))[:1000], 1):
            file.write_text(f"{file.read_text()}\nChange {n}.\n")
            terminal.drain(0.2)
            if n in (200, 1000):
                terminal.settle()
                sizes.append(used(terminal.process.pid)[1])
        measured = f"{sizes[0]:.0f} MB after 200, {sizes[1]:.0f} MB after 1,000"
        row("Memory over 1,000 changes", "180 MB, flat", measured, sizes[1] < min(180, sizes[0] * 1.05))
        before, started = used(terminal.process.pid)[0], time.perf_counter()
        terminal.drain(30)
        share = (used(terminal.process.pid)[0] - before) / (time.perf_counter() - started)
        row("Idle, with 500,000 messages", "1% of a core", f"{share:.1%}", share < 0.01)


def _keys(terminal):
    switching = [terminal.press(key, SCREENS[key]) for key in "2345671" * 5]
    terminal.press("3", SCREENS["3"])
    terminal.settle()
    moving = [terminal.press("j", f"{n} of ") for n in range(2, 42)]
    sorting = [terminal.press("s", "sorted by") for _ in range(28)]
    terminal.press("/", "Filter")
    filtering = [terminal.press(key, r"\d of \d") for key in ("back" + "\x7f" * 4) * 4]
    terminal.press("\x1b", r"\d of \d")
    return {"moving": moving, "filtering": filtering, "sorting": sorting, "switching screens": switching}


def _changes(terminal, home):
    def changed(file, text, painted):
        terminal.settle()
        since = time.perf_counter()
        file.write_text(text)
        return terminal.until(painted, since)

    terminal.press("1", SCREENS["1"])
    memory, skill = home / "memories/USER.md", next(home.glob("skills/[!.]*/*/SKILL.md"))
    entries = [changed(memory, "x" * size, f"{1375 - size:,} chars left") for size in range(101, 106)]
    terminal.press("3", SCREENS["3"])
    terminal.press(f"/{skill.parent.name}\r", skill.parent.name)
    source = skill.read_text()
    skills = [
        changed(
            skill,
            source.replace("description: ", f"description: Mark{n} ", 1).replace(f'Mark{n} "', f'"Mark{n} '),
            f"Mark{n}",
        )
        for n in range(5)
    ]
    return {"memory file": entries, "skill": skills}


def overlaps():
    with generated(5000) as (home, environment):
        shutil.rmtree(home.with_name(".cache"), ignore_errors=True)
        cold, peak = finished([TRIMTAB, "skills", "overlaps"], environment)

        def after_a_change():
            file = next(home.glob("skills/[!.]*/*/SKILL.md"))
            file.write_text(f"{file.read_text()}\nOne more line.\n")
            return finished([TRIMTAB, "skills", "overlaps"], environment)[0]

        (again,) = medians(after_a_change)
    row("Overlaps, with no cache", "15 s, 600 MB", f"{cold:.1f} s, {peak:.0f} MB", cold < 15 and peak < 600)
    row("Overlaps after one skill changed", "2 s", f"{again:.1f} s", again < 2)


def diff():
    draw = random.Random(0)
    words = [f"word{n}" for n in range(2000)]
    lines = [" ".join(draw.choices(words, k=8))[:74].ljust(74, ".") for _ in range(2000)]

    def laid_out(share):
        edited = [line.replace(line.split()[2], "other") if draw.random() < share else line for line in lines]
        started = time.perf_counter()
        Console(file=io.StringIO(), width=120).render_lines(TextDiff("\n".join(lines), "\n".join(edited)), pad=False)
        return time.perf_counter() - started

    for share, name in ((0.1, "a tenth"), (1, "all")):
        (taken,) = medians(lambda share=share: laid_out(share))
        row(
            f"A diff of two 150 KB skills, {name} of the lines changed", "300 ms", f"{taken * 1000:.0f} ms", taken < 0.3
        )


PARTS = {part.__name__: part for part in (status, first_frame, keys, changes, left_open, overlaps, diff)}

if __name__ == "__main__":
    print("| Work | Target | Measured | Met |\n|---|---|---|---|")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
