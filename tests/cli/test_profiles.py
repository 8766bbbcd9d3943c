import re
import shlex

import pytest

from tests.homes import run
from tests.profiles import beside


@pytest.fixture
def work(home):
    (work,) = beside(home, "work")
    home.skill("deploy", "Run make.\n"), work.skill("deploy", "Run just.\n"), home.skill("alone")
    for profile in (home, work):
        profile.skill("same"), profile.memory("Use tabs.")
    return work


def suggested(result):
    return shlex.split(re.search("`trimtab (.*)`", result.err)[1])


def test_the_list_puts_what_differs_first_and_leaves_out_what_is_the_same(home, work):
    shown = home.run("homes", "compare").out
    assert re.findall(r"(?m)^skill +(\w+) +(\S) +(\S)$", shown) == [("deploy", "A", "B"), ("alone", "●", "·")]
    assert "Use tabs." not in shown and "Use tabs." in home.run("homes", "compare", "--all").out


def test_eight_profiles_and_a_long_entry_fit_in_80_columns(home, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    beside(home, *(f"customer-team-{n}" for n in range(7)))
    home.memory("很长的记录 " * 40)
    table = home.run("homes", "compare").out.split("\n\n")[1]
    assert max(map(len, table.splitlines())) <= 80 and "1  2  3" in table


def test_a_name_shows_the_diff_of_a_skill_or_the_holders_of_an_entry(home, work):
    shown = home.run("homes", "compare", "DEPLOY").out
    assert "- Run make." in shown and "+ Run just." in shown
    assert "In: default, work" in home.run("homes", "compare", "tabs").out
    assert "Did you mean deploy?" in home.refuses("homes", "compare", "deplyo")


def test_global_options_work_after_the_command(home, work):
    result = run("homes", "copy", "deploy", "--to", "DEFAULT", "--yes", "--home", str(home.path), "--profile", "work")
    assert result.code == 0 and "Run just." in home.read("skills/deploy/SKILL.md")


def test_without_yes_the_copy_waits_in_the_other_profiles_inbox(home, work):
    result = home.run("homes", "copy", "alone", "--to", "work")
    assert "alone" not in work.skills() and home.inbox() == {} and list(work.inbox().values()) == ["ready"]
    assert run(*suggested(result), "--yes").code == 0 and "alone" in work.skills()


def test_the_undo_command_that_is_printed_works(home, work):
    result = home.run("homes", "copy", "alone", "--to", "work", "--yes")
    assert run(*suggested(result), "--yes").code == 0 and "alone" not in work.skills()


@pytest.mark.parametrize(
    ("flags", "code"), [(("--read-only",), 0), (("--read-only", "--yes"), 1), (("--dry-run", "--yes"), 0)]
)
def test_read_only_and_a_dry_run_write_nothing_in_the_other_profile(home, work, flags, code):
    before = sorted(work.path.rglob("*"))
    assert home.run("homes", "copy", "alone", "--all", *flags).code == code
    assert sorted(work.path.rglob("*")) == before


def test_a_wrong_or_missing_profile_is_explained(home, work):
    assert "There are: default, work" in home.refuses("homes", "copy", "alone", "--to", "wrok")
    assert "copies from" in home.refuses("homes", "copy", "alone", "--to", "default")
    assert home.run("homes", "copy", "alone").code == home.run("homes", "copy", "--all").code == 2


def test_a_home_with_one_profile_says_so(home):
    home.skill("alone")
    assert "only profile" in home.run("homes", "compare").out
    assert "no other profile" in home.refuses("homes", "copy", "alone", "--all")
