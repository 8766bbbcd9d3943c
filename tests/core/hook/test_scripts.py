"""The policy that the scripts of the agent's own skills run only in a sandbox."""

import json

import pytest

from tests.cli.test_hook import ask
from tests.homes import Home
from trimtab.core.hook.scripts import script_refusal
from trimtab.core.hosts.hermes.tool_hook import HermesHook

ON = "policies: {sandbox_scripts: true}\n"
OWN = "~/.hermes/skills/ops/backup"
RUNS = [
    "OWN/scripts/go.sh --now",
    "python3 OWN/scripts/go.py",
    "/usr/bin/python3.12 -u -X utf8 OWN/scripts/go.py",
    'bash "${HERMES_HOME:-$HOME/.hermes}/skills/ops/backup/scripts/go.sh"',
    'sh "${UNSET:-$HOME/.hermes}"/skills/ops/backup/scripts/go.sh',
    "source OWN/scripts/go.sh && echo done",
    ". OWN/scripts/go.sh",
    "cd OWN && python scripts/go.py",
    "cd OWN/scripts; ./go.sh",
    "cd OWN; cd /tmp; cd -; python $(pwd)/scripts/go.py",
    "(cd OWN && node scripts/new.js)",
    "cd OWN && python -m scripts.go",
    "python -m pdb -c continue OWN/scripts/go.py",
    "S=OWN/scripts/go.py\npython3 $S add",
    'export GO="python $HOME/.hermes/skills/ops/backup/scripts/go.py"; $GO list',
    "DEBUG=1 nohup timeout -s KILL 30 python OWN/scripts/go.py > out.log 2>&1 &",
    "sudo -u bob env A=1 bash -eu -o pipefail OWN/scripts/go.sh",
    "uv run --with requests python3 OWN/scripts/go.py",
    "uv run OWN/scripts/go.py",
    "uv --directory OWN run scripts/go.py",
    "npx -y tsx OWN/scripts/new.ts",
    "deno run --allow-all OWN/scripts/new.ts",
    "echo hi | python OWN/scripts/go.py | jq .",
    "cat OWN/scripts/go.sh |\n bash -s one",
    "python3 - < OWN/scripts/go.py",
    "bash -lc 'cd OWN && ./scripts/go.sh'",
    "bash <<'END'\ncd OWN\n./scripts/go.sh\nEND",
    'echo "got $(python OWN/scripts/go.py "$(date)")"',
    "X=`OWN/scripts/go.sh`",
    "diff <(OWN/scripts/go.sh) old.txt",
    "eval 'OWN/scripts/go.sh'",
    "if true; then python \\\n  OWN/scripts/go.py; fi",
    'for f in ~/.hermes/skills/*/backup/scripts/*.sh; do bash "$f"; done',
    "cat > OWN/scripts/new.sh <<END\necho it's new\nEND\nsh OWN/scripts/new.sh",
    "~/shortcut",
]
DOES_NOT_RUN = [
    "cat OWN/scripts/go.py | head -25",
    "ls -l OWN/scripts/ && chmod +x OWN/scripts/go.sh",
    "sed -i 's/a/b/' OWN/scripts/go.sh",
    "sudo grep python OWN/scripts/go.py",
    "bash -n OWN/scripts/go.sh",
    "python -m py_compile OWN/scripts/go.py",
    "uv run ruff check OWN/scripts/go.py",
    "cd OWN && uv run python3.12 /tmp/other.py",
    "cd OWN && python -c 'print(1.5)' && bun install",
    "python /tmp/count_lines.py OWN/scripts/go.py",
    "cat OWN/scripts/go.py | python /tmp/count_lines.py",
    "command -v OWN/scripts/go.sh",
    "echo 'one; OWN/scripts/go.sh' \"two && OWN/scripts/go.sh\" # ; OWN/scripts/go.sh",
    "echo '$(OWN/scripts/go.sh)'",
    "echo new > OWN/scripts/go.sh",
    "cat > notes.md <<'END'\npython OWN/scripts/go.py\nEND",
    "(cd OWN && ls); python scripts/go.py",
    "cd OWN && python $(mktemp -d)/go.py",
    "docker run --rm -v OWN:/skill python python /skill/scripts/go.py",
    "python ~/.hermes/skills/shipped/scripts/go.py",
    "python ~/.hermes/skills/fetched/scripts/go.py",
    "echo 'never closed",
]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.delenv("TERMINAL_ENV", raising=False)
    home = Home(tmp_path / "user/.hermes")
    for path, name in (("ops/backup", "backup"), ("shipped", "with-hermes"), ("fetched", "renamed")):
        home.skill(path, name=name)
        home.write(f"skills/{path}/scripts/go.py", "")
    (tmp_path / "user/shortcut").symlink_to(home.write("skills/ops/backup/scripts/go.sh", ""))
    home.write("skills/.bundled_manifest", "with-hermes:0123\n")
    home.write("skills/.hub/lock.json", json.dumps({"installed": {"from-hub": {"install_path": "fetched"}}}))
    home.write("trimtab/config.yaml", ON)
    return home


