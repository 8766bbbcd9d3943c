import json
import os
import pty
import subprocess
import sys

import pytest

from tests.homes import run

HOSTILE = "[/bold] [link=x]y :smile: \x1b]0;owned\x07\x1b[2J\x9b \u202e"
READING = [
    ("status",),
    ("memory", "show"),
    ("memory", "removed"),
    ("skills", "list"),
    ("skills", "overlaps"),
    ("inbox",),
    ("history",),
]


def test_output_survives_a_shell_with_no_locale(home):
    home.memory("Antworte auf Deutsch, bitte schön.")
    bare = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "trimtab.cli", "--home", home.path, "memory", "show"]
    assert "schön".encode() in subprocess.run(command, env=bare, capture_output=True, check=True).stdout


@pytest.mark.parametrize("command", [*READING, ("memory", "trim")], ids=" ".join)
def test_every_command_works_on_an_empty_home_and_writes_nothing(tmp_path, command):
    (empty := tmp_path / "empty").mkdir()
    assert run("--home", str(empty), *command).out.strip()
    json.loads(run("--home", str(empty), *command, "--json").out)
    assert os.listdir(empty) == []


def test_the_demo_has_something_for_every_command_and_leaves_nothing_behind(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    for command in READING:
        assert json.loads(run("--demo", *command, "--json").out), command
    assert os.listdir(scratch) == []


def test_proposing_twice_gives_one_proposal_which_keeps_its_id_once_applied(demo):
    before, waiting = demo.tree(), len(demo.json("inbox"))
    identity = demo.json("memory", "trim")["id"]
    assert demo.json("memory", "trim")["id"] == identity and len(demo.json("inbox")) == waiting + 1
    assert demo.json("show", identity)["status"] == "ready"
    refused = demo.run("apply", identity)
    assert refused.code == 1 and "--yes" in refused.err and demo.tree() == before
    assert demo.json("apply", identity, "--yes")["applied"]
    assert demo.json("history")[0]["id"] == demo.json("show", identity)["id"] == identity
    assert "applied already" in demo.run("apply", identity, "--yes").err


def test_only_applies_just_those_items(demo):
    trim, before = demo.json("memory", "trim"), demo.entries()
    secret = next(item for item in trim["items"] if item["kind"] == "secret")
    assert "no item 99" in demo.run("apply", trim["id"], "--only", "99", "--yes").err
    demo.json("apply", trim["id"], "--only", str(secret["n"]), "--yes")
    assert demo.entries() == [secret["new_text"] if "password" in entry else entry for entry in before]


def test_a_trim_can_be_adjusted_from_the_command_line(home):
    home.memory("One is a long note.", "Two", "Three")
    proposal = home.json("memory", "trim", "--word", "1=One.", "--to", "2=user", "--set", "3=remove")
    home.json("apply", proposal["id"], "--yes")
    assert (home.entries(), home.entries("USER.md")) == (["One."], ["Two"])


def test_reject_discards_a_proposal_even_an_unreadable_one(demo):
    (waiting,) = (one for one in demo.json("inbox") if one["source"] == "trim")
    demo.write(f"trimtab/proposals/{waiting['id']}.json", "{")
    assert demo.inbox()[waiting["id"]] == "unreadable"
    demo.json("reject", waiting["id"])
    assert waiting["id"] not in demo.inbox()


def test_read_only_writes_nothing_at_all(home):
    home.memory("Away in Salzburg until 2025-03-04.")
    before = sorted(home.path.rglob("*"))
    assert home.json("--read-only", "memory", "trim", "--set", "1=move")["items"][0]["verdict"] == "MOVE"
    assert "--read-only" in home.run("--read-only", "memory", "trim", "--yes").err
    assert sorted(home.path.rglob("*")) == before


def test_a_newer_state_format_is_refused(home):
    home.write("trimtab/format", "3\n")
    result = home.run("status")
    assert result.code == 1 and "newer Trimtab" in result.err


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("skills", "show", "csv-claen"), 1, "Did you mean csv-clean"),
        (("skills", "merge", "csv-clean", "csv-clean"), 1, "each named once"),
        (("show", "../../config"), 1, "no proposal"),
        (("undo", "nothing"), 1, "no change"),
        (("memory", "trim", "--set", "1=maybe"), 2, "KEEP, TRIM"),
        (("memory", "trim", "--set", "99=keep"), 1, "no item 99"),
        (("memory", "trim", "--target", "both"), 2, "--target"),
    ],
)
def test_a_mistake_gets_a_message_and_an_exit_code(demo, arguments, code, message):
    result = demo.run(*arguments)
    assert result.code == code and message in result.err


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_secrets_are_masked_unless_revealed(demo, flags):
    change = demo.json("memory", "trim", "--yes")["id"]
    for command in (
        ("show", change),
        ("memory", "removed"),
        ("undo", change, "--yes"),
        ("memory", "show"),
        ("memory", "trim"),
    ):
        result = demo.run(*command, *flags)
        assert result.code == 0 and "Teapot-42" not in result.out + result.err
    assert "Teapot-42" in demo.run("memory", "show", "--reveal", *flags).out


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_markup_and_escapes_in_any_text_stay_text(home, flags):
    home.memory(f"Away in Bonn until 2025-03-04. {HOSTILE}")
    for name in ("a", "b"):
        home.skill(
            name,
            f"# {HOSTILE}\n\n{name} &#x202e; <http://x/%1b>\n",
            json.dumps(HOSTILE),
            name=json.dumps(name + HOSTILE),
        )
    home.write("skills/\x1b[2J/SKILL.md", HOSTILE)
    commands = [
        ("skills", "show", "a"),
        ("skills", "merge", "a", "b", "--ledger"),
        ("memory", "trim", "--yes"),
        *READING,
    ]
    output = "".join(result.out + result.err for result in (home.run(*command, *flags) for command in commands))
    assert "[/bold] [link=x]y :smile:" in output
    assert not set(output) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize(("answer", "entries"), [("y", ["Use tabs."]), ("", ["Use tabs.", "Away until 2025-03-04."])])
