"""How time and memory grow with the skills, and with the size of a memory file."""

import random

from benchmarks.processes import TRIMTAB, finished, generated

COMMANDS = ("status", "skills list", "skills overlaps")


def cell(arguments, environment):
    return "{:.1f} s, {:.0f} MB".format(*finished([TRIMTAB, "--read-only", *arguments, "--json"], environment))


def entries(size):
    """Of made-up words, so that few repeat each other."""
    draw, found = random.Random(size), []
    words = ["".join(draw.choices("bcdfglmnprstaeiou", k=7)) for _ in range(5000)]
    while sum(map(len, found)) < size:
        found.append(
            "The {} service on {} keeps its {} files in /srv/{} and needs {} to be running.".format(
                *draw.sample(words, 5)
            )
        )
    return found


if __name__ == "__main__":
    print("| Skills |", " | ".join(f"`{command}`" for command in COMMANDS), "|\n|---|---|---|---|")
    for size in (500, 1500, 5000):
        with generated(size) as (_, environment):
            print(
                f"| {size:,} |", " | ".join(cell(command.split(), environment) for command in COMMANDS), "|", flush=True
            )
    print("\n| Memory | `memory trim`, § list | Markdown |\n|---|---|---|")
    for size in (2, 20, 200):
        with generated(20) as (home, environment):
            (home / "memories/MEMORY.md").write_text("\n§\n".join(notes := entries(size * 1000)))
            (claw := home.with_name(".openclaw") / "workspace").mkdir(parents=True)
            (claw / "MEMORY.md").write_text("".join(f"- {note}\n" for note in notes))
            cells = (cell(["--host", host, "memory", "trim"], environment) for host in ("hermes", "openclaw"))
            print(f"| {size} KB |", " | ".join(cells), "|", flush=True)
