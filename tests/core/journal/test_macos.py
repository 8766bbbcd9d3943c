"""What differs on a Mac, as far as another system can act it out."""

import os
import time
from types import SimpleNamespace
from unicodedata import normalize

import pytest

from tests.homes import run
from tests.hosts import ClaudeCode, Folder, Hermes, OpenClaw
from tests.reading import HOSTS
from trimtab.core.history.events import AgentHistory
from trimtab.core.journal.disk import holding


@pytest.mark.parametrize("kind", [Hermes, OpenClaw, ClaudeCode, Folder])
def test_a_home_behind_a_link_as_under_var_is_changed_and_undone(tmp_path, monkeypatch, kind):
    (tmp_path / "var").symlink_to(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "var/user"))
    home = kind(tmp_path / "user")
    home.path = tmp_path / "var" / home.path.relative_to(tmp_path)
    home.skill("a")
    home.skill("b", "Other.\n")
    before = home.tree()
    home.json("skills", "merge", "a", "b", "--yes")
    home.undo()
    assert home.tree() == before and home.json("history", "--by", "agent") == []


@pytest.mark.parametrize("host", HOSTS)
def test_the_demo_is_the_same_in_a_temporary_folder_behind_a_link(tmp_path, monkeypatch, host):
    def reports():
        commands = (("skills", "list"), ("memory", "removed"), ("curator", "run", "--dry-run"))
        return [(result.code, result.out.split()) for result in (run("--demo", "--host", host, *c) for c in commands)]

    (tmp_path / "var").symlink_to(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    direct = reports()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "var"))
    assert reports() == direct


def test_a_merge_keeps_apart_files_whose_names_differ_only_in_case_or_in_how_an_accent_is_spelled(home):
    home.write(home.skill("a") / normalize("NFC", "assets/Café.txt"), "One.")
    home.write(home.skill("b", "Other.\n") / normalize("NFD", "assets/café.txt"), "Two.")
    home.json("skills", "merge", "a", "b", "--yes")
    assert len({normalize("NFC", name).lower() for name in os.listdir(home.path / "skills/a/assets")}) == 2


def test_a_skills_own_file_cannot_be_written_under_another_case(home):
    home.skill("a")
    source = home.write(home.path.parent / "text", "No frontmatter.")
    assert "SKILL.md" in home.refuses("skills", "edit", "a", "--file", "skill.md", "--from", str(source), "--yes")


def test_two_names_of_one_lock_do_not_wait_for_each_other(home):
    first, second = home.write("a.lock", ""), home.path / "A.lock"
    if not second.exists():
        second.hardlink_to(first)
    with holding(home.open().state.disk, [first, second], 0.1):
        assert first.samefile(second)


def test_a_rewrite_within_the_second_is_seen_where_times_are_in_whole_seconds(home):
    workspace, second = home.open(), (time.time_ns() // 10**9 + 5) * 10**9
    status = SimpleNamespace(st_size=9, st_mode=0o100644, st_mtime_ns=second, st_ctime_ns=second)
    for text in ("Use tabs.", "Use vim!!"):
        home.memory(text)
        assert not workspace.versions.is_current({"memories/MEMORY.md": status}, lambda path: False)
        with workspace.writing():
            workspace.versions.record({"memories/MEMORY.md": status}, (), bool, lambda path: False, workspace.clock())
    assert AgentHistory(workspace).events[-1].after == "Use vim!!"


def test_a_file_keeps_its_mode_where_python_has_no_calls_for_extended_attributes(home, monkeypatch):
    for call in ("removexattr", "listxattr", "getxattr", "setxattr"):
        monkeypatch.delattr(os, call, raising=False)
    (file := home.memory("Use tabs.", "Spare.")).chmod(0o640)
    home.json("memory", "remove", "Spare", "--yes")
    assert (home.entries(), file.stat().st_mode & 0o777) == (["Use tabs."], 0o640)
