"""Find the Python that Hermes is installed in, without running anything."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.errors import ModelFailure

# Not a setting in the home, where the agent could name any program.
VARIABLE = "TRIMTAB_HERMES_PYTHON"
_USUAL_ENVIRONMENTS = (
    "~/.hermes/hermes-agent/venv",
    "~/.hermes/hermes-agent/.venv",
    "~/.local/share/uv/tools/hermes-agent",
    "~/.local/share/pipx/venvs/hermes-agent",
    "/usr/local/lib/hermes-agent/venv",
    "/opt/hermes/.venv",
)
_NAMED_PROGRAM = re.compile(r"""(?:(?<=["'])/[^"'\n]*|(?<![\w}.])/[^\s"']*)/(?:python[\d.]*|hermes)(?=["'\s])""")


def hermes_python() -> Path | None:
    if named := os.environ.get(VARIABLE):
        if named == "none":
            return None
        if not (program := shutil.which(os.path.expanduser(named))):
            raise ModelFailure(f"{VARIABLE} is {named}, which is not a program. Name Hermes's Python, or `none`.")
        return Path(program).absolute()
    usual = (Path(os.path.expanduser(folder), "bin/python") for folder in _USUAL_ENVIRONMENTS)
    return next((python for python in (*_behind_launcher(), *usual) if shutil.which(python)), None)


def _behind_launcher() -> Iterator[Path]:
    """`hermes` is a script that names its interpreter, or a shell script that starts such a script."""
    if not (found := shutil.which("hermes")):
        return
    launcher = Path(os.path.realpath(found))
    with suppress(OSError), launcher.open("rb") as file:
        start = os.fsdecode(file.read(4096))
        for program in map(Path, _NAMED_PROGRAM.findall(start) if start.startswith("#!") else ()):
            if program.name != "hermes":
                yield program
            elif os.path.isfile(program.parent.parent / "pyvenv.cfg"):
                yield program.with_name("python")
    if os.path.isfile(launcher.parent.parent / "pyvenv.cfg"):
        yield launcher.with_name("python")
