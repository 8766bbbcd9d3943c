import json
import os
import shlex
from pathlib import Path

import pytest
from textual.events import Key, Paste

from tests.models import DIFFERENT_JOBS, everything_in, set_program, twin_skills
from tests.servers import failure
from tests.tui.driver import dashboard


@pytest.fixture(autouse=True)
def programs(home, tmp_path, monkeypatch):
    """The only folder on PATH. This machine's own programs and keys are out of sight."""
    twin_skills(home)
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
    return folder


def install(folder, name):
    (folder / name).write_text(f"#!/bin/sh\necho \"$@\" > {folder}/ran\necho '{json.dumps(DIFFERENT_JOBS)}'\n")
    (folder / name).chmod(0o755)


async def paste(operator, text):
    operator.app.post_message(Paste(text))
    await operator.settle()


async def test_what_was_found_is_offered_and_the_choice_is_remembered(home, chat, programs):
    install(programs, "llm")
    home.write(".env", "MISTRAL_API_KEY=made-up-key")
    async with dashboard(home.open(), (80, 24)) as operator:
        await operator.press("4 i")
        for found in ("Hermes's own model: mock", "llm, found on PATH", "MISTRAL_API_KEY is set", "Copy and paste"):
            assert found in operator.screen
        assert "Claude" not in operator.screen and "made-up" not in operator.screen
        await operator.press("j")
        assert "--no-log" in operator.screen and not (programs / "ran").exists()
        await operator.press("enter")
        await operator.sees("One keeps owners.")
    assert (programs / "ran").read_text() == "--no-log --no-stream\n" and chat.heard == []
    assert home.json("skills", "merge", "pack-a", "pack-b", "--model")["model"]["name"] == "llm"
    async with dashboard(home.open()) as operator:
        await operator.press("4 i")
        await operator.sees("One keeps owners.")
        await operator.press("I")
        assert "llm, found on PATH (in use)" in operator.screen
        await operator.press("enter")
        await operator.sees("uses mock from now on")
    assert json.loads(home.read("trimtab/model.json"))["route"] == "host" and chat.heard == []


async def test_a_model_that_fails_leads_to_copy_and_paste(home, chat):
    home.write("trimtab/config.yaml", f"model: {{name: m, base_url: '{chat.url}'}}")
    chat.script = [failure(402, "[bold]Pay[/] first")]
    async with dashboard(home.open()) as operator:
        await operator.press("4 i ctrl+y")
        await operator.sees("[bold]Pay[/]")
        await operator.press("i j j enter c")
        assert "--keep-owner" in operator.app.clipboard
        await paste(operator, "I would rather not.")
        assert "no JSON object" in operator.screen
        await paste(operator, f"Here:\r```json\r{json.dumps(DIFFERENT_JOBS)}\r```")
        await operator.sees("One keeps owners.")
        await operator.press("i")
        assert "Ask in any chat window" in operator.screen
    assert len(chat.heard) == 1 and not (home.path / "trimtab/model.json").exists()


async def test_files_stand_in_for_the_clipboard_and_read_only_writes_nothing_in_the_home(home):
    before = everything_in(home.path)
    async with dashboard(home.open(read_only=True), (80, 24)) as operator:
        await operator.press("4 i enter s enter o enter")
        assert "--keep-owner" in (Path.home() / "trimtab-request.txt").read_text() and "no such" in operator.screen
        (Path.home() / "trimtab-answer.txt").write_text(json.dumps(DIFFERENT_JOBS))
        await operator.press("enter")
        await operator.sees("One keeps owners.")
    assert everything_in(home.path) == before


async def test_a_configured_command_is_shown_whole_and_runs_only_after_a_yes(home, programs):
    command = set_program(home, f"open('{programs}/ran', 'w'); print(json.dumps({DIFFERENT_JOBS}))", *["word"] * 50)
    async with dashboard(home.open(), (80, 24)) as operator:
        await operator.press("4 i")
        assert shlex.join(command).replace(" ", "") in "".join(operator.screen.replace("│", "").split())
        await operator.press("enter escape")
        assert not (programs / "ran").exists()
        await operator.press("i ctrl+y")
        await operator.sees("One keeps owners.")


async def test_a_setting_that_cannot_be_used_leads_to_a_typed_command(home, programs):
    install(programs, "ai")
    home.write("trimtab/config.yaml", "model: {command: gone}")
    async with dashboard(home.open()) as operator:
        await operator.press("4 i")
        assert "`gone`" in operator.screen
        await operator.press("i k enter")
        assert "Choose another" in operator.screen
        await operator.press("k enter a enter")
        assert "`a`" in operator.screen
        await operator.press("i enter ctrl+y")
        await operator.sees("One keeps owners.")


async def test_keys_typed_ahead_choose_the_option_that_they_lead_to(home, programs):
    install(programs, "llm")
    async with dashboard(home.open()) as operator:
        await operator.press("4 i")
        await operator.sees("llm, found on PATH")
        for key in ("j", "enter"):
            operator.app.post_message(Key(key, None))
        await operator.sees("Ask in any chat window")
        assert not (programs / "ran").exists()
