"""A home in git has ages, trends and losses on the day that Trimtab first opens it."""

import os
import subprocess
import time

import pytest

from tests.core.news.test_news import news, put_right
from trimtab.core.news.records import Concern

RULE, FACT, LATER = "Never ring a courier before noon.", "The relay is on port 2525.", "The loft has a switch."


def git(folder, *arguments, days=0):
    when = {"GIT_COMMITTER_DATE": f"{int(time.time() - days * 86400 - 60)} +0000"}
    identity = ("-c", "user.name=A", "-c", "user.email=a@example.com")
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=os.environ | when, check=True, capture_output=True)


def commit(home, days, *entries, root=None):
    home.memory(*entries)
    git(root or home.path, "init", "-q")
    git(root or home.path, "add", str(home.path / "memories"))
    git(root or home.path, "commit", "-m", "A version", days=days)


@pytest.mark.parametrize("above", [False, True], ids=["the home is the repository", "the home is inside one"])
def test_the_log_gives_ages_a_trend_and_a_loss_that_can_be_brought_back(home, above):
    root = home.path.parent if above else None
    commit(home, 40, RULE, FACT, root=root)
    commit(home, 10, FACT, root=root)
    commit(home, 3, FACT, LATER, root=root)
    memory = home.json("memory", "show")[0]
    assert [age["at_least"] for age in memory["ages"]] == [True, False] and len(memory["trend"]) == 3
    (loss,) = news(home)
    assert (loss.concern, loss.quotes, loss.unread) == (Concern.RULE_LOST, (RULE,), False)
    put_right(home, loss)
    assert RULE in home.entries() and news(home) == []


def test_what_left_after_the_last_commit_is_a_loss_too(home):
    commit(home, 5, RULE, FACT)
    home.memory(FACT)
    assert [each.quotes for each in news(home)] == [(RULE,)]


def test_a_commit_of_trimtabs_own_change_is_not_taken_for_the_agents(home):
    commit(home, 5, RULE, FACT)
    home.json("memory", "remove", RULE, "--yes")
    git(home.path, "commit", "-m", "A version", "memories", days=-1)
    assert news(home) == []


def test_a_secret_in_an_old_commit_is_not_copied_or_shown(home):
    commit(home, 9, FACT, "The router's admin password is Quartz-Lantern-77")
    commit(home, 5, FACT)
    shown = home.run("history").out
    assert "Removed from MEMORY.md" in shown and "Quartz" not in shown
    (event,) = home.json("history")
    assert event["source"] == "git" and "git's log" in home.refuses("history", "forget", event["id"], "--yes")
    assert not any(b"Quartz" in file.read_bytes() for file in (home.path / "trimtab").rglob("*") if file.is_file())


def test_a_commit_that_is_not_text_or_lacks_the_file_is_passed_over(home):
    commit(home, 30, RULE, FACT)
    git(home.path, "rm", "memories/MEMORY.md")
    git(home.path, "commit", "-m", "Gone", days=20)
    home.write("memories/MEMORY.md", b"\xff\xfe\x00")
    git(home.path, "add", "memories")
    git(home.path, "commit", "-m", "Damaged", days=15)
    commit(home, 5, FACT)
    assert [each.quotes for each in news(home)] == [(RULE,)]


def test_a_repository_with_no_commit_has_no_past(home):
    home.memory(FACT)
    git(home.path, "init", "-q")
    assert news(home) == [] and home.json("history") == []
