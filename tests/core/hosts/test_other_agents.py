import pytest

from tests.homes import run

MEMORY = "# Notes\n\n- The shop runs on port 7001.\n- The shop runs on port 7001.\n"


@pytest.mark.parametrize("sign", ["config.toml", "memories/memory_summary.md"])
def test_codexs_folder_opens_as_a_folder_of_skills_and_its_memory_is_never_written(home, sign):
    home.write(sign, "")
    home.write("memories/MEMORY.md", MEMORY)
    home.write("trimtab/format", "1\n")  # left by a release that took it for Hermes's
    home.skill("mine")
    home.skill("learned", root="memories/skills")
    before = home.tree()
    assert home.json("status")["host"] == "folder" and list(home.skills()) == ["skills/mine"]
    home.run("memory", "trim", "--yes")
    assert home.tree() == before


def test_no_option_or_variable_makes_codexs_folder_a_hermes_home(home, monkeypatch):
    home.write("memories/memory_summary.md", "v1")
    home.limit(2200)
    assert "is Codex's folder" in home.refuses("--host", "hermes", "memory", "trim", "--yes")
    monkeypatch.setenv("HERMES_HOME", str(home.path))
    assert "is Codex's folder" in run("status").err


def test_a_hermes_home_may_hold_a_toml_file(home):
    home.write("config.toml", "")
    home.limit(2200)
    assert home.json("status")["host"] == "hermes"
