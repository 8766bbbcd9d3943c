"""What is slow to load is loaded only when it is used. Only a new process can show that."""

import subprocess
import sys

import pytest

REPORT = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
SLOW = {"litellm", "numpy", "rapidfuzz", "trimtab.core.trim.planner", "trimtab.core.llm.model"}


def loaded(code, *arguments):
    command = [sys.executable, "-c", f"{REPORT}; {code}", *arguments]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())


@pytest.mark.parametrize(
    ("command", "own", "sibling"),
    [("status", "status", "approval"), ("curator pin a", "curator.lifecycle", "curator.reports")],
)
def test_a_command_loads_its_own_module_and_not_the_others(home, command, own, sibling):
    home.skill("a")
    modules = loaded("from trimtab.cli.main import main; main()", "--home", str(home.path), *command.split())
    assert f"trimtab.cli.{own}" in modules and f"trimtab.cli.{sibling}" not in modules
    assert not modules & {"textual", "litellm", "numpy", "trimtab.core.trim.planner"}


def test_the_first_frame_waits_for_no_screen_but_the_overview():
    modules = loaded("import trimtab.tui.app")
    screens = {name.rpartition(".")[2] for name in modules if name.startswith("trimtab.tui.screens.")}
    assert screens == {"dashboard", "overview", "pane"} and not modules & SLOW
