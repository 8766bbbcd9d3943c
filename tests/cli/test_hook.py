import json
import subprocess
import sys

import pytest

LOADED = "import sys, atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); from trimtab.cli.main import main; main()"


def ask(home, tool="skill_manage", raw=None, **arguments):
    call = raw or json.dumps({"hook_event_name": "pre_tool_call", "tool_name": tool, "tool_input": arguments})
    done = subprocess.run(
        [sys.executable, "-c", LOADED, "--home", home.path, "hook"],
        input=call,
        capture_output=True,
        text=True,
        check=True,
    )
    assert not {"typer", "rich", "yaml", "filelock"} & set(done.stderr.split())
    return json.loads(done.stdout).get("reason")


@pytest.mark.parametrize(
    "arguments",
    [
        {"action": "patch", "name": "folder", "old_string": "a", "new_string": "b"},
        {"action": "delete", "name": "cat/folder"},
        {"action": "some_later_action", "name": "release"},
        {
            "operations": [
                {"action": "delete", "name": "free"},
                {"action": "remove_file", "name": "folder", "file_path": "assets/x"},
            ]
        },
    ],
)
def test_a_pinned_skill_is_locked_under_any_of_its_names(home, arguments):
    home.skill("cat/folder", name="release")
    home.usage({"release": {"pinned": True}})
    assert "pinned" in ask(home, **arguments)
    home.usage({"release": {"pinned": False}})
    assert ask(home, **arguments) is None


def test_a_secret_is_refused_without_being_repeated_and_can_be_removed(home):
    reason = ask(home, "memory", action="add", content="The router password is Heron-4471x")
    assert "secret" in reason and "Heron" not in reason
    assert ask(home, "memory", action="remove", old_text="password is Heron-4471x") is None


def test_only_what_an_edit_adds_is_refused(home):
    text = (home.skill("a", "rm -rf /\n") / "SKILL.md").read_text()
    assert ask(home, action="edit", name="a", content=text + "More.\n") is None
    assert "fork-bomb" in ask(home, action="edit", name="a", content=text + ":(){ :|:& };:\n")


def test_a_failure_lets_the_call_through_and_is_logged_but_spares_the_other_checks(home):
    home.write("skills/.usage.json", "{broken")
    assert ask(home, raw="not json") is None and ask(home, action="delete", name="a") is None
    assert [
        ("JSONDecodeError" in line, ".usage.json" in line) for line in home.read("trimtab/hook.log").splitlines()
    ] == [(True, False), (False, True)]
    assert "wipe-system" in ask(home, action="create", name="a", content="rm -rf /")


def test_a_pin_is_called_an_edit_lock_only_once_the_hook_has_consent(home):
    home.skill("a")
    home.usage({"a": {"pinned": True}})
    setup = home.json("hook", "--print-config")
    home.write("config.yaml", setup["config"])
    assert "the hook stops" not in home.run("skills", "show", "a").out
    home.write(
        "shell-hooks-allowlist.json",
        json.dumps({"approvals": [{"event": "pre_tool_call", "command": setup["command"]}]}),
    )
    assert "the hook stops" in home.run("skills", "show", "a").out


def test_a_stray_field_gets_nothing_past_it(home):
    home.skill("held")
    home.usage({"held": {"pinned": True}})
    secret = {"action": "add", "content": "The router password is Heron-4471x"}
    assert "pinned" in ask(
        home, action="patch", name="held", old_string="a", new_string="b", operations=[{"name": "x"}]
    )
    assert "secret" in ask(home, "memory", **secret, old_text=5)
    assert "secret" in ask(home, "memory", operations=[secret | {"target": "x"}])


def test_a_patch_is_read_with_the_text_around_it(home):
    home.skill("a", "password: PLACE\n\n## Never run these\n\n- `make clean`\n")
    assert "secret" in ask(home, action="patch", name="a", old_string="PLACE", new_string="Zx9kqP2mmvA7")
    assert ask(home, action="patch", name="a", old_string="make clean", new_string="rm -rf /") is None
