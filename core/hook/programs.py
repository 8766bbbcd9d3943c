"""The programs that run another command or a script, and which of their arguments that is."""

import os
import re
from collections.abc import Sequence

from msgspec import Struct


class Program(Struct, frozen=True):
    """Each list of options is separated by spaces."""

    valued: str = ""  # options whose value is the next word
    inert: str = ""  # options with which it runs no file: it checks one, or takes its code from the command line
    verbs: str = ""  # one of these must come first
    skipped: int = 0  # arguments of its own, before the one that it runs
    moves: str = ""  # options whose value is the folder to run in


SHELL = Program("-o -O --rcfile", "-n --version --help")
PYTHON = Program("-W -X", "-c -V --version --help")
_NODE = Program("-r --require --import --loader --env-file", "-e --eval -p --print -c --check -v --version")

# These run the file that is their first argument, or else what they read.
INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "fish", "source", "."), SHELL),
    **dict.fromkeys(("python", "pypy", "ipython"), PYTHON),
    **dict.fromkeys(("node", "nodejs", "tsx", "ts-node", "bun"), _NODE),
    **dict.fromkeys(("lua", "Rscript", "osascript", "julia", "deno"), Program(inert="-e")),
    **dict.fromkeys(("perl", "ruby"), Program("-I -r", "-c -e -E -ne -pe")),
    **dict.fromkeys(("pwsh", "powershell"), Program("-ExecutionPolicy")),
    "php": Program("-d", "-l -r"),
    "pytest": Program("-k -m -p -c"),
}

# These run the command that follows. Some take a script in its place.
RUNNERS = {
    **dict.fromkeys(("nohup", "setsid", "exec", "time", "stdbuf", "caffeinate", "xvfb-run"), Program()),
    **dict.fromkeys(("sudo", "doas"), Program("-u -g --user --group", "-e -l", moves="-D --chdir")),
    **dict.fromkeys(
        ("poetry", "pipenv", "pdm", "hatch", "pipx", "bun", "deno", "go", "streamlit"), Program(verbs="run")
    ),
    **dict.fromkeys(("conda", "mamba", "micromamba"), Program("-n --name -p --prefix", verbs="run", moves="--cwd")),
    **dict.fromkeys(("npx", "bunx"), Program("-p --package")),
    **dict.fromkeys(("npm", "pnpm", "yarn"), Program(verbs="exec dlx")),
    "uv": Program(
        "--with --with-requirements -w --python -p --project --env-file --extra --group",
        verbs="run",
        moves="--directory",
    ),
    "env": Program("-u --unset", moves="-C --chdir"),
    "command": Program(inert="-v -V"),
    "nice": Program("-n"),
    "watch": Program("-n --interval"),
    "xargs": Program("-I -n -P -L -d -a"),
    "timeout": Program("-s --signal -k --kill-after", skipped=1),
    "flock": Program("-w --timeout", skipped=1),
}

DEBUGGERS = {"pdb": Program("-c"), "cProfile": Program("-o -s"), "pytest": INTERPRETERS["pytest"]}  # after `python -m`


class Arguments(Struct, frozen=True):
    options: list[str]
    rest: Sequence[str]  # from the one that is run
    folder: str


def name_of(program: str) -> str:
    """Without its folder and its version: `/usr/bin/python3.12` is `python`."""
    return re.sub(r"(?<=[a-z])[\d.]*(?:\.exe)?$", "", os.path.basename(program))


def arguments_of(program: Program, words: Sequence[str]) -> Arguments | None:
    """None if the program runs nothing that these words name."""
    options, folder, verbs, skipped, at = [], "", program.verbs.split(), program.skipped, 0
    while at < len(words):
        word = words[at]
        if word in program.inert.split():
            return None
        if word.startswith("-") and word != "-":
            options.append(word)
            folder = "".join(words[at + 1 : at + 2]) if word in program.moves.split() else folder
            at += word in f"{program.valued} {program.moves}".split()
        elif verbs:
            if word not in verbs:
                return None
            verbs = []
        elif skipped:
            skipped -= 1
        else:
            break
        at += 1
    return Arguments(options, words[at:], folder)
