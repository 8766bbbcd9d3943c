"""--ask and --answer. No model is set in any of these homes."""

import io
import json
import re

import pytest

from tests.models import DIFFERENT_JOBS, STEPS, Answer, everything_in, twin_skills
from tests.trims import EXPIRED
from trimtab.core.llm.copy_paste import Unanswered
from trimtab.core.model_setup.choice import open_by_hand

SECRET = "hunter2-hunter2"


def signed(answer, request):
    return json.dumps(answer | {"request_id": re.search(r'"request_id": "(\w+)"', request)[1]}, indent=2)


@pytest.mark.parametrize("command", ["memory trim", "skills merge pack-a pack-b", "skills drift pack-a"])
def test_ask_writes_the_whole_masked_request_and_proposes_nothing(home, tmp_path, command):
    twin_skills(home)
    home.skill("pack-a", f"{STEPS}- Open 仓库 with {SECRET}.\n", "Pack an archive.")
    home.memory(f"The door of 仓库 opens with {SECRET} on weekdays.", "Prefers tea \x1b[2J\u202e.")
    home.write(".env", f"DOOR_KEY={SECRET}")
    before, file = everything_in(home.path), tmp_path / "request.txt"
    saved = home.run("--read-only", *command.split(), "--ask", str(file))
    assert (saved.code, saved.out, file.stat().st_mode & 0o777) == (0, "", 0o600) and everything_in(home.path) == before
    request = file.read_text()
    assert "仓库" in request and "schema" in request and not re.search(f"{SECRET}|[\x1b\u202e]", request)
    assert home.run(*command.split(), "--ask", "-").out == request
    assert home.json(*command.split(), "--ask", "-") == {"path": None, "request": request} and home.inbox() == {}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_answer_is_read_however_it_was_copied_and_saved(home, tmp_path, encoding):
    merge, file = twin_skills(home), tmp_path / "answer.txt"
    request = home.run(*merge, "--ask", "-").out
    chat = f"You:\n{request}\nAssistant: Voilà {{sort of}}!\n```json\n{signed(DIFFERENT_JOBS, request)}\n```\nMore?"
    file.write_bytes(chat.replace("\n", "\r\n").encode(encoding))
    result = home.json("--read-only", *merge, "--answer", str(file))
    assert "One keeps owners." in result["items"][0]["reason"]
    assert (result["model"]["route"], result["model"]["errors"]) == ("by hand", [])


def test_an_answer_in_another_encoding_is_refused_with_what_to_do(home, tmp_path):
    (file := tmp_path / "answer.txt").write_text(json.dumps(DIFFERENT_JOBS), "utf-16")
    message = " ".join(home.refuses(*twin_skills(home), "--answer", str(file)).split())
    assert "answer.txt: not valid UTF-8" in message and "save it as UTF-8" in message


def test_an_answer_on_stdin_becomes_a_proposal(home, monkeypatch):
    twin_skills(home)
    patch = {"cause": "contradiction", "reason": "Out of order.", "old": "- Log the", "new": "- Then log the"}
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps({"patches": [patch]}).encode())))
    (left,) = home.json("skills", "drift", "pack-a", "--answer", "-")["patches"]
    assert home.run("apply", left["id"], "--yes").code == 0 and "Then log" in home.read("skills/pack-a/SKILL.md")


def test_a_text_that_does_not_answer_this_request_leaves_the_proposal_without_a_model(home, tmp_path):
    merge, file = twin_skills(home), tmp_path / "answer.txt"
    request = home.run(*merge, "--ask", "-").out
    home.skill("pack-b", f"{STEPS}- Pass --drop-owner.\n", "Pack an archive.")
    for text, words in [
        (signed(DIFFERENT_JOBS, request), "files have changed"),
        (request, "That is the request"),
        ("", "empty"),
        ("I cannot help.", "no JSON object"),
    ]:
        file.write_text(text)
        result = home.json(*merge, "--answer", str(file))
        assert words in result["model"]["errors"][0] and "owners" not in result["items"][0]["reason"]


def test_an_answer_is_still_good_tomorrow_and_serves_one_request(home):
    workspace = home.open()
    with pytest.raises(Unanswered) as asked:
        open_by_hand(workspace, workspace.snapshot(), None).ask("Job", "", {"today": "2026-06-15", "age": 3}, Answer)
    model = open_by_hand(workspace, workspace.snapshot(), signed({"n": 1}, asked.value.request))
    answers = [model.ask("Job", "", {"today": "2026-06-16", "age": 4}, Answer) for _ in range(2)]
    assert answers == [Answer(1), None] and not model.live and "copy and paste handles only one" in model.failures[0]


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("memory trim --ask a --answer b", 2, "second run"),
        ("memory trim --ask a --no-model", 2, "cannot go with"),
        ("skills merge pack-a pack-b --ask a --result b", 2, "cannot go with"),
        ("skills drift --ask a", 2, "name one skill"),
        ("memory trim --answer missing", 1, "missing: No such file"),
        ("memory trim --ask ../missing/a", 1, "Cannot write"),
        ("memory trim --ask memories/MEMORY.md", 1, "one of the home's files"),
        ("--read-only memory trim --ask a", 1, "open read-only"),
    ],
)
def test_options_that_cannot_work_are_explained(home, monkeypatch, command, code, words):
    twin_skills(home)
    home.memory("Prefers tea.")
    monkeypatch.chdir(home.path)
    result = home.run(*command.split())
    assert (result.code, home.entries(), (home.path / "a").exists()) == (code, ["Prefers tea."], False)
    assert words in result.err


def test_a_request_is_not_saved_where_the_agent_would_read_it(home):
    home.memory("Prefers tea.")
    for name in ("memories/USER.md", "SOUL.md", "memories/request.txt"):
        result = home.run("memory", "trim", "--ask", str(home.path / name))
        assert result.code == 1 and "outside the home" in result.err and not (home.path / name).exists()
    assert [home.run("memory", "trim", "--ask", str(home.path / "request.txt")).code for _ in range(2)] == [0, 0]


def test_an_unusable_answer_to_a_trim_is_an_error_and_nothing_is_applied(home, tmp_path):
    home.memory(EXPIRED, "Use tabs.")
    (file := tmp_path / "answer.txt").write_text("Sorry no")
    result = home.run("memory", "trim", "--answer", str(file), "--yes")
    assert (result.code, result.err.count("no JSON object")) == (1, 1)
    assert home.entries() == [EXPIRED, "Use tabs."] and home.inbox() == {}