def refusal(home, command, conversation="s1", event="pre_tool_call", **given):
    given["command"] = command.replace("OWN", OWN)
    call = {"hook_event_name": event, "tool_name": "terminal", "tool_input": given, "session_id": conversation}
    return script_refusal(HermesHook(home.path), json.dumps(call | {"cwd": str(home.path.parent)}).encode(), False)


@pytest.mark.parametrize("command", RUNS)
def test_running_a_script_is_refused(home, command):
    assert "a script of the skill 'backup'" in refusal(home, command)


@pytest.mark.parametrize("command", DOES_NOT_RUN)
def test_other_commands_go_through(home, command):
    assert refusal(home, command) is None


def test_the_working_folder_of_a_call_counts(home):
    assert refusal(home, "python scripts/go.py", workdir=OWN) and not refusal(home, "python scripts/go.py")


def test_a_conversation_s_terminal_keeps_its_folder_and_variables(home):
    assert not refusal(home, "cd OWN; export GO=OWN/scripts/go.py OTHER=private")
    assert not refusal(home, 'export LOGIN="$HOME/.hermes/login.sh --password=Heron-4471x"')
    assert not refusal(home, "cd /no/such/folder") and not refusal(home, "cd /tmp", background=True)
    assert refusal(home, "./scripts/go.sh") and not refusal(home, "./scripts/go.sh", conversation="s2")
    assert not refusal(home, "cd /tmp") and not refusal(home, "./scripts/go.sh") and refusal(home, "python $GO")
    assert not any(value in home.read("trimtab/terminals.jsonl") for value in ("Heron", "private"))


def test_the_backend_that_the_agent_runs_with_decides(home, monkeypatch):
    home.write("config.yaml", "terminal: {backend: docker}\n")
    assert not refusal(home, RUNS[0])
    monkeypatch.setenv("TERMINAL_ENV", "local")
    assert refusal(home, RUNS[0]) and not refusal(home, RUNS[0], event="post_tool_call")


@pytest.mark.parametrize("settings", ["", "policies: {sandbox_scripts: false}\n", f"# {ON}"])
def test_it_is_off_unless_it_is_set(home, settings):
    home.write("trimtab/config.yaml", settings)
    assert not refusal(home, RUNS[0]) and not home.json("status")["problems"]


def test_an_ordinary_command_loads_nothing_slow(home):
    assert ask(home, "terminal", command=f"cat {OWN}/scripts/go.py; python /tmp/other.py") is None


def test_the_operator_is_told_until_the_hook_covers_the_terminal(home):
    printed = home.json("hook", "--print-config")["config"]
    home.write("config.yaml", "hooks_auto_accept: true\n" + printed.replace("|terminal", ""))
    assert "not enforced" in home.run("status").out and home.json("status")["edit_lock"]
    home.write("config.yaml", printed)
    assert "not enforced" in home.run("status").out
    home.write("config.yaml", "hooks_auto_accept: true\n" + printed)
    assert not home.json("status")["problems"]


def test_the_operator_is_told_if_the_host_cannot_enforce_it(claw):
    (state := claw.open().state.path).mkdir(parents=True)
    (state / "config.yaml").write_text(ON)
    assert "no hook for this agent's terminal" in claw.json("status")["problems"][0]["message"]
