"""What users install runs outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = ROOT / ".tools/uv/bin/uv"
INSTALLER_ENVIRONMENT = dict(os.environ)  # taken before HOME is replaced, for the installer's settings and cache
OPEN_THE_DASHBOARD = """
import asyncio, trimtab.tui.app
from trimtab.core.demo.homes import demos
async def look():
    with demos() as made:
        async with trimtab.tui.app.TrimtabApp(made.open(None, False)).run_test() as pilot:
            await pilot.press("2")
    print(trimtab.tui.app.__file__)
asyncio.run(look())
"""


def tool(*command, cwd=None):
    subprocess.run(command, cwd=cwd, env=INSTALLER_ENVIRONMENT, check=True, timeout=900)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_runs_outside_the_checkout(tmp_path, way):
    source, venv = tmp_path / "source", tmp_path / "venv"
    for folder in ("cli", "core", "render", "styles", "tui"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, source)
    if way == "wheel":
        tool(UV, "build", "--quiet", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, source)
        (package,) = tmp_path.glob("*.whl")
    else:
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        for step in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Package")):
            tool("git", *step, cwd=source)
        package = f"git+file://{source}"
    tool(UV, "venv", "--quiet", "--python", sys.executable, venv, cwd=tmp_path)
    tool(UV, "pip", "install", "--quiet", "--python", venv, package, cwd=tmp_path)
    shutil.rmtree(source)
    pairs = subprocess.check_output([venv / "bin/trimtab", "--demo", "skills", "overlaps", "--json"], cwd=tmp_path)
    assert len(json.loads(pairs)) == 6
    assert subprocess.check_output([venv / "bin/python", "-c", OPEN_THE_DASHBOARD], cwd=tmp_path, text=True).startswith(
        str(venv)
    )