def test_on_a_terminal_it_asks_and_the_default_is_no(home, answer, entries):
    home.memory("Use tabs.", "Away until 2025-03-04.")
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    command = [sys.executable, "-m", "trimtab.cli", "--home", home.path, "memory", "trim"]
    subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, check=True, timeout=60)
    assert home.entries() == entries


def test_status_loads_neither_the_dashboard_nor_the_numeric_libraries(demo):
    (demo.path / "state.db").unlink()  # it has a refused save, which does take the word lists
    code = "import sys, atexit; atexit.register(lambda: print(*sys.modules)); from trimtab.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "--home", demo.path, "status"], capture_output=True, text=True, check=True
    )
    loaded = set(done.stdout.split())
    assert "typer" in loaded and not loaded & {"textual", "numpy", "scipy", "trimtab.core.memory.cues"}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sk", ["skills"]),
        ("--host h", ["hermes"]),
        ("skills show cs", ["csv-a", "csv-b"]),
        ("curator pin csv-a o", ["other"]),
        ("apply ", None),
    ],
)
def test_the_shell_completes_commands_skills_and_ids(home, monkeypatch, typed, offered):
    for name in ("csv-a", "csv-b", "other", "csv $(date)"):
        home.skill(name)
    waiting = home.json("skills", "delete", "other")["id"]
    words = f"trimtab --home {home.path} {typed}"
    monkeypatch.setenv("_TRIMTAB_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", words)
    monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
    assert home.run().out.split() == (offered or [waiting])


@pytest.mark.parametrize("command", ["status", "skills list --json", "memory guidance"])
def test_a_reader_that_has_gone_gets_no_complaint(demo, command):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [sys.executable, "-m", "trimtab.cli", "--home", demo.path, *command.split()]
    with open(writing) as closed:
        assert subprocess.run(arguments, stdout=closed, stderr=subprocess.PIPE).stderr == b""


def test_a_global_option_works_after_the_command_but_not_as_the_value_of_another(home):
    home.skill("a")
    assert run("skills", "list", "--home", str(home.path), "--read-only").code == 0
    assert not (home.path / "trimtab").exists()
    home.json("skills", "patch", "a", "--old", "Do the", "--new", "--read-only", "--yes")
    assert "--read-only" in home.read("skills/a/SKILL.md") and home.run("status", "--demo").code == 2


def test_with_no_command_a_pipe_gets_the_status(demo):
    assert demo.run().out == demo.run("status").out != ""


def test_a_skill_with_no_usage_record_is_shown_with_its_last_use_from_the_transcripts(demo):
    demo.usage({name: record for name, record in demo.usage().items() if name != "csv-clean"})
    assert demo.json("skills", "show", "csv-clean")["activity_source"] == "transcripts"
