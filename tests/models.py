"""What the tests of each way to a model share."""

import json
import sys

from msgspec import Struct

from trimtab.core.domain.endpoint import Purpose
from trimtab.core.model_setup.choice import choose_model, open_model

STEPS = "".join(f"- {step} the archive with the packing tool.\n" for step in ("List", "Pack", "Check", "Ship", "Log"))
DIFFERENT_JOBS = {"same_job": False, "reason": "One keeps owners."}


class Answer(Struct):
    n: int


def model_of(home, read_only=False, **options):
    workspace = home.open(read_only=read_only)
    return open_model(workspace, workspace.snapshot(), choose_model(workspace, Purpose.CURATING), **options)


def twin_skills(home):
    """Returns the command that merges them."""
    home.skill("pack-a", STEPS, "Pack an archive.")
    home.skill("pack-b", f"{STEPS}- Pass --keep-owner.\n", "Pack an archive.")
    return "skills", "merge", "pack-a", "pack-b"


def set_program(home, code, *arguments, **settings):
    """Make this Python code the home's `model.command`, and return the command."""
    script = home.path.parent / "program.py"
    script.write_text(f"import json, os, subprocess, sys, time\n{code}\n")
    command = [sys.executable, str(script), *arguments]
    home.write("trimtab/config.yaml", json.dumps({"model": {"command": command, **settings}}))
    return command


def everything_in(folder):
    return {
        path: (path.stat().st_mode, path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in (folder, *folder.rglob("*"))
    }
