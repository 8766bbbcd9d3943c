import re
from contextlib import asynccontextmanager

import pytest

from tests.profiles import beside
from tests.tui.driver import dashboard

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@asynccontextmanager
async def comparing(home, size=(120, 40), **options):
    async with dashboard(home.open(**options), size) as operator:
        await operator.press("p")
        yield operator


@pytest.fixture
def others(home):
    return beside(home, "shop", "work")


async def test_what_differs_is_first_and_its_diff_is_in_the_detail(home, others):
    home.skill("alone"), home.skill("deploy", "Run make.\n"), others[1].skill("deploy", "Run just.\n")
    async with comparing(home) as operator:
        await operator.sees("+ Run just.")
        assert re.search(r"▸ deploy +A +· +B", operator.screen) and re.search(r"alone +● +· +·", operator.screen)


@pytest.mark.parametrize("width", [80, 120])
async def test_each_of_eight_profiles_has_a_column(home, width):
    for profile in (home, *beside(home, *(f"customer-team-{n}" for n in range(7)))):
        profile.skill("deploy")
    async with comparing(home, (width, 40)) as operator:
        await operator.sees("(8)")
        assert re.search(r"deploy( +●){8}", operator.screen)


async def test_a_skill_is_copied_to_the_chosen_profile_and_the_result_says_how_to_undo(home, others):
    home.skill("deploy")
    async with comparing(home, (80, 24)) as operator:
        await operator.press("C")
        assert "work: does not have it" in operator.screen
        await operator.press("j enter")
        assert "━━ work" in operator.screen and others[1].skills() == {}
        await operator.press("ctrl+y")
        await operator.sees("Done in work.")
        assert "press H and open" in operator.screen and re.search(r"deploy +● +· +●", operator.screen)
    assert others[0].skills() == {} and list(others[1].skills()) == ["deploy"]


async def test_another_profiles_version_can_be_brought_here_and_undone(home):
    (work,) = beside(home, "work")
    home.skill("deploy", "Run make.\n"), work.skill("deploy", "Run just.\n")
    async with comparing(home) as operator:
        await operator.press("C j enter ctrl+y")
        assert "Run just." in home.read("skills/deploy/SKILL.md")
        await operator.press("u ctrl+y")
        assert "Run make." in home.read("skills/deploy/SKILL.md")


async def test_a_profile_that_refuses_is_named_before_and_after_while_the_other_applies(home, others):
    home.skill("deploy"), others[0].skill(".archive/deploy")
    async with dashboard(home.open()) as operator:
        await operator.press("3 C")
        await operator.sees("shop: has archived it")
        await operator.press("asterisk enter")
        assert "shop will not change" in operator.screen
        await operator.press("ctrl+y")
        assert "Not done in shop" in operator.screen and "Done in work." in operator.screen


@pytest.mark.parametrize(("keys", "ports"), [("enter", ["7002", "7001"]), ("j enter", ["7001"])])
async def test_the_operator_says_whether_a_similar_entry_stays(home, keys, ports):
    (work,) = beside(home, "work")
    home.memory("Staging uses port 7001."), work.memory("Staging uses port 7002.")
    async with dashboard(home.open()) as operator:
        await operator.press("2 C")
        await operator.sees("similar entry in work")
        await operator.press(f"{keys} ctrl+y")
    assert work.entries() == [f"Staging uses port {port}." for port in ports]


async def test_one_edit_goes_to_every_profile_that_has_the_text(home, others):
    for profile in (home, others[1]):
        profile.memory("Use tabs."), profile.skill("deploy")
    async with comparing(home) as operator:
        await operator.press("e X ctrl+s escape e ctrl+s ctrl+y j e pagedown Y ctrl+s ctrl+y")
    for profile in (home, others[1]):
        assert profile.entries() == ["XUse tabs."] and profile.read("skills/deploy/SKILL.md").endswith("\nY")


async def test_a_secret_is_masked_and_is_copied_only_with_a_reason(home):
    (work,) = beside(home, "work")
    home.memory(f"The token is {TOKEN}")
    async with comparing(home) as operator:
        assert TOKEN[:12] not in operator.screen
        await operator.press("C ctrl+y")
        assert TOKEN[:12] not in operator.screen and not (work.path / "memories/MEMORY.md").exists()
        await operator.press("o o k enter ctrl+y")
    assert work.entries() == home.entries()


async def test_read_only_shows_the_copy_but_cannot_apply_it(home):
    beside(home, "work")
    home.skill("deploy")
    before = sorted(home.path.rglob("*"))
    async with comparing(home, read_only=True) as operator:
        await operator.press("C ctrl+y")
        assert "Read-only" in operator.screen
    assert sorted(home.path.rglob("*")) == before


async def test_a_home_with_one_profile_says_so(home):
    async with comparing(home) as operator:
        await operator.sees("nothing to compare")


async def test_the_copy_is_undone_in_the_other_profile(home):
    (work,) = beside(home, "work")
    home.skill("deploy")
    async with dashboard(home.open()) as operator:
        await operator.press("3 C ctrl+y")
        assert list(work.skills()) == ["deploy"]
        await operator.press("right_square_bracket")
        await operator.sees("work")
        await operator.press("u ctrl+y")
    assert work.skills() == {} and list(home.skills()) == ["deploy"]
