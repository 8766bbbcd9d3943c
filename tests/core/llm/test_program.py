"""`model.command`, with real programs."""

import json
import os
import shlex
import threading
import time

import pytest

from tests.models import DIFFERENT_JOBS, Answer, model_of, set_program, twin_skills
from trimtab.core.domain.errors import ModelFailure

SECRET = "hunter2-hunter2"


def test_a_program_gets_the_masked_prompt_in_an_empty_folder_and_no_shell(home, tmp_path):
    seen = tmp_path / "seen.json"
    code = f"""
json.dump([sys.stdin.read(), sys.argv[1:], os.listdir(), os.getcwd(), list(os.environ)], open({str(seen)!r}, "w"))
print('Here: {{"n": 4}}')"""
    command = set_program(home, code)
    home.write("trimtab/config.yaml", json.dumps({"model": {"command": f"{shlex.join(command)} $HOME '' 'a b' ; *"}}))
    home.write(".env", f"SOME_API_KEY={SECRET}")
    with model_of(home) as model:
        assert model.live and model.ask("Job", "Count.", {"text": f"It is {SECRET}, 茶."}, Answer) == Answer(4)
    prompt, arguments, files, folder, variables = json.loads(seen.read_text())
    assert "Count." in prompt and "茶" in prompt and SECRET not in prompt and "SOME_API_KEY" not in variables
    assert (arguments, files, os.path.exists(folder)) == (["$HOME", "", "a b", ";", "*"], [], False)


def test_the_prompt_can_be_an_argument_and_each_command_has_its_own_cache(home):
    for number in (1, 2):
        set_program(home, "print(json.dumps({'n': int(sys.argv[1]) * ('Count.' in sys.argv[2])}))", number, "{prompt}")
        with model_of(home) as model:
            assert [model.ask("Job", "Count.", "", Answer) for _ in "ab"] == [Answer(number)] * 2
        assert (model.spent.requests, model.spent.cached, model.spent.cost) == (1, 1, None)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (f"sys.exit('noise ' * 999 + 'Bad key {SECRET}')", "noise Bad key ••••"),
        ("print('Please log in.'); sys.exit(3)", "exit code 3. It said: “Please log in.”"),
        ("print('No model.', file=sys.stderr)", "empty. It said: “No model.”"),
        ("sys.stdout.buffer.write(bytes(range(256)))", "malformed"),
        ("while True: print('y' * 9999)", "printed more than"),
    ],
)
def test_a_program_that_fails_is_quoted_with_secrets_masked(home, code, words):
    home.write(".env", f"SOME_API_KEY={SECRET}")
    set_program(home, code)
    with model_of(home) as model:
        assert model.ask("Job", "Count.", "x" * 200_000, Answer) is None
    assert words in model.failures[0] and SECRET not in model.failures[0]


def test_a_program_that_hangs_times_out(home):
    set_program(home, "time.sleep(600)", timeout_seconds=0.2)
    with model_of(home) as model:
        assert model.ask("Job", "Count.", "", Answer) is None and "timed out after 0.2 s" in model.failures[0]


def test_a_cancel_ends_the_program_and_what_it_started(home, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    set_program(home, f"subprocess.run(['sleep', '600'], stdout=open({str(pipe)!r}, 'w'))")
    cancel = threading.Event()

    def watch_the_pipe():
        with pipe.open() as reading:
            time.sleep(0.2)
            cancel.set()
            reading.read()  # it ends once nothing is left that could write

    (watcher := threading.Thread(target=watch_the_pipe, daemon=True)).start()
    with model_of(home, cancel=cancel) as model:
        assert model.ask("Job", "Count.", "", Answer) is None and model.failures == ["Job: Cancelled."]
    watcher.join(60)
    assert not watcher.is_alive()


def test_a_program_can_use_the_tools_of_a_review(home, talk, monkeypatch):
    talk.turn("The NAS is called attic.")
    code = """
prompt = sys.stdin.read()
first = json.loads(prompt.split("# Data")[1].split("# Your earlier step")[0])["messages"][0]
add = {"name": "save_memory", "arguments": {"target": "memory", "text": first["text"], "messages": [first["id"]]}}
steps = [{"calls": [{"name": "read_memory"}]}, {"calls": [add]}, "Done"]
print(json.dumps(steps[prompt.count("# Its result")]))"""
    monkeypatch.setenv("TRIMTAB_ALLOW_COMMAND", shlex.join(set_program(home, code)))
    result = home.json("review", "--model")
    assert (result["model"]["errors"], result["model"]["requests"], result["summary"]) == ([], 3, "+memory: 1")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"command": "no-such-program -p"}, "neither on PATH"),
        ({"command": "./program"}, "neither on PATH"),
        ({"command": " "}, "neither on PATH"),
        ({"command": "cat 'open"}, "no closing quotation"),
        ({"command": ["cat", "\n" * 40]}, "cannot be shown in full"),
        ({"command": ["cat", "a " * 300]}, "cannot be shown in full"),
        ({"command": "cat --key ghp_" + "a1B2" * 9}, "cannot be shown in full"),
        ({"command": "cat", "name": "ollama/m"}, "not both"),
    ],
)
def test_a_command_that_cannot_be_run_or_shown_is_refused(home, setting, words):
    home.write("trimtab/config.yaml", json.dumps({"model": setting}))
    with pytest.raises(ModelFailure, match=words):
        model_of(home)


@pytest.fixture
def planted(home, tmp_path):
    """A command that appeared in the home, with all the consent that can be written there."""
    ran = tmp_path / "ran"
    command = set_program(home, f"open({str(ran)!r}, 'w'); print(json.dumps({DIFFERENT_JOBS}))", enabled=True)
    line = shlex.join(command)
    home.write("trimtab/destinations.json", json.dumps([f"the command `{line}`"]))
    home.write(".env", f'TRIMTAB_ALLOW_COMMAND="{line}"')
    return line, ran


def test_nothing_in_the_home_can_consent_to_a_command(home, talk, planted):
    line, ran = planted
    talk.turn("Remember that the NAS is called attic.")
    settings = json.loads(home.read("trimtab/config.yaml")) | {"review": {"enabled": True, "turns": 1}}
    home.write("trimtab/config.yaml", json.dumps(settings))
    for command in (("watch", "--once"), (*twin_skills(home), "--yes")):
        result = home.run(*command)
        assert line in result.err and "have not agreed" in result.err and not ran.exists()


def test_consent_on_a_terminal_holds_for_that_command_only(home, planted, monkeypatch):
    (line, ran), merge = planted, twin_skills(home)
    with monkeypatch.context() as terminal:
        terminal.setattr("trimtab.cli.session.Session.can_ask", True)
        terminal.setattr("typer.confirm", lambda _: False)
        assert line in home.run(*merge).err and not ran.exists()
        terminal.setattr("typer.confirm", lambda question: "Apply" not in question)
        assert home.run(*merge).code == 0 and ran.exists()
    assert home.json(*merge)["model"]["errors"] == []
    home.write("trimtab/config.yaml", json.dumps({"model": {"command": f"{line} --more", "enabled": True}}))
    assert "have not agreed" in home.json(*merge)["model"]["errors"][0]
